"""How far a statement fixes the order of its rows."""

import re
from collections.abc import Sequence

from sqlglot import exp

from tools.results import Result
from tools.sql.mentions import parsed
from tools.sql.provenance.statement import arms


def sort_columns(sql: str, dialect: str, columns: Sequence[str]) -> list[int]:
    """The columns whose order the outermost query fixes; all of them if a sort key is unseen."""
    if not (tree := _outermost(sql, dialect)):
        return list(range(len(columns)))
    order = tree.args.get("order")
    selected = [each.unalias().sql().lower() for each in next(arms(tree), [])]
    names = [name.lower() for name in columns]
    found = []
    for key in (ordered.this for ordered in (order.expressions if order else [])):
        used = [column.name.lower() for column in key.find_all(exp.Column)]
        if key.is_int and 0 < int(key.name) <= len(names):
            found.append(int(key.name) - 1)
        elif isinstance(key, exp.Column) and not key.table and key.name.lower() in names:
            found.append(names.index(key.name.lower()))
        elif len(selected) == len(names) and key.sql().lower() in selected:
            found.append(selected.index(key.sql().lower()))
        elif used and all(names.count(name) == 1 for name in used) and not key.find(exp.AggFunc):
            found += map(names.index, used)
        else:
            return list(range(len(columns)))
    return found


def is_ranking(result: Result) -> bool:
    """Whether its LIMIT picks a "top 3" or the latest few, and so cuts nothing that was wanted."""
    tree = _outermost(result.sql, result.dialect)
    if not tree or not (order := tree.args.get("order")):
        return False
    places = sort_columns(result.sql, result.dialect, result.columns)
    key = order.expressions[0]
    if re.search(r"(^|_)(?i:id)$|[a-z]Id$", key.this.name or result.columns[places[0]]):
        return False
    return bool(key.args.get("desc")) or result.kinds[places[0]] != "text"


def _outermost(sql: str, dialect: str) -> exp.Expr | None:
    tree = parsed(sql, dialect)
    while isinstance(tree, exp.Subquery) and not tree.args.get("order"):
        tree = tree.this
    return tree
