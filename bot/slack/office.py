"""What the listeners and errands work with, and what a click or submission comes to."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bot.access.audience import Audiences
from bot.access.changes import Change, Edit
from bot.access.gate import Gate, Permit
from bot.access.grants import Grants
from bot.access.intake import Intake
from bot.access.people import People
from bot.access.requests import Requests
from bot.access.schedules import Schedules
from bot.agent.outcome import Outcome, load_outcome
from bot.agent.verified import VerifiedQueries
from bot.slack.api import Slack, SlackFailure
from bot.slack.directory import SlackDirectory
from bot.slack.format import blocks
from bot.slack.format.text import fallback
from bot.slack.outbound.poster import Poster
from bot.state.database import State
from bot.state.questions import Question
from bot.state.work import add_work
from tools.errors import SetupError
from tools.results import Json, QueryLimits

NOT_ADMIN = "Only a datadesk admin can do that, and I could not confirm that you are one."


@dataclass(frozen=True)
class Interaction:
    body: Json

    @property
    def user(self) -> str:
        return str(self.body["user"]["id"])

    @property
    def channel(self) -> str:
        """Empty in a modal or App Home."""
        return str((self.body.get("channel") or {}).get("id", ""))

    @property
    def value(self) -> str:
        return str(_value(self.body["actions"][0]))

    @property
    def kept(self) -> Json:
        """What we put in the open modal for our own use."""
        return dict(json.loads(self.body["view"].get("private_metadata") or "{}"))

    @property
    def inputs(self) -> Json:
        values = self.body["view"]["state"]["values"].values()
        return {id: _value(state) for block in values for id, state in block.items()}


@dataclass(frozen=True)
class Office:
    state: State
    slack: Slack
    directory: SlackDirectory
    poster: Poster
    people: People
    audiences: Audiences
    grants: Grants
    gate: Gate
    intake: Intake
    requests: Requests
    schedules: Schedules
    verified: VerifiedQueries
    query_limits: QueryLimits

    def change_access(self, holder: str, edit: Edit, by: str) -> Sequence[Change]:
        """Make a change, and owe the channel word of it."""
        with self.state.begin(lock="access") as connection:
            if changes := self.grants.apply(connection, holder, edit, by):
                words = [str(change) for change in changes]
                add_work(connection, "announce", lane=holder, holder=holder, by=by, changes=words)
        return changes

    def stored(self, id: str, seen_in: str = "") -> tuple[Question, Outcome]:
        found = load_outcome(self.state, id)
        if not found or seen_in not in ("", found[0].channel):
            raise SetupError("That answer is no longer stored. Please ask again.")
        return found

    def permitted(self, id: str, seen_in: str = "") -> tuple[Question, Outcome, Permit]:
        """A stored answer, if its channel may still see it."""
        question, outcome = self.stored(id, seen_in)
        return question, outcome, self.gate.open(question, outcome.source, outcome.views)

    def open_modal(self, click: Interaction, view: Json) -> None:
        in_modal = (click.body.get("view") or {}).get("type") == "modal"
        method = "views.push" if in_modal else "views.open"
        self.slack.call(method, trigger_id=click.body["trigger_id"], view=view)

    def tell(self, click: Interaction, text: str) -> None:
        """Say something to the person who clicked, and to nobody else."""
        if click.channel:
            thread_ts = (click.body.get("message") or {}).get("thread_ts")
            self.whisper(click.channel, thread_ts, click.user, text)
        else:
            self.open_modal(click, blocks.modal("datadesk", [blocks.section(text)]))

    def whisper(self, channel: str, thread_ts: str | None, user: str, text: str) -> None:
        with suppress(SlackFailure):
            self.slack.call(
                "chat.postEphemeral",
                channel=channel,
                thread_ts=thread_ts,
                user=user,
                text=fallback(text),
                blocks=[blocks.section(text)],
                parse="none",
            )


def done(title: str, text: str) -> Json:
    """A submission's response that replaces the form with a sentence."""
    return {"response_action": "update", "view": blocks.modal(title, [blocks.section(text)])}


def _value(state: Json) -> Any:
    if "selected_options" in state:
        return [option["value"] for option in state["selected_options"] or []]
    if state.get("selected_option"):
        return state["selected_option"]["value"]
    return state.get("value") or state.get("selected_time") or ""
