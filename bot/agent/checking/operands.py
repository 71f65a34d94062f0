"""The numbers that a derived figure may have been worked out from."""

from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from bot.agent.checking import cues
from bot.agent.checking.claims import Claim
from bot.agent.checking.layout import REACH
from bot.agent.checking.tables import Column, Table

MOST_STATED = 6
MOST_SUBJECTS = 12
MOST_TABLES = 4
MOST_LISTED = 150
LIST_REACH = 5 * REACH  # How far from a list its total can stand.
SMALL_RESULT = 6  # With this many numbers or fewer, none of them has to be restated.


class Operand(NamedTuple):
    value: float
    column: Column | None = None  # These two say which cell it is, if it is one.
    row: int | None = None
    percent: bool = False


Pair = tuple[Operand, Operand]


class Operands:
    def __init__(self, claim: Claim) -> None:
        self._claim, self._page = claim, claim.page
        self.tables = claim.page.evidence.tables[-MOST_TABLES:]
        self.stated = self._stated_in(*claim.sentence)
        # What the sentence is about: its other figures, and the cells of the rows that it names.
        self.subjects = [*self.stated, *self._implied()][:MOST_SUBJECTS]

    def pairs(self, *, adds: bool, differs: bool) -> Iterator[Pair]:
        """Those that it makes sense to combine, given what the wording announces."""
        return (pair for pair in self._pairs(adds, differs) if _related(*pair))

    def sums(self) -> Iterator[Operand]:
        """The sentence's figures added up, those of a list nearby, and "the top 3"."""
        for group in (self.stated, self.subjects, self._listed()):
            for column in dict.fromkeys(each.column for each in group):
                if len(parts := [each for each in group if each.column is column]) > 1:
                    total = sum(each.value for each in parts)
                    yield Operand(total, column, percent=parts[0].percent)
        columns = [column for table in self.tables for column in table.measures]
        for size in self._top_sizes():
            for column in columns:
                if size <= len(column.numbers):
                    yield Operand(sum(list(column.numbers.values())[:size]), column)

    def _stated_in(self, start: int, end: int) -> list[Operand]:
        """The nearest supported figures in a stretch of the answer."""
        others = [other for other in self._page.within((start, end)) if other.value is not None]
        others.sort(key=self._claim.distance)
        return [_operand(other) for other in others[:MOST_STATED]]

    def _implied(self) -> list[Operand]:
        """The likeliest cells of the rows that the sentence names without giving their figures."""
        named = list(self._page.named(self._claim.sentence).items())[-MOST_TABLES:]
        given = [(each.column, each.row) for each in self.stated if each.column]
        cells = [
            cell
            for table, rows in named
            if len(rows) <= 3
            for cell in _cells(table, sorted(rows))
            if (cell.column, cell.row) not in given
        ]
        columns = {column for column, _ in given}
        alike = [cell for cell in cells if cell.column in columns]
        if alike or len(given) > 1:
            return alike
        words = self._claim.words
        return [cell for cell in cells if cell.column and cell.column.is_named_in(words)] or cells

    def _pairs(self, adds: bool, differs: bool) -> Iterator[Pair]:
        yield from permutations(self.subjects, 2)
        if self._has_both_operands():
            return
        around = self._around()
        for subject in self.subjects:
            for other in around:
                yield from ((subject, other), (other, subject))
            if not adds:
                yield from ((subject, other) for other in _in_adjacent_rows(subject))
        if not self.subjects:
            yield from permutations(around, 2)
        small = [table for table in self.tables if _is_small(table)]
        if self.stated or not self.subjects:
            cells = [cell for table in small for cell in _cells(table, range(table.size))]
            yield from permutations(cells[-SMALL_RESULT:], 2)
        if differs and not self.subjects:
            for table in self.tables:
                if table.size > 1 and table not in small:
                    yield from _trend(table)

    def _has_both_operands(self) -> bool:
        """If the sentence has not, the figure is compared with something outside it."""
        columns = [each.column for each in self.subjects]
        return sum(not each.percent for each in self.stated) > 1 or len(set(columns)) < len(columns)

    def _around(self) -> list[Operand]:
        """For an item, the figures that open the answer; else those next to the sentence."""
        if self._claim.is_item:
            opening = self._page.claims[:3]
            return [_operand(other) for other in opening if other.value and not other.is_item]
        start, end = self._claim.sentence
        return (self._stated_in(start - REACH // 2, start) or self._stated_in(end, end + 100))[:3]

    def _listed(self) -> list[Operand]:
        """The cells in the lists and tables nearby, unless the figure is about a named row."""
        claim = self._claim
        if claim.named:
            return []
        near = self._page.within((claim.figure.start - LIST_REACH, claim.figure.end + LIST_REACH))
        of_everything = cues.GRAND_TOTAL.search(claim.before)
        return [
            _operand(other)
            for other in near[:MOST_LISTED]
            if other.cell and other.value is not None and other.is_item
            if not (of_everything and other.cell.column.table.cut)
        ]

    def _top_sizes(self) -> set[int]:
        """The 3 of "the top 3" or "the top three"."""
        others = self._page.within(self._claim.sentence)[:8]
        sizes = {other.figure.whole for other in others if other.supported and other.ranked}
        sizes |= {n for word, n in cues.NUMBER_WORDS.items() if f"top {word}" in self._claim.words}
        return {size for size in sizes if size}


def _operand(claim: Claim) -> Operand:
    _, column, row = claim.cell or (None, None, None)
    return Operand(claim.value or 0, column, row, claim.figure.percent)


def _cells(table: Table, rows: Iterable[int]) -> list[Operand]:
    return [
        Operand(column.numbers[row], column, row)
        for row in rows
        for column in table.measures
        if row in column.numbers
    ]


def _related(a: Operand, b: Operand) -> bool:
    """Two cells of one result have to share a row or a column."""
    if not (a.column and b.column) or a.column.table is not b.column.table:
        return True
    return a.column is b.column or a.row == b.row


def _in_adjacent_rows(cell: Operand) -> Iterator[Operand]:
    if cell.column and cell.row is not None:
        for row in (cell.row - 1, cell.row + 1):
            if row in cell.column.numbers:
                yield cell._replace(value=cell.column.numbers[row], row=row)


def _is_small(table: Table) -> bool:
    return not table.cut and table.size * len(table.measures) <= SMALL_RESULT


def _trend(table: Table) -> Iterator[Pair]:
    """Its two ends and its latest step, whichever way it is sorted. A cut one has no last row."""
    last = table.size - 1
    steps = [(0, 1)] if table.cut else [(last, 0), (0, last), (last, last - 1), (0, 1)]
    for later, earlier in steps:
        yield from zip(_cells(table, [later]), _cells(table, [earlier]), strict=False)
