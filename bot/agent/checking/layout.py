"""Where an answer's sentences, clauses, list items and table columns begin and end."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import pairwise

from bot.agent.checking.numerals import Numeral

ITEM = re.compile(r"[ \t]*(?:[-*•+] |\||\d{1,3}[.)] )")
SENTENCE_END = re.compile(r"[.!?](?=[*_]* +[^\sa-z\d])|[\n。？]")
CLAUSE_END = re.compile(r"[,;)] |[，、；]")
REACH = 400  # Characters. A sentence or a line is followed no further than this.

Span = tuple[int, int]


class Layout:
    """A place is an index into the text."""

    def __init__(self, text: str, figures: list[Numeral]) -> None:
        self._text, self._figures = text, figures
        self._lines = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
        self._sentences = [0, *(m.end() for m in SENTENCE_END.finditer(text)), len(text) + 1]

    def is_item(self, place: int) -> bool:
        """Whether it is in a list item or a table row."""
        return bool(ITEM.match(self._text, self._lines[self._line(place)]))

    def sentence(self, place: int) -> Span:
        """A list item or a table row counts as one sentence."""
        edges = self._lines if self.is_item(place) else self._sentences
        index = bisect_right(edges, place)
        return max(edges[index - 1], place - REACH), min(edges[index], place + REACH)

    def clause(self, place: int) -> Span:
        """Cut at the first comma after each figure: "Spain, France and Italy have 5" is one."""
        start, end = self.sentence(place)
        if self.is_item(place):
            return start, end
        index = bisect_right(self._clauses, place)
        return max(start, self._clauses[index - 1]), min(end, self._clauses[index])

    def heading(self, place: int) -> str:
        """In a Markdown table, the heading of this place's column."""
        line = self._line(place)
        top = self._tops[line]
        if top == line:
            return ""
        headings = self._text[self._lines[top] : self._lines[top + 1]][:REACH].split("|")
        column = self._text.count("|", self._lines[line], place)
        return headings[column] if column < len(headings) else ""

    def _line(self, place: int) -> int:
        return bisect_right(self._lines, place) - 1

    @cached_property
    def _clauses(self) -> list[int]:
        ends = (figure.end for figure in self._figures if not figure.year)
        commas = (CLAUSE_END.search(self._text, end, self.sentence(end - 1)[1]) for end in ends)
        return sorted({0, *(comma.end() for comma in commas if comma), len(self._text) + 1})

    @cached_property
    def _tops(self) -> list[int]:
        """For each line of a table, the table's first line. Any other line is its own top."""
        tops = [0]
        for line, (above, start) in enumerate(pairwise(self._lines), 1):
            continues = self._text.startswith("|", above) and self._text.startswith("|", start)
            tops.append(tops[-1] if continues else line)
        return tops
