"""The names and values that a statement holds. Only the guard decides whether it may run."""

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from tools.guard.lexer import MAX_CHARACTERS


def tables_named(sql: str, dialect: str) -> set[str]:
    if not (tree := parsed(sql, dialect)):
        return set()
    ctes = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    names = (".".join(part.name for part in table.parts) for table in tree.find_all(exp.Table))
    return {name for name in names if name and name.lower() not in ctes}


def columns_named(sql: str, dialect: str) -> set[str] | None:
    """In lower case. None if the statement can use columns that it does not name."""
    if not (tree := parsed(sql, dialect)):
        return None
    stars = (star for star in tree.find_all(exp.Star) if not isinstance(star.parent, exp.Count))
    by_place = any(
        isinstance(table.args.get("alias"), exp.TableAlias) and table.args["alias"].columns
        for table in tree.find_all(exp.Table)
    )
    natural = any(join.method == "NATURAL" for join in tree.find_all(exp.Join))
    tables = {table.alias_or_name.lower() for table in tree.find_all(exp.Table)}
    whole_row = any(not c.table and c.name.lower() in tables for c in tree.find_all(exp.Column))
    if any(stars) or by_place or natural or whole_row or tree.find(exp.Columns, exp.Pivot):
        return None
    return {node.name.lower() for node in tree.find_all(exp.Identifier)}


def names_and_values(sql: str, dialect: str) -> tuple[set[str], set[str]]:
    """Its identifiers and its literals, in lower case."""
    tree = parsed(sql, dialect) or exp.Literal.string(sql)
    names = {node.name.casefold() for node in tree.find_all(exp.Identifier)}
    return names, {node.name.casefold() for node in tree.find_all(exp.Literal)}


def parsed(sql: str, dialect: str) -> exp.Expr | None:
    """None if it cannot be read, or is longer than the guard allows."""
    try:
        return sqlglot.parse_one(sql, read=dialect) if len(sql) <= MAX_CHARACTERS else None
    except (SqlglotError, RecursionError):
        return None
