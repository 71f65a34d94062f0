"""What people thought of answers."""

from dataclasses import dataclass

import sqlalchemy as sa

from bot.state.database import State, upsert
from bot.state.tables.questions import feedback, questions


@dataclass(frozen=True)
class Complaint:
    id: str
    holder: str
    text: str
    user: str
    comment: str


def rate(state: State, question: str, user: str, *, good: bool, comment: str = "") -> None:
    row = {"question": question, "user": user, "good": good, "comment": comment, "at": state.now()}
    with state.begin() as connection:
        upsert(connection, feedback, row)


def tally(state: State) -> tuple[int, int]:
    """How many ratings were good, and how many bad."""
    counts = sa.select(feedback.c.good, sa.func.count().label("n")).group_by(feedback.c.good)
    found = {row["good"]: row["n"] for row in state.read(counts)}
    return found.get(True, 0), found.get(False, 0)


def complaints(state: State, count: int) -> list[Complaint]:
    latest = (
        sa.select(*questions.c["id", "holder", "text"], *feedback.c["user", "comment"])
        .join(feedback, feedback.c.question == questions.c.id)
        .where(~feedback.c.good)
        .order_by(feedback.c.at.desc())
    )
    return [Complaint(**row) for row in state.read(latest.limit(count))]
