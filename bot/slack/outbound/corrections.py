"""Posting re-runs and corrections. Each is a job, and is posted once under that job's `key`."""

from contextlib import suppress
from dataclasses import dataclass

from bot.access.gate import AccessDenied
from bot.access.names import is_person
from bot.agent.outcome import Correction, Layout, Outcome
from bot.reports.corrections import Corrections, Recheck
from bot.reports.reruns import Rerun, used_by, what_moved
from bot.slack.api import SlackRefused
from bot.slack.format import blocks
from bot.slack.format.reply import final_reply
from bot.slack.format.text import clip, escape, mention
from bot.slack.outbound.notices import post_notice
from bot.slack.outbound.poster import Destination, Draft, Poster
from bot.state.posts import load_post
from bot.state.questions import Question
from tools.errors import SetupError, ToolError
from tools.results import Json
from tools.sql.periods import reads_clock

MOST_LISTED = 20
MOVES_WITH_TIME = "Its period is worked out from today's date, so it may be another period now."


@dataclass(frozen=True)
class CorrectionPoster:
    corrections: Corrections
    poster: Poster
    key: str = ""

    def rerun(self, question: str, user: str, number: str) -> None:
        asked, outcome = self.corrections.answers.get(question)
        try:
            results = Rerun(self.corrections.tools, asked, outcome, user).as_now()
            lines = what_moved(asked, outcome, results) or ["No figure has moved."]
            if any(reads_clock(one.sql) for one in used_by(outcome)):
                lines.append(MOVES_WITH_TIME)
        except (AccessDenied, ToolError) as error:
            lines = [f"It could not run. {error}"]

        def compose(_: Layout) -> Draft:
            shown = lines
            try:
                self.corrections.answers.check(asked, outcome)
            except (AccessDenied, ToolError) as error:
                shown = [f"It could not run. {error}"]
            heading = f"{mention(user)} ran `{asked.id}` again, with no model:"
            return _draft(heading, [blocks.section("\n".join(shown))])

        self.poster.post(Destination(f"rerun:{number}", asked.channel, asked.thread_ts), compose)

    def post_correction(self, questions: list[str]) -> None:
        """Marks each original, and tells the askers in one message."""
        answers = []
        for id in questions:
            with suppress(SetupError):  # It has been forgotten since.
                answers.append(self.corrections.answers.get(id))
        if not answers:
            return

        def compose(_: Layout) -> Draft:
            for question, outcome in answers:
                self.corrections.answers.check(question, outcome)
            askers = " ".join(dict.fromkeys(mention(question.user) for question, _ in answers))
            parts = [_banner(one.correction, q) for q, one in answers[:40] if one.correction]
            return _draft(f"{askers}, please note:", parts)

        for question, outcome in answers:
            self._mark(question, outcome)
        first = answers[0][0]
        try:
            self.poster.post(Destination(self.key, first.channel, first.thread_ts), compose)
        except AccessDenied:
            # The thread is shown nothing. An admin's own word still reaches the asker.
            if (correction := answers[0][1].correction) and not correction.results:
                text = f"An answer in {mention(first.holder)} was {correction.kind}."
                self._tell(first.user, text, [])

    def recheck(self, view: str, since: float, by: str, confirmed: bool) -> None:
        found = self.corrections.recheck(view, since, by)
        parts = _findings(found)
        if confirmed:
            self.corrections.apply(found.changed)
            posting = blocks.section("A correction is being posted in each of those threads.")
            parts = [posting] if found.changed else []
        elif found.changed:
            value = f"{since}:{view}"
            button = blocks.button("Post corrections", "post_corrections", value, "primary")
            parts.append(blocks.actions(button))
        self._tell(by, escape(f"{view}: {found}"), parts)

    def _mark(self, question: Question, outcome: Outcome) -> None:
        state, correction = self.poster.state, outcome.correction
        id = question.id
        post = load_post(state, f"answer:{id}") or load_post(state, f"report:{id}")
        if not (correction and post and post.ts):
            return
        plain = [blocks.mrkdwn(f"⚠ This answer was {correction.kind}.")]
        try:
            self.corrections.answers.check(question, outcome)
            attempts = [[_banner(correction), *final_reply(question, outcome).blocks], plain]
        except AccessDenied:
            attempts = [] if correction.results else [plain]
        for first, *rest in attempts:
            with suppress(SlackRefused):
                text = clip(first["text"]["text"], 900)  # An edit takes at most 4,000 bytes.
                self.poster.edit(post, text, [first | {"block_id": post.key}, *rest])
                return

    def _tell(self, person: str, heading: str, parts: list[Json]) -> None:
        post_notice(self.poster, f"{self.key}:{person}", person, _draft(heading, parts))


def _banner(correction: Correction, about: Question | None = None) -> Json:
    who = mention(correction.by) if is_person(correction.by) else "an admin"
    which = escape(f'The answer to "{clip(about.text, 100)}"') if about else "This answer"
    return blocks.mrkdwn(
        f"⚠ *{which} was {correction.kind}* by {who}. {escape(clip(correction.text, 2_000))}"
    )


def _findings(found: Recheck) -> list[Json]:
    listed = found.listed()
    parts = [
        blocks.mrkdwn(
            f"{mention(one.holder)}, " + escape(f'"{clip(one.text, 100)}"\n{clip(text, 400)}')
        )
        for one, text in listed[:MOST_LISTED]
    ]
    if len(listed) > MOST_LISTED:
        parts.append(blocks.note("For the rest, run: datadesk recheck"))
    return parts


def _draft(heading: str, parts: list[Json]) -> Draft:
    texts = [part["text"] for part in parts if "text" in part]
    lines = [one["text"] if one["type"] == "mrkdwn" else escape(one["text"]) for one in texts]
    return Draft(clip("\n".join([heading, *lines]), 3_000), [blocks.mrkdwn(heading), *parts])
