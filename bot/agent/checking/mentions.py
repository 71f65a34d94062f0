"""Where an answer names rows of a result, by the text or the dates in their cells."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bot.agent.checking.dates import ISO_DATE, MONTHS
from bot.agent.checking.layout import Span
from bot.agent.checking.tables import WORD, Column

Label = tuple[str, ...]  # The words that name a row.
Facet = tuple[Column, str]  # A column, and the part of its value: "year", "month", or "" for all.

LONGEST_LABEL = 12  # Words.
EVERYDAY_WORDS = {("A",), ("I",), ("a",), ("s",)}


class Mentions:
    def __init__(self, text: str, columns: Sequence[Column]) -> None:
        self._rows: dict[Label, dict[Facet, set[int]]] = defaultdict(lambda: defaultdict(set))
        for column in columns:
            for row, cell in _naming_cells(column).items():
                for label, part in _labels(cell):
                    self._rows[label][column, part].add(row)
        self._found = list(self._search(text))

    def rows(self, span: Span) -> dict[Facet, set[int]]:
        """The rows that a stretch of the answer names, by what it names them with."""
        first, last = (bisect_left(self._found, (edge,)) for edge in span)
        named: dict[Facet, set[int]] = defaultdict(set)
        for label in dict.fromkeys(label for _, label in self._found[first:last]):
            for facet, rows in self._rows[label].items():
                named[facet] |= rows
        return named

    def _search(self, text: str) -> Iterator[tuple[int, Label]]:
        """Each label in the text, with its place. "New York City" wins over "New York"."""
        lengths = defaultdict(set)
        for label in self._rows:
            lengths[label[0]].add(len(label))
        matches = list(WORD.finditer(text))
        words = [_plain(match[0]) for match in matches]
        index = 0
        while index < len(words):
            options = (tuple(words[index : index + n]) for n in lengths.get(words[index], ()))
            label = max((option for option in options if option in self._rows), key=len, default=())
            if label and label not in EVERYDAY_WORDS:
                yield matches[index].start(), label
            index += len(label) or 1


def _naming_cells(column: Column) -> dict[int, str]:
    if column.years and not column.key:
        return column.texts | {row: f"{year:.0f}" for row, year in column.numbers.items()}
    return column.texts


def _labels(cell: str) -> Iterator[tuple[Label, str]]:
    """What a cell can be called. A date goes by its month and its year as well."""
    if iso := ISO_DATE.match(cell):
        year, month, _ = iso.groups()
        yield (year,), "year"
        yield (f"month {int(month)}",), "month"
        yield (year, month), ""
        cell = cell[:10]
    words = WORD.findall(cell[:200])
    if 0 < len(words) <= LONGEST_LABEL:
        yield tuple(map(_plain, words)), ""


def _plain(word: str) -> str:
    """Case counts in short words, so that "in" is not taken for the country code IN."""
    lower = word.lower()
    if lower in MONTHS and word != "may":
        return f"month {MONTHS[lower]}"
    return word if len(word) <= (3 if word.isupper() else 2) else lower
