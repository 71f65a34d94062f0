"""Ties a typed number to the one cell that it can mean, if there is no doubt."""

import math
import re
from decimal import Decimal

from bot.agent.checking.columns import Column
from bot.agent.checking.naming import Naming
from bot.agent.checking.numerals import Numeral
from bot.agent.checking.prose import FIGURE, Prose, Span
from bot.agent.checking.words import ABOUT, SMALL_WORDS, any_of
from bot.agent.references.tables import BadReference, Cell, Table

_PHRASE_END = re.compile(
    rf"[,.(|)\d{FIGURE}]|{any_of('and but while to from across on for by vs against which')}"
)
_OF_THE_WHOLE = re.compile(any_of("of total overall all against vs versus average compared"))


class Binder:
    def __init__(self, prose: Prose, naming: Naming, tables: list[Table]) -> None:
        self._prose, self._naming = prose, naming
        self._columns = [Column(table, at) for table in reversed(tables) for at in table.columns]
        self._bound: list[tuple[Numeral, Cell]] = []

    def bind(self, numeral: Numeral) -> Cell:
        """The cell that it means. Raises `BadReference`, with the reason, if there is none."""
        noun = self._noun(numeral)
        factors = {each: factor for each in self._columns if (factor := each.factor(numeral, noun))}
        reason = "it is not a cell of any result"
        for column, factor in factors.items():
            cells = [Cell(column.table, row, column.index) for row in column.table.rows]
            equal = [cell for cell in cells if self._equals(numeral, cell, factor)]
            if not equal:
                continue
            cell = self._in_named_row(numeral, equal)
            if not (cell or equal[0]).is_data:
                reason = "it comes from a constant in your SQL, which is not data"
            elif not cell or self._belongs_elsewhere(numeral, cell):
                reason = f"it is {equal[0].origin}, but its sentence does not give it to that row"
            elif rival := self._better_column(numeral, cell, column, list(factors)):
                reason = f"it is {cell.origin}, but its words point to {rival.heading}"
            else:
                self._bound.append((numeral, cell))
                return cell
        raise BadReference(reason)

    def is_rank(self, numeral: Numeral) -> bool:
        """As in "Rock is #1", where Rock's row is the first."""
        for table in {column.table for column in self._columns}:
            named = self._naming.rows(numeral, table)
            rows = named.rows if named else {0} if len(table.rows) == 1 else set()
            if numeral.ordinal and any(row + 1 in numeral.readings for row in rows):
                return True
        return False

    def _noun(self, numeral: Numeral) -> str:
        """The word after it, or the unit in its column's heading."""
        heading = self._prose.heading(numeral)
        above = re.findall(r"\((\w+)\)", self._prose.of(heading)) if heading else []
        return "".join(above[:1] or re.findall(r"^[- ]*([a-z]+)", self._prose.after(numeral)))

    def _equals(self, numeral: Numeral, cell: Cell, factor: Decimal) -> bool:
        """To the last digit written. After "about", zeros at the end are not digits."""
        if cell.number is None or cell.number * numeral.sign < 0:
            return False
        readings = numeral.readings
        if ABOUT.search(self._prose.before(numeral)):
            readings = tuple(each.normalize() if each % 10 == 0 else each for each in readings)
        size = abs(cell.number * factor)
        steps = (Decimal(1).scaleb(int(each.as_tuple().exponent)) for each in readings)
        return any(
            abs(size - each) <= min(step / 2, size / 4)
            for each, step in zip(readings, steps, strict=True)
        )

    def _in_named_row(self, numeral: Numeral, equal: list[Cell]) -> Cell | None:
        table, rows = equal[0].table, {cell.row for cell in equal}
        named = self._naming.rows(numeral, table)
        if len(rows) == len(table.rows):
            return next((c for c in equal if named and c.row in named.rows), equal[0])
        # Rows with the very same labels cannot be told apart by any name.
        names = {table.row_name(row) for row in rows}
        if not named or not all(group & rows for group in named.groups):
            return None
        if any(table.row_name(row) not in names for row in named.rows):
            return None
        return next(cell for cell in equal if cell.row in named.groups[0])

    def _belongs_elsewhere(self, numeral: Numeral, cell: Cell) -> bool:
        """A grand total under a country's name, or one filtered total under the other's name."""
        if len(cell.table.rows) > 1:
            sentence = self._prose.sentence(numeral)
            return any(other == cell and sentence.holds(at) for at, other in self._bound)
        own = self._naming.rows(numeral, cell.table, carry=False)
        near = self._prose.before(numeral)[-16:] + self._prose.after(numeral)[:16]
        if not own and _OF_THE_WHOLE.search(near):
            return False
        own_distance = own.distance if own and own.rows else math.inf
        for other in self._columns:
            if other.table is not cell.table and other.heading == cell.heading:
                named = self._naming.rows(numeral, other.table, carry=False)
                if named and named.rows and named.distance < own_distance:
                    return True
        return False

    def _better_column(
        self, numeral: Numeral, cell: Cell, column: Column, fitting: list[Column]
    ) -> Column | None:
        rivals = [column]
        for other in fitting:
            if other.table is cell.table or len(other.table.rows) == len(cell.table.rows) == 1:
                rivals.append(other)
        for words, is_noun in self._cues(numeral):
            scores = [rival.score(words, is_noun) for rival in rivals]
            if max(scores):
                return None if scores[0] == max(scores) else rivals[scores.index(max(scores))]
        # With no word of its own, it goes on with the column of the figure before: "and U2 (135)".
        for typed, last in reversed(self._bound):
            is_alike = (typed.money, typed.percent) == (numeral.money, numeral.percent)
            if is_alike and last.table is cell.table:
                is_other = last.row != cell.row and last.column != cell.column
                return Column(last.table, last.column) if is_other else None
        return None

    def _cues(self, numeral: Numeral) -> list[tuple[list[str], bool]]:
        """The words that may name its column, the surest first, and whether they are its noun."""
        prose = self._prose
        if heading := prose.heading(numeral):
            row = prose.line(numeral.start)
            first_cell = prose.of(Span(row.start, numeral.start)).strip("| ").partition("|")[0]
            return [(_words(prose.of(heading)), False), (_words(first_cell), False)]
        after = _words(_PHRASE_END.split(prose.after(numeral))[0])
        # The words that follow the figure before are that figure's.
        pieces = re.split(
            rf"(?<![a-z\d])(?!(?:19|20)\d\d\b)[\d{FIGURE}][\d.,]*", prose.before(numeral)
        )
        before = pieces[-1] if len(pieces) == 1 else "".join(_PHRASE_END.split(pieces[-1], 1)[1:])
        phrase = _words(_PHRASE_END.split(before.rstrip("( $€£"))[-1])
        if numeral.money or numeral.percent:
            return [(after[:3] + phrase, False), (_words(before), False)]
        if re.search(r"\b(?:of|all)(?: +\w+)? +$", prose.before(numeral)):
            return [(after[:1], True)]  # The whole, in "977 of 3,503 tracks have no composer".
        is_noun = bool(after) and after[0] not in SMALL_WORDS
        return [(after, is_noun), (phrase[-2:], False), (_words(before), False)]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)
