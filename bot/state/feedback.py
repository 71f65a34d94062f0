"""What people thought of answers, and which answers an admin has yet to review."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from bot.state.database import Row, State, upsert
from bot.state.tables.questions import feedback, questions

COMMENT_CHARACTERS = 3_000
MOST_READ = 500  # Of each kind, the latest.


def rate(state: State, question: str, user: str, *, good: bool, comment: str = "") -> None:
    """A comment is added to the person's earlier ones."""
    theirs = sa.select(feedback.c.comment).filter_by(question=question, user=user)
    with state.begin(lock="review") as connection:
        earlier = connection.scalar(theirs) or ""
        comment = earlier if comment in earlier else f"{earlier}\n{comment}".strip()
        row = {"question": question, "user": user, "good": good, "at": state.now()}
        upsert(
            connection, feedback, row | {"comment": comment[:COMMENT_CHARACTERS], "handled": False}
        )


def tally(state: State) -> tuple[int, int]:
    """How many ratings were good, and how many bad."""
    counts = sa.select(feedback.c.good, sa.func.count().label("n")).group_by(feedback.c.good)
    found = {row["good"]: row["n"] for row in state.read(counts)}
    return found.get(True, 0), found.get(False, 0)


def complaints(state: State) -> Sequence[Row]:
    latest = (
        sa.select(*questions.c["id", "holder", "text"], *feedback.c["user", "comment"])
        .join(feedback, feedback.c.question == questions.c.id)
        .where(~feedback.c.good, ~feedback.c.handled)
        .order_by(feedback.c.at.desc())
    )
    return state.read(latest.limit(MOST_READ))


def concerns(state: State, kind: str) -> Sequence[Row]:
    missing = questions.c.outcome["missing"].as_string().label("missing")
    latest = (
        sa.select(*questions.c["id", "holder", "text", "user"], missing)
        .where(questions.c.concern == kind, ~questions.c.erased)
        .order_by(questions.c.seq.desc())
    )
    return state.read(latest.limit(MOST_READ))


def raise_concern(connection: sa.Connection, question: str, kind: str) -> None:
    connection.execute(questions.update().where(questions.c.id == question).values(concern=kind))


def settle(connection: sa.Connection, ids: Collection[str]) -> set[tuple[str, str]]:
    """Takes these questions off the list. Gives each with each person who was waiting on it."""
    these = questions.c.id.in_(ids)
    askers = sa.select(questions.c.id, questions.c.user).where(questions.c.concern == "unanswered")
    waiting = list(connection.execute(askers.where(these)))
    connection.execute(questions.update().where(these).values(concern=""))
    unhandled = feedback.c.question.in_(ids) & ~feedback.c.good & ~feedback.c.handled
    handle = feedback.update().where(unhandled).values(handled=True)
    waiting += connection.execute(handle.returning(feedback.c.question, feedback.c.user))
    return {(question, user) for question, user in waiting}
