"""Follows the units of a view's columns through a statement. When in doubt there is no unit."""

from collections.abc import Iterable, Mapping, Sequence

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope

from tools.results import Result
from tools.sources.relations import Relation

ANY = "*"  # Zero and NULL fit every unit.
# Their value is in the unit of their first argument.
KEEPING = (
    *(exp.Alias, exp.Paren, exp.Neg, exp.Abs, exp.Round, exp.Floor, exp.Ceil, exp.Nullif),
    *(exp.Sum, exp.Avg, exp.Median, exp.AnyValue, exp.FirstValue, exp.LastValue),
    *(exp.Window, exp.Filter, exp.IgnoreNulls, exp.Cast),
)
# Their value is one of their arguments.
CHOOSING = (exp.Coalesce, exp.Min, exp.Max, exp.Greatest, exp.Least, exp.Distinct)

Outputs = list[tuple[str, str]]  # Each column's name and unit.


def column_units(
    result: Result, relations: Sequence[Relation], units: Mapping[str, Mapping[str, str]]
) -> list[str]:
    """One for each column of the result. `units` is by view, then by column."""
    views = {
        f"datadesk_{number}": [
            (column.name.lower(), units.get(relation.name, {}).get(column.name, ""))
            for column in relation.columns
        ]
        for number, relation in enumerate(relations)
    }
    try:
        outputs = _follow(result, relations, views)
    except (SqlglotError, RecursionError):
        outputs = []
    if len(outputs) != len(result.columns):
        return [""] * len(result.columns)
    return [
        unit if kind == "number" and unit != ANY else ""
        for (_, unit), kind in zip(outputs, result.kinds, strict=True)
    ]


def _follow(result: Result, relations: Sequence[Relation], views: dict[str, Outputs]) -> Outputs:
    tree = sqlglot.parse_one(result.sql, read=result.dialect)
    if _order_is_unclear(tree):
        return []
    for identifier in tree.find_all(exp.Identifier):
        identifier.set("this", identifier.name.lower())
        identifier.set("quoted", True)
    for scope in traverse_scope(tree):
        for source in scope.sources.values():
            if isinstance(source, exp.Table):
                _rename(source, relations)
    schema: dict[str, object] = {
        f'"{view}"': {exp.to_identifier(name, quoted=True).sql(): "unknown" for name, _ in columns}
        for view, columns in views.items()
    }
    # Engines differ on whether a name means a column or an alias, so aliases are not expanded.
    tree = qualify(tree, schema=schema, expand_alias_refs=False, validate_qualify_columns=False)
    follower = _Follower(views)
    outputs: Outputs = []
    for scope in traverse_scope(tree):  # Inner queries come first.
        outputs = follower.read(scope)
    return outputs


def _order_is_unclear(tree: exp.Expr) -> bool:
    """Whether the engine may give other columns than sqlglot expects, or in another order."""
    merges = any(join.args.get("using") or join.method for join in tree.find_all(exp.Join))
    stars = any(select.is_star for select in tree.find_all(exp.Select))
    by_name = any(union.args.get("by_name") for union in tree.find_all(exp.SetOperation))
    return (merges and stars) or by_name or bool(tree.find(exp.Pivot, exp.Columns))


def _rename(table: exp.Table, relations: Sequence[Relation]) -> None:
    """Gives a view a name that no CTE and no other schema's view shares."""
    found = [
        number
        for number, relation in enumerate(relations)
        if relation.table.lower() == table.name and table.db in ("", relation.schema.lower())
    ]
    if len(found) == 1 and not table.alias_column_names:
        table.set("alias", exp.TableAlias(this=exp.to_identifier(table.alias_or_name)))
        table.set("this", exp.to_identifier(f"datadesk_{found[0]}"))
        table.set("db", None)
        table.set("catalog", None)


class _Follower:
    def __init__(self, views: dict[str, Outputs]) -> None:
        self._views = views
        self._queries: dict[int, Outputs] = {}  # By the id of the query's node.

    def read(self, scope: Scope) -> Outputs:
        query = scope.expression
        outputs: Outputs = []
        if isinstance(query, exp.Select):
            outputs = [(one.alias_or_name, self._unit(one, scope)) for one in query.selects]
        elif isinstance(query, exp.SetOperation):
            left, right = self._of(query.left), self._of(query.right)
            if len(left) == len(right):
                pairs = zip(left, right, strict=True)
                outputs = [(name, _common([one, other])) for (name, one), (_, other) in pairs]
        if _is_recursive(query):
            outputs = []
        if names := scope.outer_columns:
            outputs = [(name, unit) for name, (_, unit) in zip(names, outputs, strict=False)]
        self._queries[id(query)] = outputs
        return outputs

    def _of(self, query: exp.Expr) -> Outputs:
        return self._queries.get(id(query.unnest()), [])

    def _unit(self, node: exp.Expr, scope: Scope) -> str:
        if isinstance(node, exp.Null) or (node.is_number and node.to_py() == 0):
            return ANY
        if isinstance(node, exp.Column):
            return self._column(node, scope)
        if isinstance(node, exp.Subquery):
            return _common(unit for _, unit in self._of(node))
        unit = _common(self._unit(one, scope) for one in _operands(node) if one)
        # The difference of two percentages is in points.
        return "" if isinstance(node, exp.Sub | exp.Add) and unit in ("%", "ratio") else unit

    def _column(self, column: exp.Column, scope: Scope) -> str:
        source = scope.sources.get(column.table)
        if isinstance(source, Scope):
            outputs = self._of(source.expression)
        else:
            outputs = self._views.get(source.name, []) if source else []
        return _common(unit for name, unit in outputs if name == column.name)


def _is_recursive(query: exp.Expr) -> bool:
    """Each round of a recursive CTE could scale what the one before gave."""
    cte = query.find_ancestor(exp.CTE)
    return cte is not None and any(table.name == cte.alias for table in cte.find_all(exp.Table))


def _operands(node: exp.Expr) -> list[exp.Expr | None]:
    """The parts whose common unit is the node's. None of them for a count, a product or a ratio."""
    if isinstance(node, KEEPING):
        return [node.this]
    if isinstance(node, CHOOSING):
        return [node.this, *node.expressions]
    if isinstance(node, exp.Add | exp.Sub):
        return [node.left, node.right]
    if isinstance(node, exp.Lag | exp.Lead):
        return [node.this, node.args.get("default")]
    if isinstance(node, exp.Case):
        return [*node.args["ifs"], node.args.get("default")]
    if isinstance(node, exp.If):
        return [node.args.get("true"), node.args.get("false")]
    return []


def _common(units: Iterable[str]) -> str:
    distinct = set(units)
    if len(distinct) > 1:
        distinct.discard(ANY)
    return distinct.pop() if len(distinct) == 1 else ""
