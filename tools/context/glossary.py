"""Writes the team's calendar and definitions for the prompt."""

from typing import TYPE_CHECKING

from tools.context.descriptions import DEFINITION_CHARACTERS, Definition, Descriptions
from tools.context.outline import Outline, joined, one_line, tokens

if TYPE_CHECKING:
    from tools.context.search import Bm25

MATCHES = 10


class Glossary:
    """Definitions that are over the budget together are searched, like views."""

    def __init__(self, definitions: list[Definition], calendar: Descriptions, budget: int) -> None:
        self._entries = [
            Outline(
                f"- {one_line(f'{one.term}: {one.meaning}', DEFINITION_CHARACTERS)}",
                {view: [] for view in one.views},
            )
            for one in definitions
        ]
        days = {"The week": calendar.week_starts, "The fiscal year": calendar.fiscal_year_starts}
        lines = [Outline(f"- {span} starts on {day}.", {}) for span, day in days.items() if day]
        needed = sum(tokens(entry.text) for entry in self._entries)
        self._room = budget
        self._index: Bm25 | None = None
        if needed <= budget:
            lines += self._entries
        else:
            from tools.context import search

            self._index = search.index_texts([entry.text for entry in self._entries])
        self.stable = self._headed(lines)
        self.tokens = tokens(self.stable.text) + (budget if self._index else 0)

    def matches(self, question: str) -> Outline:
        lines, left = [], self._room
        for number in self._index.best(question, MATCHES) if self._index else []:
            if tokens(self._entries[number].text) <= left:
                left -= tokens(self._entries[number].text)
                lines.append(self._entries[number])
        return self._headed(lines)

    @staticmethod
    def _headed(lines: list[Outline]) -> Outline:
        return joined([Outline("The team's definitions:", {}), *lines] if lines else [])
