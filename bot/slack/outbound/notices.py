"""Messages other than answers. Each is owed as a job and posted once, under that job's `key`."""

from contextlib import suppress
from dataclasses import dataclass, replace

from bot.access.gate import AccessDenied, Gate
from bot.access.intake import Intake
from bot.access.names import is_person
from bot.access.people import People
from bot.access.requests import Request, Requests
from bot.access.schedules import WHERE_LISTED, Schedules
from bot.slack.api import RETRY_SECONDS, SlackFailure, SlackRefused
from bot.slack.format import blocks
from bot.slack.format.reply import plan_in_words
from bot.slack.format.text import escape, mention
from bot.slack.outbound.poster import Destination, Draft, Poster
from bot.slack.views.requests import request_blocks
from bot.state.database import State
from bot.state.posts import load_post
from bot.state.questions import TERMINAL, Question, load_question, reference
from tools.results import Json


@dataclass(frozen=True)
class Notices:
    state: State
    poster: Poster
    people: People
    gate: Gate
    intake: Intake
    requests: Requests
    schedules: Schedules
    key: str = ""  # The job's id.

    def announce(self, holder: str, by: str, changes: list[str]) -> None:
        if holder == TERMINAL:  # Slack would take the word for a channel's name.
            return
        text = f"{mention(by)} changed what can be queried here{self._listed(holder, changes)}."
        self._post(self.key, holder, [blocks.marked(text)])

    def tell_of_pause(self, holder: str) -> None:
        access = self.gate.grants.of(holder)
        if not access.views:
            return
        try:
            self.gate.check_audience(access)
        except AccessDenied as refusal:
            if refusal.reason == "audience":
                edit = blocks.button("Edit access", "open_access", holder)
                self._tell_admins(self.key, [blocks.marked(f"{mention(holder)}: {refusal}", edit)])

    def tell_of_breakage(self, holder: str, messages: list[str]) -> None:
        edit = blocks.button("Edit access", "open_access", holder)
        text = "\n".join(f"In {mention(holder)}, {escape(message)}" for message in messages)
        self._tell_admins(self.key, [blocks.marked(text, edit)])

    def tell_of_request(self, question: str) -> None:
        if (request := self.requests.get(question)) and not request.decided_by:
            self._tell_admins(f"request:{request.key}", request_blocks(request))

    def tell_of_decision(
        self, question: str, approved: bool, changes: list[str], by: str = "", repeats: int = 0
    ) -> None:
        if not (request := self.requests.get(question)):
            return
        request = replace(request, repeats=repeats)  # It may have been made again since.
        asked, by = request.question, by or str(request.decided_by)
        verdict = f"{mention(by)} {'approved' if approved else 'declined'}"
        granted = self._listed(asked.holder, changes)
        text = f"{verdict} the request from {mention(request.user)}{granted}."
        ts = self._post(
            f"decision:{request.key}", asked.channel, [blocks.marked(text)], asked.thread_ts
        )
        if ts and approved:
            self._ask_again(asked, ts, asked.text)
        if changes and not is_person(asked.holder):
            self.announce(asked.holder, by, changes)
        self._close_admins_messages(request, verdict)

    def tell_of_choice(self, question: str, label: str) -> None:
        if not (stored := load_question(self.state, question)):
            return
        asked = stored[0]
        said = blocks.marked(f"{mention(asked.user)} chose: {escape(label)}")
        if ts := self._post(self.key, asked.channel, [said], asked.thread_ts):
            self._ask_again(asked, ts, label)

    def tell_of_schedule(self, schedule: str, thread: str) -> None:
        if found := self.schedules.get(schedule):
            timing = plan_in_words(found.plan, self.state.now())
            parts = [
                blocks.marked(f"{mention(found.owner)} scheduled: {escape(found.plan.title)}"),
                blocks.note(f"{timing}\nTo change it, {WHERE_LISTED}."),
            ]
            self._post(self.key, found.channel, parts, thread)

    def tell_owner(self, schedule: str, why: str) -> None:
        if found := self.schedules.get(schedule):
            title, where = escape(found.plan.title), mention(found.holder)
            paused = not found.next_run_at
            what = "is paused" if paused else "could not run just now"
            text = f'Your schedule "{title}" in {where} {what}. {escape(why)}'
            resume = blocks.button("Resume", "schedule_resume", schedule) if paused else None
            self._post(self.key, found.owner, [blocks.marked(text, resume)])

    def _ask_again(self, asked: Question, ts: str, text: str) -> None:
        """The first asking has had its one reply, so our notice at `ts` stands as the second."""
        again = {"id": reference(asked.channel, ts), "ts": ts, "asked_at": self.state.now()}
        self.intake.offer(asked.model_copy(update=again | {"text": text}), addressed=True)

    def _close_admins_messages(self, request: Request, verdict: str) -> None:
        """Put the verdict where each admin's buttons were."""
        parts = [*request_blocks(request, with_buttons=False), blocks.marked(f"{verdict} this.")]
        for admin in self.people.admins():
            post = load_post(self.state, f"request:{request.key}:{admin}")
            if post and post.ts:
                with suppress(SlackFailure):
                    self.poster.slack.call(
                        "chat.update",
                        retry_seconds=RETRY_SECONDS,
                        channel=post.channel,
                        ts=post.ts,
                        text=f"{verdict} a request.",
                        blocks=parts,
                    )

    def _listed(self, holder: str, changes: list[str]) -> str:
        """The views' names, unless someone is here who may not be shown data."""
        try:
            if changes and not is_person(holder):
                self.gate.check_audience(self.gate.grants.of(holder))
        except AccessDenied:
            return ""
        return escape(f" ({'; '.join(changes)})") if changes else ""

    def _tell_admins(self, key: str, parts: list[Json]) -> None:
        for admin in self.people.admins():
            self._post(f"{key}:{admin}", admin, parts)

    def _post(
        self, key: str, to: str, parts: list[Json], thread_ts: str | None = None
    ) -> str | None:
        try:
            channel = self.poster.slack.direct_channel(to) if is_person(to) else to
        except SlackRefused:
            return None
        draft = Draft(parts[0]["text"]["text"], parts)
        return self.poster.post(Destination(key, channel, thread_ts), lambda _: draft)
