"""A source as one channel sees it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol

from tools.engines.values import Rows
from tools.errors import ToolError
from tools.guard.granted import Granted
from tools.guard.statement import check
from tools.results import QueryLimits, Result
from tools.sources.catalog import Catalog
from tools.sources.grant_names import covered, spellings
from tools.sources.grants import Grant
from tools.sources.relations import Relation


class Database(Protocol):
    name: str
    label: str
    dialect: str

    def run(self, sql: str, relations: list[Relation], limits: QueryLimits) -> tuple[Rows, float]:
        """Runs SQL that may read these relations only. Gives its rows, and how long it took."""


class Scope:
    def __init__(
        self,
        source: Database,
        catalog: Catalog,
        grants: frozenset[Grant],
        extra_functions: frozenset[str] = frozenset(),
    ) -> None:
        relations = covered(frozenset(grant.view for grant in grants), catalog)
        named = {grant.view: grant for grant in grants}
        self.source = source
        # For each view, the grant that it is read under.
        self.grants: Mapping[str, Grant] = {
            name: named.get(name) or Grant(source=grant.source, view=name)
            for grant in list(grants)[:1]
            for name in relations
        }
        self.relations: Mapping[str, Relation] = {
            name: _without_keys_out(relation, relations) for name, relation in relations.items()
        }
        self._catalog = catalog
        self._granted = Granted(catalog, self.relations, extra_functions)

    def find(self, name: str) -> Relation:
        """Forgives letter case, quotes and a schema that is spelt out or left out."""
        found = spellings(name, self.relations, self._catalog) or [
            r.name for r in self.relations.values() if r.table.lower() == name.strip().lower()
        ]
        if len(found) != 1 or found[0] not in self.relations:
            raise self._granted.missing(name)
        return self.relations[found[0]]

    def check(self, sql: str) -> list[str]:
        """The guard alone. Gives the names of what the statement reads."""
        return [relation.name for relation in check(sql, self._granted).relations]

    def query(self, sql: str, limits: QueryLimits) -> Result:
        checked = check(sql, self._granted)
        try:
            rows, seconds = self.source.run(checked.sql, checked.relations, limits)
        except ToolError as error:
            raise ToolError(error.kind, checked.restore(str(error))) from None
        return Result(
            sql=sql,
            dialect=self.source.dialect,
            views=[relation.name for relation in checked.relations],
            columns=[checked.restore(column) for column in rows["columns"]],
            kinds=rows["kinds"],
            rows=rows["rows"],
            seconds=seconds,
            truncated=rows["truncated"],
            cells_cut=rows["cells_cut"],
            filled_limit=0 < len(rows["rows"]) == checked.limit,
        )

    def literal(self, text: str) -> str:
        return self._catalog.syntax.literal(text)

    def identifier(self, name: str) -> str:
        return self._catalog.syntax.identifier(name)

    def select_first(self, count: int, rest: str) -> str:
        """A query for its first rows only. `rest` is all that follows SELECT."""
        if self._catalog.syntax.top_for_limit:
            return f"SELECT TOP {count} {rest}"
        return f"SELECT {rest} LIMIT {count}"


def _without_keys_out(relation: Relation, granted: Mapping[str, Relation]) -> Relation:
    keys = tuple(key for key in relation.foreign_keys if key.target in granted)
    return relation if keys == relation.foreign_keys else replace(relation, foreign_keys=keys)
