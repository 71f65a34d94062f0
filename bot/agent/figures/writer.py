"""Turns a model's draft into the text that people read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import localcontext

from pydantic import BaseModel

from bot.agent.checking.agreement import (
    check_change,
    check_comparison,
    check_movement,
    check_row,
)
from bot.agent.checking.binding import Binder
from bot.agent.checking.conditions import is_condition, is_date, numbers_in, sums_asked
from bot.agent.checking.dates import dates_in
from bot.agent.checking.mentions import mentions_of
from bot.agent.checking.naming import Naming
from bot.agent.checking.numerals import Numeral, numerals
from bot.agent.checking.prose import Prose, Span
from bot.agent.figures.draft import Reference, read_references
from bot.agent.figures.wording import cell_text, figure_text
from bot.agent.references.formulas import Value
from bot.agent.references.tables import BadReference, Cell, Table
from tools.render.numbers import EXACT
from tools.results import Result

MARK = " ⚠️"
NO_FIGURE = "(no figure)"
MOST_TYPED = 300  # Typed numbers after this many are marked without being checked.


class Figure(BaseModel):
    shown: str
    origin: str  # For people: the result, column and row, or the formula.
    results: list[str]


@dataclass
class Written:
    text: str = ""  # Markdown.
    problems: list[str] = field(default_factory=list)  # For the model's second try.
    unverified: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)


def write_figures(draft: str, results: Mapping[str, Result], given: Sequence[str]) -> Written:
    """`given` holds the texts whose numbers may be repeated as conditions, such as the question."""
    with localcontext(EXACT):
        return _Writer(draft, results, given).write()


class _Writer:
    def __init__(self, draft: str, results: Mapping[str, Result], given: Sequence[str]) -> None:
        known = numbers_in(given)
        tables = {name: Table(name, result, known) for name, result in results.items()}
        text, references = read_references(draft, tables, known)
        self._prose = prose = Prose(text)
        dates = dates_in(text)
        mentions = {table: mentions_of(table, prose, dates) for table in tables.values()}
        names = [name for lists in mentions.values() for names in lists for name in names]
        quoted = [*references, *(name for name in names if not name.is_date)]
        texts = [*given, *(f"{each.sql} {each.rows}" for each in results.values())]
        years = set(re.findall(r"\b\d{4}\b(?![.,]\d)(?=['\s-]|$)", " ".join(texts)))
        sums = set() if tables else sums_asked(given, known)
        typed = [
            numeral
            for numeral in numerals(text)
            if not any(span.overlaps(numeral) for span in quoted)
            and sums.isdisjoint(numeral.readings)
            and not is_date(numeral, dates, prose, years)
            and not is_condition(numeral, prose, [*tables.values()], known)
        ]
        self._spans: list[Reference | Numeral] = [*references, *typed]
        self._spans.sort(key=lambda span: span.start)
        numbers = [*typed, *(each for each in references if not isinstance(each.found, Cell))]
        self._naming = Naming(prose, sorted(numbers, key=lambda span: span.start), mentions)
        self._binder = Binder(prose, self._naming, [*tables.values()])
        self._unread = set(typed[MOST_TYPED:])
        self._cells: dict[Span, Cell] = {
            each: each.found.cell
            for each in references
            if isinstance(each.found, Value) and each.found.cell and not each.found.compares
        }
        self._written = Written()

    def write(self) -> Written:
        written, text, at = self._written, self._prose.text, 0
        for span in self._spans:
            place, shown = self._typed(span) if isinstance(span, Numeral) else self._filled(span)
            written.text += text[at : place.start] + shown
            at = place.end
        written.text += text[at:]
        written.problems = list(dict.fromkeys(written.problems))
        written.unverified = list(dict.fromkeys(written.unverified))
        return written

    def _typed(self, numeral: Numeral) -> tuple[Span, str]:
        # The mark goes after a unit that is joined on, as in "5kg".
        unit = re.split("[^A-Za-z×]", self._prose.text[numeral.end : numeral.end + 12])[0]
        place = Span(numeral.start, numeral.end + len(unit))
        shown = self._prose.text[place.start : place.end]
        try:
            if numeral in self._unread:
                raise BadReference("too many numbers are typed")
            if not self._binder.is_rank(numeral):
                cell = self._cells[numeral] = self._binder.bind(numeral)
                check_movement(numeral, self._cells, self._prose)
                has_direction = check_change(numeral, cell, self._prose)
                if (cell.number or 0) < 0 and not (numeral.sign or has_direction):
                    raise BadReference(f"{cell.origin} is negative")
                self._note(shown, cell.origin, [cell.table.name])
        except BadReference as error:
            problem = f"{numeral.text} was typed, and {error}. Write a reference, or leave it out."
            return place, shown + self._mark(numeral.text, problem)
        return place, shown

    def _filled(self, reference: Reference) -> tuple[Span, str]:
        found, prose = reference.found, self._prose
        if isinstance(found, Cell):
            shown = prose.text[reference.start : reference.end]
            self._note(shown, found.origin, [found.table.name])
            return reference, cell_text(reference, prose)
        place, shown = Span(reference.start, reference.end), NO_FIGURE
        try:
            if isinstance(found, BadReference):
                raise found
            # Written once before the check, so that a figure which fails it is still shown.
            place, shown = figure_text(reference, found, prose, has_direction=False)
            place, shown = figure_text(reference, found, prose, self._check(reference, found))
        except BadReference as error:
            return place, shown + self._mark(shown, f"{{{{{reference.source[:200]}}}}}: {error}.")
        self._note(shown, found.origin, sorted(found.results))
        return place, shown

    def _check(self, figure: Span, value: Value) -> bool:
        """True if the words beside it give its direction."""
        if figure not in self._cells:
            return check_comparison(figure, value, self._prose, self._naming)
        check_row(figure, self._cells, self._prose, self._naming)
        check_movement(figure, self._cells, self._prose)
        return check_change(figure, self._cells[figure], self._prose)

    def _note(self, shown: str, origin: str, results: list[str]) -> None:
        self._written.figures.append(Figure(shown=shown, origin=origin, results=results))

    def _mark(self, figure: str, problem: str) -> str:
        self._written.unverified.append(figure)
        self._written.problems.append(problem)
        return MARK
