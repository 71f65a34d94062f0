"""Tells whether a statement could fail on a row that a view or a rule then leaves out.

An engine may test conditions, and work out what it sorts or groups by, before it has filtered a
row. Only the outermost SELECT's own output, and its aggregates, wait until every filter has run.
"""

from sqlglot import exp

from tools.guard.columns import Columns, has_only, sources
from tools.guard.comparisons import COMPARISONS, Comparisons
from tools.guard.keywords import words

_AGGREGATES = words("avg count max min sum")
_CLAUSES = ("expressions", "from_", "joins", "where")
_OUTER_CLAUSES = (*_CLAUSES, "distinct", "group", "having", "order", "limit", "offset")
# MATCH scores a row by all the rows in its index.
_NOT_OUTPUT = (exp.Query, exp.Window, exp.MatchAgainst, exp.Columns)


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    branches = (exp.Where, exp.Having, exp.And, exp.Paren)
    nodes = condition.dfs(prune=lambda node: not isinstance(node, branches)) if condition else ()
    return [node for node in nodes if not isinstance(node, branches)]


class Hazards:
    def __init__(self, columns: Columns, comparisons: Comparisons) -> None:
        self._columns = columns
        self._comparisons = comparisons

    def none_in(self, query: exp.Expr) -> bool:
        return (
            isinstance(query, exp.Select)
            and has_only(query, *_OUTER_CLAUSES)
            and self._reads_safely(query)
            and self._outputs_safely(query)
        )

    def _reads_safely(self, select: exp.Expr) -> bool:
        tables = sources(select)
        tests = conjuncts(select.args.get("where"))
        for number, join in enumerate(select.args.get("joins") or [], 1):
            if not has_only(join, "this", "on", "using", "side", "kind"):
                return False
            tests += conjuncts(join.args.get("on"))
            for name in join.args.get("using") or []:
                found = filter(None, (self._columns.named(name, t) for t in tables[: number + 1]))
                types = [self._comparisons.of_type(bound.column.type) for bound in found]
                if not types or not all(self._comparisons.comparable(types[0], t) for t in types):
                    return False
        return all(map(self._columns.reference, tables)) and all(map(self._is_safe, tests))

    def _is_safe(self, test: exp.Expr) -> bool:
        comparisons = self._comparisons
        if comparisons.cannot_fail(test):
            return True
        test = test.this if isinstance(test, exp.Not) else test
        inner = test.this if isinstance(test, exp.Exists) else subquery_of(test)
        if not isinstance(inner, exp.Select) or not has_only(inner, *_CLAUSES):
            return False
        if len(inner.expressions) != 1 or not self._reads_safely(inner):
            return False
        output = inner.expressions[0].unalias()
        if isinstance(test, exp.Exists):
            return self._is_plain(output)
        if not isinstance(test, exp.In):  # More than one row would be an error.
            if not _calls(output, words("max min")) or len(output.expressions) != 1:
                return False
            output = output.expressions[0]
        return comparisons.comparable(comparisons.value(test.this), comparisons.value(output))

    def _outputs_safely(self, select: exp.Select) -> bool:
        outputs = [output.unalias() for output in select.expressions]
        if any(output.find(*_NOT_OUTPUT) for output in outputs):
            return False
        distinct, group, order = map(select.args.get, ("distinct", "group", "order"))
        if (distinct and not has_only(distinct)) or (
            group and not has_only(group, "expressions", "all")
        ):
            return False
        keys = [
            *(group.expressions if group else []),
            *(ordered.this for ordered in (order.expressions if order else [])),
        ]
        early = [meant for key in keys for meant in self._meanings(key, select)]
        if distinct or group:
            early += outputs
        counts = [select.args[c].expression for c in ("limit", "offset") if select.args.get(c)]
        return (
            all(self._is_plain(node) or _aggregates(node) for node in early)
            and all(isinstance(count, exp.Literal) for count in counts)
            and all(map(_compares_aggregate, conjuncts(select.args.get("having"))))
        )

    def _meanings(self, key: exp.Expr, select: exp.Select) -> list[exp.Expr]:
        """All that a key of GROUP BY or ORDER BY could stand for."""
        outputs = select.expressions
        key = key.unnest()
        if isinstance(key, exp.Literal) and key.name.isdigit():
            starred = any(output.is_star for output in outputs)
            chosen = outputs if starred else outputs[int(key.name) - 1 : int(key.name)]
            return [output.unalias() for output in chosen]
        names = {column.name.lower() for column in key.find_all(exp.Column) if not column.table}
        named = [o.unalias() for o in outputs if o.output_name.lower() in names]
        if isinstance(key, exp.Column) and named:
            return named
        # An output with no alias still has a name, such as that of its function.
        unnamed = [output for output in outputs if not isinstance(output, exp.Alias)]
        is_call = isinstance(key, exp.Column) and not key.table
        return [key, *named, *(o for o in unnamed if is_call and _calls(o, frozenset(names)))]

    def _is_plain(self, node: exp.Expr) -> bool:
        star = node.this if isinstance(node, exp.Column) else node
        if isinstance(star, exp.Star):
            return has_only(star)
        return self._comparisons.value(node) is not None


def subquery_of(test: exp.Expr) -> exp.Expr | None:
    """The query in `x IN (query)` or `x = (query)`."""
    inner = test.expression if isinstance(test, COMPARISONS) else test.args.get("query")
    return inner.this if isinstance(inner, exp.Subquery) and has_only(inner, "this") else None


def _calls(node: exp.Expr, names: frozenset[str]) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() in names


def _aggregates(node: exp.Expr) -> bool:
    """With two arguments, SQLite's max and min are no aggregates."""
    found = any(_calls(n, _AGGREGATES) and len(n.expressions) == 1 for n in node.walk())
    return found and not node.find(*_NOT_OUTPUT)


def _compares_aggregate(test: exp.Expr) -> bool:
    """Any other part of HAVING may be moved to WHERE."""
    return (
        isinstance(test, COMPARISONS)
        and isinstance(test.expression, exp.Literal)
        and _calls(test.this, _AGGREGATES)
        and _aggregates(test.this)
    )
