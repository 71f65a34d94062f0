"""Queries that an admin vouched for: run again for the same question, examples for similar ones."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import sqlalchemy as sa
from pydantic import BaseModel
from rapidfuzz import fuzz, process

from bot.access.audit import Entry, record
from bot.access.gate import Permit
from bot.state.database import State, upsert
from bot.state.questions import reference
from bot.state.tables.knowledge import verified
from tools.errors import SetupError
from tools.sources.scope import Scope
from tools.sql.periods import frozen_period

EXAMPLES = 3
LEAST_LIKENESS = 60
_OF_SOURCE = verified.select().where(verified.c.source == sa.bindparam("source"))


class Verified(BaseModel):
    id: str
    source: str
    question: str
    sql: str
    views: list[str]
    replayable: bool  # False if its dates would not move with the calendar.
    by: str
    at: float

    def answers(self, question: str) -> bool:
        return self.replayable and _plain(question) == _plain(self.question)

    def as_example(self) -> str:
        stale = "" if self.replayable else " Its dates are out of date."
        return f'A verified query for "{self.question}".{stale}\n{self.sql}'


class VerifiedQueries:
    def __init__(self, state: State) -> None:
        self.state = state

    def prepare(
        self, scope: Scope, question: str, sql: str, by: str, behind: Iterable[str]
    ) -> Verified:
        """Raises `ToolError` if the guard refuses the SQL. A channel also needs the views `behind`
        it: their values may be written into the SQL."""
        if not _plain(question):
            raise SetupError("A verified query needs the question that it answers.")
        now = self.state.now()
        today = datetime.fromtimestamp(now, UTC).date()
        return Verified(
            id=reference(scope.source.name, _plain(question))[:8],
            source=scope.source.name,
            question=question.strip(),
            sql=sql,
            views=sorted({*scope.check(sql), *behind}),
            replayable=not frozen_period(sql, scope.source.dialect, question, today),
            by=by,
            at=now,
        )

    def add(self, queries: Sequence[Verified], by: str) -> None:
        with self.state.begin() as connection:
            for query in queries:
                upsert(connection, verified, query.model_dump())
                record(connection, self._entry(query, by, "verified"))

    def remove(self, id: str, by: str) -> None:
        with self.state.begin() as connection:
            gone = connection.execute(
                verified.delete().where(verified.c.id == id).returning(verified)
            )
            if not (row := gone.mappings().first()):
                raise SetupError(
                    f'No verified query has the id "{id}". See: datadesk verified list'
                )
            record(connection, self._entry(Verified(**row), by, "unverified"))

    def all(self) -> list[Verified]:
        return [
            Verified(**row) for row in self.state.read(verified.select().order_by(verified.c.at))
        ]

    def similar(self, question: str, permit: Permit) -> list[Verified]:
        """The likeliest first, among those whose views are all granted here."""
        source = permit.scope.source.name
        stored = self.state.read(_OF_SOURCE, source=source)
        rows = [row for row in stored if permit.covers(source, row["views"])]
        found = process.extract(
            _plain(question),
            [_plain(row["question"]) for row in rows],
            scorer=fuzz.token_sort_ratio,
            score_cutoff=LEAST_LIKENESS,
            limit=EXAMPLES,
        )
        return [Verified(**rows[position]) for _, _, position in found]

    def _entry(self, query: Verified, by: str, outcome: str) -> Entry:
        what = query.model_dump(include={"source", "views", "sql"})
        return Entry(
            at=self.state.now(), kind="admin", channel="", user=by, outcome=outcome, **what
        )


def _plain(question: str) -> str:
    """Case, spacing and the closing mark do not matter. Signs and digits do: "> 5" is not "< 5"."""
    return re.sub(r"\s+", " ", question.casefold().replace("’", "'")).strip(" ?!.¿")
