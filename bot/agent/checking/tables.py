"""A result's cells, less those that the statement typed itself."""

import math
import re
from functools import cached_property
from typing import Any, NamedTuple

from bot.agent.checking.numerals import numerals
from tools.results import Result
from tools.sql.provenance import provenance

WORD = re.compile(r"[^\W_]+")
DIGIT = re.compile(r"\d")
KEY = re.compile(r"(?i:(?:.*[\W_])?(?:uu|gu)?id|.*_key|rn|row_?num\w*|rank)|.*[a-z\d]I[Dd]")
# Some schemas join it on, as in "customerid". One that writes "sales_madrid" does not.
JOINED_KEY = re.compile(r"(?!.*(?:paid|valid|void|liquid|hybrid|android)$|bid$)[^\W_]*id", re.I)
COUNT = re.compile(r"count\b|^n$|^num_|^number_of", re.I)


class Column:
    """The values of one result column that came from the data."""

    def __init__(self, table: "Table", place: int) -> None:
        self.table = table
        self.name = table.result.columns[place]
        self.words = WORD.findall(self.name.lower())
        self.key = bool(KEY.fullmatch(self.name) or JOINED_KEY.fullmatch(self.name))
        self.counts = bool(COUNT.match(self.name))
        words = WORD.findall(re.sub("(?<=[a-z])(?=[A-Z])", " ", self.name).lower())
        self._stems = [word[:-1] for word in words if len(word) > 3]

        typed = table.source.typed[place]
        self.trusted = typed is not None
        self.typed_text = {value for value in typed or () if isinstance(value, str)}
        self._typed = {abs(value) for value in typed or () if not isinstance(value, str)}
        for text in filter(DIGIT.search, self.typed_text):
            self._typed |= {r.value for numeral in numerals(text) for r in numeral.readings}

        self.numbers: dict[int, float] = {}  # By row, as are the texts.
        self.texts: dict[int, str] = {}
        for row, cells in enumerate(table.result.rows):
            value = _number(cells[place])
            if value is None and cells[place] is not None:
                self.texts[row] = str(cells[place])
            elif value is not None and self.trusted and not self.is_typed(value):
                self.numbers[row] = value

        self.years = all(1900 <= v <= 2100 and v % 1 == 0 for v in self.numbers.values())
        # A measure can be computed with. Ids cannot, nor the years that label the rows.
        self.measure = bool(self.numbers) and not self.key and not (self.years and place == 0)
        adds_up = self.measure and not table.cut and len(self.numbers) > 1
        self.total = sum(self.numbers.values()) if adds_up else None

    def is_named_in(self, text: str) -> bool:
        """By any word of its name, less the last letter: "countr" finds "countries"."""
        return any(stem in text for stem in self._stems)

    def is_typed(self, value: float) -> bool:
        return any(math.isclose(abs(value), typed, rel_tol=1e-6) for typed in self._typed)


class Table:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.source = provenance(result.sql, result.dialect, tuple(result.columns))
        self.size = len(result.rows)
        self.cut = result.truncated or result.filled_limit
        self.columns = [Column(self, place) for place in range(len(result.columns))]
        self.measures = [column for column in self.columns if column.measure]
        self.whole = self.source.reads_data and not self.cut

    @cached_property
    def summaries(self) -> list[float]:
        """Every count and total that can be said of the result as a whole, sorted by size."""
        totals = [abs(c.total) * scale for c in self.measures if c.total for scale in (1, 100)]
        return sorted({0, self.size, *totals, *(len(set(c.texts.values())) for c in self.columns)})


class Cell(NamedTuple):
    value: float
    column: Column
    row: int


def _number(cell: Any) -> float | None:
    try:
        value = float(cell)
    except (TypeError, ValueError, OverflowError):
        return None
    return value if math.isfinite(value) else None
