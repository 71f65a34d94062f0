"""Follows a statement's literals to its output.

Each expression is worked out on two imaginary databases. If it comes out the same on both, the
data has no say in it: that is how `count(*) * 0 + 4180` is found out.
"""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from sqlglot import exp

from tools.sql.provenance.statement import Statement, arms, lines_up


@dataclass(frozen=True)
class Mixed:
    """A constant that is added to data, or that data is multiplied or divided by."""

    number: float
    added: bool
    divisor: bool = False


# One thing that an expression can yield: its value on each of the two databases, typed text, a
# constant that is mixed into it, or None for a constant that cannot be worked out here.
Outcome = tuple[float, float] | str | Mixed | None

Operation = Callable[[float, float], float]

ARITHMETIC: dict[type, Operation] = {
    exp.Add: operator.add,
    exp.Sub: operator.sub,
    exp.Mul: operator.mul,
    exp.Div: operator.truediv,
    exp.IntDiv: operator.truediv,  # Rounded down, data over a large divisor would look constant.
    exp.Mod: operator.mod,
    exp.Pow: math.pow,
}
CHOICES = (  # Each yields one of its arguments.
    *(exp.Max, exp.Min, exp.Coalesce, exp.Greatest, exp.Least, exp.Window, exp.Filter),
    *(exp.Order, exp.Distinct, exp.Array, exp.Tuple, exp.Unnest),
)
CLOCKS = (exp.CurrentTime, exp.CurrentTimestamp, exp.Localtime, exp.Localtimestamp)
MOST_OUTCOMES = 10_000
# Constants up to these sizes are part of how the data is measured, and not values made up.
LARGEST_FLAG = 1  # CASE WHEN paid THEN 1 ELSE 0 END
LARGEST_WEIGHT = 100  # avg(CASE WHEN paid THEN 100.0 ELSE 0 END)
LARGEST_SETTING = 12  # round(total, 2)


def typed_values(outcomes: set[Outcome]) -> frozenset[float | str] | None:
    """The constants among a column's outcomes, or None if none of its values can be trusted."""
    outcomes = outcomes - _mixed(outcomes)
    numbers = _constant_numbers(outcomes)
    if None in outcomes or (outcomes and len(numbers) == len(outcomes)):
        return None
    texts = [outcome for outcome in outcomes if isinstance(outcome, str)]
    return frozenset(filter(None, [*numbers, *texts]))  # `coalesce(x, 0)` invents nothing.


