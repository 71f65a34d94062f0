"""An answer's figures, each in its setting: its sentence, its clause and the rows named there."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from bot.agent.checking import cues, rounding
from bot.agent.checking.evidence import Evidence
from bot.agent.checking.layout import Layout, Span
from bot.agent.checking.mentions import Mentions
from bot.agent.checking.numerals import Numeral
from bot.agent.checking.tables import WORD, Cell, Column, Table

MOST_CELLS = 60  # That are tried for one figure.


class Page:
    """An answer, with a claim for each of its figures."""

    def __init__(self, text: str, evidence: Evidence, figures: list[Numeral]) -> None:
        self.text, self.evidence = text, evidence
        self.layout = Layout(text, figures)
        self.claims = [Claim(figure, self) for figure in figures]
        self.keys = [column for column in evidence.columns if column.key][:8]
        self._starts = [figure.start for figure in figures]
        self._named: dict[Span, dict[Table, set[int]]] = {}

    def within(self, span: Span) -> list["Claim"]:
        return self.claims[bisect_left(self._starts, span[0]) : bisect_left(self._starts, span[1])]

    def states(self, table: Table) -> bool:
        """Whether the answer gives any figure of a result's first row."""
        values = [column.numbers[0] for column in table.measures if 0 in column.numbers]
        return any(c.fits(v) or c.fits(v * 100) for c in self.claims[:20] for v in values)

    def named(self, span: Span) -> dict[Table, set[int]]:
        """The rows that a stretch of text names: "Spain in March" is those that are both."""
        if span not in self._named:
            by_facet = self._mentions.rows(span)
            for cell in self._ids(span):
                by_facet.setdefault((cell.column, ""), set()).add(cell.row)
            by_table = defaultdict(list)
            for (column, _), rows in by_facet.items():
                by_table[column.table].append(rows)
            self._named[span] = {
                table: set.intersection(*sets) or set.union(*sets)
                for table, sets in by_table.items()
            }
        return self._named[span]

    def _ids(self, span: Span) -> list[Cell]:
        """The key cells that a stretch of text names by number: "order 25"."""
        return [
            cell
            for claim in self.within(span)[:12]
            if self.keys and (whole := claim.figure.whole)
            for cell in self.evidence.between(whole, whole)[:MOST_CELLS]
            if cell.column.key and claim.is_id_in(cell.column)
        ]

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self.text, self.evidence.columns)


@dataclass(eq=False)
class Claim:
    """A figure in its setting. `supported`, `value` and `cell` are filled in by the check."""

    figure: Numeral
    page: Page
    supported: bool = False
    value: float | None = None  # Its exact value, if it is supported and can be computed with.
    cell: Cell | None = None

    @cached_property
    def before(self) -> str:
        return self.page.text[max(0, self.figure.start - 32) : self.figure.start].lower()

    @cached_property
    def after(self) -> str:
        return self.page.text[self.figure.end : self.figure.end + 40].lower()

    @cached_property
    def is_item(self) -> bool:
        return self.page.layout.is_item(self.figure.start)

    @cached_property
    def sentence(self) -> Span:
        return self.page.layout.sentence(self.figure.start)

    @cached_property
    def clause(self) -> Span:
        return self.page.layout.clause(self.figure.start)

    @cached_property
    def named(self) -> dict[Table, set[int]]:
        return self.page.named(self.clause)

    @cached_property
    def beside(self) -> list["Claim"]:
        """The other quantities of its clause."""
        start, end = self.clause
        earlier = self.page.within((start, self.figure.start))[-6:]
        later = self.page.within((self.figure.start + 1, end))[:6]
        return [other for other in (*earlier, *later) if not other.is_id]

    def distance(self, other: "Claim") -> int:
        return abs(other.figure.start - self.figure.start)

    @cached_property
    def heading(self) -> str:
        return self.page.layout.heading(self.figure.start).lower()

    @cached_property
    def under(self) -> list[Column]:
        """The result columns that have the same name as its column in a Markdown table."""
        words = WORD.findall(self.heading)
        return [c for c in self.page.evidence.columns if c.words == words] if words else []

    @cached_property
    def words(self) -> str:
        """The wording that says how the figure came about."""
        start, end = max(self.clause[0], self.figure.start - 60), self.figure.end + 40
        return f"{self.heading} {self.page.text[start : min(end, self.clause[1])].lower()}"

    @cached_property
    def percent(self) -> bool:
        return self.figure.percent or "%" in self.heading

    @cached_property
    def duration(self) -> bool:
        return bool(cues.DURATION.match(self.after))

    @cached_property
    def announces_sum(self) -> bool:
        return bool(cues.SUM.search(self.words))

    @cached_property
    def about_all(self) -> bool:
        """Alone in a sentence like "The total is 5.", which no one row answers."""
        start, end = self.sentence
        before = self.page.text[start : self.figure.start]
        after = self.page.text[self.figure.end : end]
        if len(self.page.within(self.sentence)) > 1 or len(after.split()) > 2:
            return False
        return bool(cues.ROWS_AFTER.match(self.after) or cues.ABOUT_ALL.match(before.lower()))

    @cached_property
    def compares(self) -> bool:
        """Worked out from its sentence's other figures: "A has 5 and B has 3, so 2 more"."""
        if len(self.page.within(self.sentence)) < 3:
            return False
        if cues.MORE_AFTER.match(self.after) and not self.heading:
            return True
        return not (self.beside or self.named) and bool(cues.CONCLUDES.search(self.words))

    @cached_property
    def is_id(self) -> bool:
        return any(self.is_id_in(column) for column in self.page.keys)

    def is_id_in(self, column: Column) -> bool:
        """Whether it is written as a value of this key column: "order 25", "#25"."""
        names = " ".join([column.name, *column.table.result.views]).lower()
        noun = re.search(r"(\w+)[ :*]{1,4}$", self.before)
        word = noun[1] if noun else "".join(WORD.findall(self.heading))
        named = word.endswith("id") or (len(word) > 3 and word in names)
        return named or self.before.endswith("#")

    @cached_property
    def ranked(self) -> bool:
        """Whether it counts the rows shown: "the first 25", "the 5 largest"."""
        return bool(self.figure.whole) and bool(
            cues.RANK_BEFORE.search(self.before)
            or (cues.RANK_AFTER.match(self.after) and not cues.TOTAL_CLAIM.search(self.before))
        )

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        """The sizes that could rightly have been written this way."""
        return list(rounding.ranges(self.figure, self.before, self.after))

    def fits_any(self, sizes: list[float]) -> bool:
        """`sizes` is sorted, and has no signs."""
        return any(bisect_left(sizes, low) < bisect_right(sizes, high) for low, high in self.ranges)

    def fits(self, value: float) -> bool:
        """Unsigned, "fell 5%" fits -5. A sign that is written has to be right."""
        if value * self.figure.sign < 0:
            return False
        return any(low <= abs(value) <= high for low, high in self.ranges)
