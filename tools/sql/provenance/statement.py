"""What can be read straight off a parsed statement: its names, limits and filters."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqlglot import exp

SQLITE_INTERVAL = re.compile(r"[-+]\d+ (?:day|month|year|hour|minute)s?")


class Statement:
    """Names are matched across the whole statement, not scope by scope: a wrong match only
    distrusts a cell that happens to equal one of its literals."""

    def __init__(self, tree: exp.Expr, dialect: str) -> None:
        self.tree = tree
        self._dialect = dialect
        self._nodes = list(tree.walk())
        self._ctes = {node.alias.lower() for node in self._nodes if isinstance(node, exp.CTE)}
        self._named: dict[str, list[exp.Expr]] = defaultdict(list)
        self._inner: list[exp.Expr] = []  # All that the CTEs and the subqueries in FROM select.
        self._unnamed: list[exp.Expr] = []  # Those of them that the database has to name.
        self.limits: list[int] = []
        self.inner_limits: set[int] = set()  # Counting such a subquery gives its limit back.
        self.reads_data = any(map(self._is_stored_table, self._nodes))
        for node in self._nodes:
            if isinstance(node, exp.Limit | exp.Fetch):
                self._note_limit(node)
            elif isinstance(node, exp.Alias):
                self._named[node.alias.lower()].append(node.this)
            in_from = node.arg_key == "this" and isinstance(node.parent, exp.From | exp.Join)
            if in_from or isinstance(node, exp.CTE):
                self._note_source(node)

    def definitions(self, name: str) -> list[exp.Expr]:
        """The expressions that a lower-case column name, or *, may stand for."""
        return self._inner if name == "*" else self._named.get(name) or self._unnamed

    def may_be_text(self, node: exp.Expr | None) -> bool:
        """SQLite reads "4180" as text when there is no such column."""
        return self._dialect == "sqlite" and isinstance(node, exp.Identifier) and node.quoted

    def filters(self) -> Iterator[str]:
        """The literals with digits that data is compared with, and the lengths of intervals."""
        for node in self._nodes:
            is_literal = isinstance(node, exp.Literal) or self.may_be_text(node)
            if not is_literal or not re.search(r"\d", node.name):
                continue
            if isinstance(node.parent, exp.Round | exp.Substring | exp.Nullif | exp.Alias):
                continue
            around = node.find_ancestor(exp.Predicate, exp.Select, exp.Interval)
            tests_data = isinstance(around, exp.Predicate) and around.find(exp.Column, exp.Star)
            if tests_data or isinstance(around, exp.Interval):
                yield f"-{node.name}" if isinstance(node.parent, exp.Neg) else node.name
            elif SQLITE_INTERVAL.fullmatch(node.name):
                yield node.name

    def numbers_in_names(self, columns: Sequence[str]) -> Iterator[str]:
        """The 30 of `orders_30d`, if the database and not the statement gave that name."""
        read = (node.name for node in self._nodes if isinstance(node, exp.Column | exp.Table))
        for name in {*read, *columns}:
            if name.lower() not in self._named and re.fullmatch(r"[^\W\d]\w{3,}", name):
                yield from re.findall(r"(?<=_)\d+", name)

    def _is_stored_table(self, node: exp.Expr) -> bool:
        if not (isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)):
            return False
        name = node.name.lower()
        if node.db or name not in self._ctes:
            return True
        # Inside a CTE, its own name means the stored table, unless the CTE is recursive.
        cte = node.find_ancestor(exp.CTE)
        if cte is None or cte.alias.lower() != name:
            return False
        return not isinstance(cte.this, exp.SetOperation)

    def _note_limit(self, node: exp.Expr) -> None:
        count = node.args.get("count") or node.expression
        if count and count.is_int:
            size = int(count.to_py())
            self.limits.append(size)
            if node.parent is not self.tree and size > 1:
                self.inner_limits.add(size)

    def _note_source(self, source: exp.Expr) -> None:
        """Note what each column of a CTE, or of something in FROM, stands for."""
        select_lists = list(arms(source))
        renamed = source.alias_column_names
        if not select_lists:
            for name in renamed:  # `FROM cte AS t(a, b)`
                self._named[name.lower()].append(exp.Star())
            return
        first = select_lists[0]
        names = renamed or [each.output_name for each in first]
        for arm in select_lists:
            aligned = lines_up(arm, names)
            for place, each in enumerate(arm):
                self._inner.append(each)
                for name in [names[place]] if aligned else names:
                    if not isinstance(each, exp.Column) or each.name != name:
                        self._named[name.lower()].append(each)
                heading = first[min(place, len(first) - 1)]  # A union's first arm names it.
                if not (renamed or each.is_star or isinstance(heading, exp.Alias | exp.Column)):
                    self._unnamed.append(each)


def lines_up(arm: Sequence[exp.Expr], names: Sequence[str]) -> bool:
    """Whether a select list has one expression for each of these columns."""
    return len(arm) == len(names) and not any(each.is_star for each in arm)


def arms(query: exp.Expr) -> Iterator[list[exp.Expr]]:
    """The select list of each arm of a union, or each row of VALUES."""
    if isinstance(query, exp.SetOperation):
        yield from arms(query.this)
        yield from arms(query.expression)
    elif isinstance(query, exp.Subquery | exp.CTE | exp.Lateral):
        yield from arms(query.this)
    elif isinstance(query, exp.Values):
        yield from (row.expressions or [row] for row in query.expressions)
    elif isinstance(query, exp.Select | exp.Unnest):
        yield query.expressions
    elif isinstance(query, exp.Table) and isinstance(query.this, exp.Func):
        yield [query.this]
    elif isinstance(query, exp.Func):
        yield [query]
