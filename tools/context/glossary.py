"""Writes the team's calendar and definitions for the prompt."""

from typing import TYPE_CHECKING

from tools.context.descriptions import DEFINITION_CHARACTERS, Definition, Descriptions
from tools.context.outline import Outline, headed, one_line, those_that_fit, tokens

if TYPE_CHECKING:
    from tools.context.search import Bm25

MATCHES = 10
HEADING = "The team's definitions:"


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
        self._budget = budget
        self._index: Bm25 | None = None
        if needed <= budget:
            lines += self._entries
        else:
            from tools.context.search import index_texts  # Brings numpy.

            self._index = index_texts([entry.text for entry in self._entries])
        self.stable = headed(HEADING, lines)
        self.tokens = tokens(self.stable.text) + (budget if self._index else 0)

    def matches(self, question: str) -> Outline:
        best = self._index.best(question, MATCHES) if self._index else []
        return headed(HEADING, those_that_fit((self._entries[at] for at in best), self._budget))
