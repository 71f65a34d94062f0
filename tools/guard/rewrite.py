"""Makes a statement read each view that has a rule through a CTE that applies the rule.

The CTEs come before all of the model's text. Engines name a result's column after the text of its
expression, so a subquery in the view's place would show the rule there.
"""

import re

from sqlglot import exp

from tools.errors import ToolError
from tools.guard.granted import Granted
from tools.guard.lexer import Edits, Tokens
from tools.guard.syntax import Syntax
from tools.guard.tables import Reference, Tables

# What a CTE calls its view. No statement may use the name, so that a column which has gone from
# the view is an error, and never a column of the query around it.
ROW = "datadesk_row"

_INLINES_ON_REQUEST = ("sqlite", "duckdb", "postgres")


def row_column(name: str, syntax: Syntax) -> str:
    return f"{ROW}.{syntax.quote(name)}"


class Rewrite:
    def __init__(self, tokens: Tokens, tree: exp.Expr, tables: Tables, granted: Granted) -> None:
        self._tokens = tokens
        self._tree = tree
        self._tables = tables
        self._granted = granted
        self._syntax = granted.syntax
        self._edits: Edits = {}
        self._ctes: dict[Reference, str] = {}
        for reference in tables.references:
            if reference.relation.name in granted.restrictions:
                self._substitute(reference)
        if self._ctes:
            self._check_names()
            self._drop_schemas_of_columns()

    @property
    def filters_rows(self) -> bool:
        return any(map(self._condition, self._ctes))

    def sql(self, edits: Edits, *, rows: bool = True) -> str:
        """Without `rows`, no rule's condition is in the text, and its view gives no row."""
        tokens, edits = self._tokens, edits | self._edits
        if not self._ctes:
            return tokens.edited(edits)
        ctes = ", ".join(self._definition(reference, rows) for reference in self._ctes)
        query = self._tree
        while isinstance(query, exp.Subquery) and not query.args.get("with_"):
            query = query.this
        if not query.args.get("with_"):
            return f"WITH {ctes} {tokens.edited(edits)}"
        index = next(index for index, token in enumerate(tokens) if token.word == "with")
        last = tokens[index + (tokens[index + 1].word == "recursive")]
        return tokens.edited(edits | {last.start: f"{last.text} {ctes},"})

    def _substitute(self, reference: Reference) -> None:
        node, relation = reference.node, reference.relation
        if node.args.get("hints") or node.args.get("indexed") is not None:
            raise ToolError("refused", f'Index hints are not available on "{relation.name}".')
        name = self._ctes[reference] = self._tables.new_name(relation.table)
        if reference.needs_alias:
            name = self._tables.aliased(name, self._syntax.identifier(relation.table))
        first, last = reference.parts[0], reference.parts[-1]
        self._edits |= self._tokens.replacing(first.start, last.start, name)

    def _definition(self, reference: Reference, rows: bool) -> str:
        syntax, relation = self._syntax, reference.relation
        columns = ", ".join(row_column(column.name, syntax) for column in relation.columns)
        database = self._granted.database if syntax.database_as_schema else ""
        table = ".".join(
            map(syntax.quote, filter(None, [database, relation.schema, relation.table]))
        )
        only = "ONLY " if reference.node.args.get("only") else ""
        body = f"SELECT {columns} FROM {only}{table} AS {ROW}"
        if condition := self._condition(reference):
            body += f" WHERE ({condition if rows else '1 = 0'})"
        inline = "NOT MATERIALIZED " if syntax.dialect in _INLINES_ON_REQUEST else ""
        return f"{self._ctes[reference]} AS {inline}({body})"

    def _condition(self, reference: Reference) -> str:
        restriction = self._granted.restrictions.get(reference.relation.name)
        return restriction.condition if restriction else ""

    def _check_names(self) -> None:
        if taken := re.search(rf"(?i){ROW}|datadesk_cte", self._tokens.sql):
            raise ToolError("refused", f"Names that begin with {taken[0]} are reserved.")

    def _drop_schemas_of_columns(self) -> None:
        """A CTE is in no schema, so `sales.orders.id` has to become `orders.id`."""
        tokens = self._tokens
        unaliased = {reference.relation.name for reference in self._ctes if reference.needs_alias}
        for index, token in enumerate(tokens):
            if tokens[index - 1].word == "." or token.start in self._tables.accounted:
                continue
            parts = tokens.dotted(index)
            for length in (3, 2):
                if len(parts) <= length or not all(part.is_name for part in parts[:length]):
                    continue
                relation = self._granted.lookup(self._tables.keys(parts[:length]))
                if relation and relation.name in unaliased:
                    self._check_unambiguous(relation.name, relation.table)
                    last = parts[length - 1]
                    self._edits |= tokens.replacing(token.start, last.start, last.text)
                    break

    def _check_unambiguous(self, name: str, table: str) -> None:
        for node in self._tree.find_all(exp.Table, exp.Subquery, exp.Lateral, exp.Values):
            read = self._tables.read.get(id(node))
            is_other = node.alias or read is None or read.name != name
            if is_other and node.alias_or_name.lower() == table.lower():
                raise ToolError("invalid", f"Two tables are called {table}. Give each an alias.")
