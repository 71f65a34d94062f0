"""Keeps a statement working when a CTE takes the place of one of its tables."""

import re
from collections.abc import Iterable

from sqlglot import exp

from tools.errors import ToolError
from tools.guard.columns import Columns
from tools.guard.granted import Granted
from tools.guard.lexer import Edits, Tokens
from tools.guard.parser import SPAN
from tools.guard.syntax import Syntax
from tools.guard.tables import Reference, Tables
from tools.sources.relations import Relation

_LONGEST_NAME = 64  # Of a column, on MySQL.
_NO_EQUALITY = r"(json|xml|point|line|lseg|box|path|polygon|circle)(\[\])?"


def names_used(tokens: Tokens) -> set[str] | None:
    """Every name in a statement, in lower case. None if it uses columns without naming them."""
    for index, token in enumerate(tokens):
        follows = tokens[index + 1].word
        ends_output = follows in (",", "from", "") or (follows == ")" and token.inside != "count")
        if (token.word == "*" and ends_output) or token.word in ("natural", "table"):
            return None
    return {token.name.lower() for token in tokens if token.is_name or token.kind == "string"}


def without_schemas(
    tokens: Tokens, tree: exp.Expr, tables: Tables, granted: Granted, replaced: Iterable[Reference]
) -> Edits:
    """A CTE is in no schema, so `sales.orders.id` has to become `orders.id`."""
    unaliased = {reference.relation.name for reference in replaced if reference.needs_alias}
    edits: Edits = {}
    for index, token in enumerate(tokens):
        if tokens[index - 1].word == "." or token.start in tables.accounted:
            continue
        parts = tokens.dotted(index)
        for length in (3, 2):
            if len(parts) <= length or not all(part.is_name for part in parts[:length]):
                continue
            relation = granted.lookup(tables.keys(parts[:length]))
            if relation and relation.name in unaliased:
                _check_unambiguous(relation, tree, tables)
                last = parts[length - 1]
                edits |= tokens.replacing(token.start, last.start, last.text)
                break
    return edits


def _check_unambiguous(relation: Relation, tree: exp.Expr, tables: Tables) -> None:
    for node in tree.find_all(exp.Table, exp.Subquery, exp.Lateral, exp.Values):
        is_other = node.alias or tables.read.get(id(node)) is not relation
        if is_other and node.alias_or_name.lower() == relation.table.lower():
            raise ToolError(
                "invalid", f"Two tables are called {relation.table}. Give each an alias."
            )


def name_outputs_around(node: exp.Expr, tokens: Tokens, syntax: Syntax, edits: Edits) -> None:
    """An output with no alias is named after its text, which would show a CTE added at `node`."""
    while parent := node.parent:
        is_output = isinstance(parent, exp.Select) and node.arg_key == "expressions"
        if is_output and not isinstance(node, exp.Alias):
            if SPAN not in node.meta:
                raise ToolError("invalid", "Give an alias to the column that holds WITH.")
            start, end = node.meta[SPAN]
            last = next(token for token in tokens if token.end == end)
            alias = f" AS {syntax.quote(tokens.sql[start:end][:_LONGEST_NAME].strip())}"
            edits[last.start] = edits.get(last.start, last.text).removesuffix(alias) + alias
        node = parent


def grouped_fully(
    tokens: Tokens, columns: Columns, syntax: Syntax, replaced: Iterable[Reference]
) -> Edits:
    """Grouped by a table's primary key, PostgreSQL lets a query use its other columns.

    A CTE has no key, so they are added to the grouping, where they change no group.
    """
    edits: Edits = {}
    for reference in replaced:
        select, key = reference.node.parent_select, reference.relation.primary_key
        group = select and select.args.get("group")
        if not (select and key and group and group.expressions):
            continue
        grouped = (columns.bind(_output_meant(node, select)) for node in group.expressions)
        names = {bound.column.name for bound in grouped if bound and bound.reference is reference}
        if not names >= set(key) or SPAN not in group.expressions[0].meta:
            continue
        used = names_used(tokens)
        others = [
            column.name
            for column in reference.relation.columns
            if column.name not in names
            and (used is None or column.name.lower() in used)
            and not re.fullmatch(_NO_EQUALITY, column.type)
        ]
        alias = reference.node.args.get("alias")
        table = alias.this.sql("postgres") if alias else syntax.quote(reference.relation.table)
        before = tokens[tokens.index_at[group.expressions[0].meta[SPAN][0]] - 1]
        added = "".join(f" {table}.{syntax.quote(name)}," for name in (*key, *others))
        edits[before.start] = edits.get(before.start, before.text) + added
    return edits


def _output_meant(key: exp.Expr, select: exp.Select) -> exp.Expr:
    outputs: list[exp.Expr] = select.expressions
    if isinstance(key, exp.Literal) and key.name.isdigit():
        leading = outputs[: int(key.name)]
        if 0 < len(leading) == int(key.name) and not any(output.is_star for output in leading):
            return leading[-1].unalias()
    return key
