"""What admins should look at: complaints, questions with no data for them, and marked figures."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from bot.agent.composing import NOT_NAMED
from bot.state import feedback
from bot.state.database import Row, State
from tools.errors import SetupError

Kind = Literal["complaint", "unanswered", "marked"]
GONE = "That has been dealt with, or is no longer stored."


@dataclass(frozen=True)
class Item:
    kind: Kind
    rows: list[Row]  # The latest first. Each has a question's id, holder and text, and a user.

    @property
    def question(self) -> str:
        return str(self.rows[0]["id"])

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.question}"

    @property
    def missing(self) -> str:
        named = self.rows[0].get("missing") or ""
        return "" if named == NOT_NAMED else named


def review_items(state: State) -> list[Item]:
    """Of the unanswered, what is missed most often comes first."""
    complaints = _grouped("complaint", feedback.complaints(state))
    unanswered = _grouped("unanswered", feedback.concerns(state, "unanswered"))
    marked = _grouped("marked", feedback.concerns(state, "marked"))
    return [*complaints, *sorted(unanswered, key=lambda item: -len(item.rows)), *marked]


def find_item(state: State, id: str) -> Item:
    """A group is found by any of its questions: more may have come since it was shown."""
    kind, _, question = id.partition(":")
    for item in review_items(state):
        if item.kind == kind and any(row["id"] == question for row in item.rows):
            return Item(item.kind, sorted(item.rows, key=lambda row: row["id"] != question))
    raise SetupError(GONE)


def _grouped(kind: Kind, rows: Iterable[Row]) -> list[Item]:
    from tools.context.search import words  # Brings numpy.

    groups = defaultdict(list)
    for row in rows:
        missing = Item(kind, [row]).missing or row["text"]
        gist = frozenset(words(missing)) - {"data", "tabl"}
        groups[gist if kind == "unanswered" else row["id"]].append(row)
    return [Item(kind, group) for group in groups.values()]