class Tracer:
    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._resolved: dict[str, set[Outcome]] = {}

    def outputs(self, columns: Sequence[str]) -> Iterator[set[Outcome]]:
        """Everything that each column of the result can hold."""
        select_lists = list(arms(self._statement.tree))
        for place, name in enumerate(columns):
            outcomes: set[Outcome] = set() if select_lists else self._column(name)
            for arm in select_lists:
                if lines_up(arm, columns):
                    outcomes |= self._of(arm[place])
                elif arm is select_lists[0]:  # Beside a star, columns are found by their names.
                    nameless = (e for e in arm if not e.is_star and not isinstance(e, exp.Alias))
                    outcomes |= self._column(name) | (self._any(nameless) - {None})
                else:
                    outcomes |= self._any(arm)
            yield outcomes

    def _of(self, node: exp.Expr) -> set[Outcome]:
        """Everything that an expression can yield."""
        if isinstance(node, exp.Literal):
            return {_literal(node.name)}
        if isinstance(node, exp.Null | exp.DataType | exp.Var | exp.Identifier | exp.Boolean):
            return set()
        if isinstance(node, exp.Column | exp.Star):
            as_text = {node.name} if self._statement.may_be_text(node.this) else set()
            return _renewed(node, self._column(node.name)) | as_text
        if isinstance(node, exp.Query | exp.Values):
            return _renewed(node, self._any(each for arm in arms(node) for each in arm))
        if isinstance(node, exp.Count):
            return {_from_data(node), *((size, size) for size in self._statement.inner_limits)}
        if isinstance(node, (exp.Ntile, exp.Predicate, exp.Connector, *CLOCKS)):
            return {_from_data(node)}
        if isinstance(node, exp.Alias | exp.Paren | exp.Cast | exp.Ordered):
            return self._of(node.this)
        if isinstance(node, exp.WithinGroup):
            return _renewed(node, self._any([node.this.this, *node.expression.expressions]))
        if isinstance(node, CHOICES):
            others = [] if isinstance(node, exp.Order) else node.expressions
            return _renewed(node, self._any([node.this, *others]))
        if isinstance(node, exp.Case | exp.If):
            return self._branches(node)
        if isinstance(node, exp.Sum | exp.Avg):
            return self._aggregate(node)
        if isinstance(node, exp.Neg):
            return _combined(operator.sub, {(0, 0)}, self._of(node.this))
        if type(node) in ARITHMETIC:
            return self._arithmetic(node)
        return self._call(node)

    def _any(self, nodes: Iterable[exp.Expr | None]) -> set[Outcome]:
        return {outcome for node in nodes if node for outcome in self._of(node)}

    def _column(self, name: str) -> set[Outcome]:
        name = name.lower()
        if name not in self._resolved:
            stored = {_from_data(name)}
            self._resolved[name] = stored  # What a circular name resolves to.
            self._resolved[name] = stored | self._any(self._statement.definitions(name))
        return self._resolved[name]

    def _branches(self, node: exp.Case | exp.If) -> set[Outcome]:
        thens = [branch.args.get("true") for branch in node.args.get("ifs") or [node]]
        outcomes = self._any([*thens, node.args.get("default"), node.args.get("false")])
        return _measured(node, outcomes, LARGEST_FLAG)

    def _aggregate(self, node: exp.Sum | exp.Avg) -> set[Outcome]:
        outcomes = self._of(node.this)
        is_count = outcomes == {(1, 1)}  # sum(1)
        if len(outcomes) == 1 and all(map(_constant, outcomes)) and not is_count:
            return {None}
        return _measured(node, outcomes, LARGEST_WEIGHT)

    def _arithmetic(self, node: exp.Expr) -> set[Outcome]:
        left, right = self._of(node.this), self._of(node.expression)
        mixed = _mixed(left | right)
        left, right = left - mixed, right - mixed
        outcomes = _combined(ARITHMETIC[type(node)], left, right) | mixed
        if not all(map(_constant, outcomes)) and not _is_calendar_or_shape(node):
            added = isinstance(node, exp.Add | exp.Sub)
            divided = isinstance(node, exp.Div | exp.IntDiv)
            outcomes |= {Mixed(abs(n), added) for n in _constant_numbers(left) if n}
            outcomes |= {Mixed(abs(n), added, divided) for n in _constant_numbers(right) if n}
            # `100 - x` is the rest of a percentage.
            if isinstance(node, exp.Sub) and left == {(100, 100)}:
                outcomes -= {Mixed(100, added)} - mixed
            if None in left | right and not node.find(exp.Interval):
                outcomes.add(None)
        if isinstance(node, exp.Div | exp.IntDiv):  # On some engines / drops the remainder too.
            outcomes |= {(number // 1, number // 1) for number in _constant_numbers(outcomes)}
        return outcomes

    def _call(self, node: exp.Expr) -> set[Outcome]:
        """Any other function: it may pass a constant on, unless that is a small setting."""
        passed = self._any(node.iter_expressions())
        if not passed and not isinstance(node, exp.Func):
            return {None}  # A literal of another kind, such as 0x1054.
        if not passed or "now" in passed:
            return {_from_data(node)}
        if all(map(_constant, passed)):
            return {None}
        texts = [each for each in passed if isinstance(each, str) and re.search(r"\d[.,]?\d", each)]
        large = [number for number in _constant_numbers(passed) if abs(number) > LARGEST_SETTING]
        numbers = [*large, *map(abs, large)]
        if isinstance(node, exp.Round):
            numbers += [round(number, places) for number in large for places in range(4)]
        return {_from_data(node), *texts, *_mixed(passed), *((n, n) for n in numbers)}


def _is_calendar_or_shape(node: exp.Expr) -> bool:
    """`current_date - 30`, `(month + 2) / 3` and `x % 7` put no amount into the data."""
    if isinstance(node, exp.Mod | exp.Pow) or isinstance(node.this, (exp.CurrentDate, *CLOCKS)):
        return True
    around = node.parent.parent if isinstance(node.parent, exp.Paren) else None
    is_small = node.expression.is_int and abs(node.expression.to_py()) <= LARGEST_SETTING
    return is_small and isinstance(around, exp.Div | exp.IntDiv | exp.Mod)


def _mixed(outcomes: set[Outcome]) -> set[Outcome]:
    return {outcome for outcome in outcomes if isinstance(outcome, Mixed)}


def _literal(text: str) -> Outcome:
    try:
        number = float(text)
    except ValueError:
        return text
    return (number, number) if math.isfinite(number) else None


def _from_data(key: object) -> Outcome:
    """An arbitrary pair that is the same for the same expression, so that `x - x` cancels."""
    seed = hash((key,))
    return 2 + seed % 2**30 / 2**20, 2_000 + (seed >> 30) % 2**30 / 2**20


def _constant(outcome: Outcome) -> bool:
    return not isinstance(outcome, tuple) or math.isclose(*outcome, rel_tol=1e-9)


def _constant_numbers(outcomes: set[Outcome]) -> list[float]:
    return [each[0] for each in outcomes if isinstance(each, tuple) and _constant(each)]


def _renewed(node: exp.Expr, outcomes: set[Outcome]) -> set[Outcome]:
    """Constants pass through `max`, but `max(x)` is other data than `x` or `min(x)`."""
    return {outcome if _constant(outcome) else _from_data(node) for outcome in outcomes}


def _measured(node: exp.Expr, outcomes: set[Outcome], largest: int) -> set[Outcome]:
    """Small constants that are chosen by the data, or added up over it, measure the data."""
    small = {o for o in outcomes if isinstance(o, tuple) and max(map(abs, o)) <= largest}
    return {_from_data(node), *filter(_constant, outcomes - small)}


def _combined(operation: Operation, left: set[Outcome], right: set[Outcome]) -> set[Outcome]:
    if len(left) * len(right) > MOST_OUTCOMES:
        return {None}
    return {_applied(operation, a, b) for a, b in product(left, right)}


def _applied(operation: Operation, a: Outcome, b: Outcome) -> Outcome:
    if isinstance(a, tuple) and isinstance(b, tuple):
        try:
            return operation(a[0], b[0]), operation(a[1], b[1])
        except (ArithmeticError, ValueError):
            return _from_data((operation, a, b))
    return None if _constant(a) and _constant(b) else _from_data((operation, a, b))
