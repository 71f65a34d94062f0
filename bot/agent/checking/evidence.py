"""What a thread's results, filters and questions can vouch for, indexed for look-up."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from itertools import accumulate, combinations, product

from bot.agent.checking.cues import NUMBER_WORDS
from bot.agent.checking.dates import ISO_DATE, Day, split_dates
from bot.agent.checking.numerals import Numeral, numerals
from bot.agent.checking.tables import DIGIT, WORD, Cell, Column, Table
from tools.results import Result

# A column's name can give its unit, and then the answer may use a larger one.
UNITS = (
    (re.compile(r"(?<![a-z])cents\b", re.I), (100,)),
    (re.compile(r"millis|_ms\b", re.I), (1e3, 6e4, 3.6e6)),
    (re.compile(r"(?<![a-z])sec(?:ond)?s\b", re.I), (60, 3600, 86_400)),
    (re.compile(r"minutes\b|_mins\b", re.I), (60,)),
    (re.compile(r"bytes\b", re.I), (1e3, 1e6, 1e9, 2**10, 2**20, 2**30)),
)
MOST_PROSE = 50_000  # Characters: two results of the largest size.


class Evidence:
    """Each index is built when a figure first needs it."""

    def __init__(self, results: Sequence[Result], given: Sequence[str]) -> None:
        self.tables = [Table(result) for result in results]
        self.columns = [column for table in self.tables for column in table.columns]
        self.given = given
        self.reads_clock = any(table.source.reads_clock for table in self.tables)
        cells = []
        for column in self.columns:
            sizes = next((sizes for name, sizes in UNITS if name.search(column.name)), ())
            for size in (1, *sizes):
                cells += [Cell(v / size, column, row) for row, v in column.numbers.items()]
        self._cells = sorted(cells, key=lambda cell: abs(cell.value))
        self._sizes = [abs(cell.value) for cell in self._cells]

    def between(self, low: float, high: float) -> list[Cell]:
        """The cells of such a size, whatever their sign."""
        return self._cells[bisect_left(self._sizes, low) : bisect_right(self._sizes, high)]

    @cached_property
    def _stated(self) -> list[tuple[list[Day], list[Numeral]]]:
        """The dates and numbers in each given text, then in the queries' filters."""
        filters = " ; ".join(text for table in self.tables for text in table.source.filters)
        found = []
        for text in (*self.given, filters):
            dates, rest = split_dates(text) if DIGIT.search(text) else ([], "")
            rest = re.sub(r"T?\d\d?:\d\d[\d:.+]*", lambda time: " " * len(time[0]), rest)
            days = [day for each in dates for day in each.days]
            found.append((days, [n for n in numerals(rest) if n.readings]))
        return found

    @cached_property
    def known(self) -> set[float]:
        """Numbers from the questions, definitions and filters. 20% is there as 0.2 too."""
        values = set()
        for numeral in (numeral for _, found in self._stated for numeral in found):
            for value, _, _ in numeral.readings:
                values |= {value, numeral.signed(value), numeral.fraction(value)}
        said = set(WORD.findall(" ".join(self.given).lower()))
        values |= {number for word, number in NUMBER_WORDS.items() if word in said}
        return {round(value, 9) for value in values}

    @cached_property
    def asked(self) -> set[tuple[float, str]]:
        """The numbers in the given texts, each with the word before it and the word after it."""
        return {
            (reading.value, word)
            for text, (_, found) in zip(self.given, self._stated, strict=False)
            for numeral in found
            for reading in numeral.readings
            for word in neighbours(text, numeral)
        }

    @cached_property
    def sums_asked(self) -> list[tuple[str, list[Numeral]]]:
        """The given texts that have few enough numbers to be a piece of arithmetic."""
        pairs = zip(self.given, self._stated, strict=False)
        return [(text.lower(), found) for text, (_, found) in pairs if 2 <= len(found) <= 4]

    @cached_property
    def bounds(self) -> set[date]:
        """Today, and the dates in questions and filters."""
        found = set()
        for year, month, day in (day for days, _ in self._stated for day in days):
            with suppress(ValueError):
                found.add(date(year or 0, month, day or 1))
        return found

    @cached_property
    def spans(self) -> set[int]:
        """Lengths of the periods that were filtered on, in days, weeks, months or years."""
        found: set[int] = set()
        for early, late in combinations(sorted(self.bounds)[-12:], 2):
            days = (late - early).days
            found |= {days, days + 1}
            for unit in (7, 30.4, 365):
                if abs(days / unit - round(days / unit)) < 0.2:
                    found.add(round(days / unit))
        return found

    @cached_property
    def days(self) -> set[Day]:
        """Every known date, also without its year and without its day."""
        found = {day for days, _ in self._stated for day in days}
        years = self.known | {year for year, _, _ in found}
        for bound in self.bounds:  # `< '2024-04-01'` is rightly reported as "to 31 March".
            if date.min.year < bound.year < date.max.year:
                near = (bound - timedelta(days=1), bound + timedelta(days=1))
                found |= {(day.year, day.month, day.day) for day in near}
        for column in (column for column in self.columns if column.trusted):
            for text in set(column.texts.values()):
                if iso := ISO_DATE.match(text):
                    day = int(iso[1]), int(iso[2]), int(iso[3]) if iso[3] else None
                    # A typed date counts only as the name of a period in a year asked about.
                    if text not in column.typed_text or (day[0] in years and day[2] in (1, None)):
                        found.add(day)
        for column, text in self._prose:
            dates = [] if text in column.typed_text else split_dates(text)[0]
            found |= {day for each in dates for day in each.days}
        return found | {(None, m, d) for _, m, d in found} | {(y, m, None) for y, m, _ in found}

    @cached_property
    def years(self) -> set[int]:
        return {year for year, _, _ in self.days if year}

    @cached_property
    def quoted(self) -> set[tuple[float, str]]:
        """Numbers inside text cells, each with the word before it, the word after it, and ""."""
        found: set[tuple[float, str]] = set()
        for column, text in self._prose:
            for numeral in numerals(text):
                for value, _, _ in numeral.readings:
                    # A bucket's label, '100-199', is typed, but it restates the filters.
                    if not column.is_typed(value) or {value, value + 1, value - 1} & self.known:
                        signed = {value, numeral.signed(value)}
                        found.update(product(signed, ("", *neighbours(text, numeral))))
        return found

    @cached_property
    def _prose(self) -> list[tuple[Column, str]]:
        """The text cells that have digits in them, newest result first, up to a bound."""
        found = [
            (column, text)
            for column in reversed(self.columns)
            for text in dict.fromkeys(column.texts.values())
            if column.trusted and DIGIT.search(text) and not ISO_DATE.match(text)
        ]
        return found[: bisect_right(list(accumulate(len(text) for _, text in found)), MOST_PROSE)]


def neighbours(text: str, numeral: Numeral) -> Iterator[str]:
    """The words on either side, marked with their side: "windows <" and "> users"."""
    before = WORD.findall(text[max(0, numeral.start - 24) : numeral.start])
    after = WORD.findall(text[numeral.end : numeral.end + 24])
    yield from (f"{word.lower()} <" for word in before[-1:])
    yield from (f"> {word.lower()}" for word in after[:1])
