"""Turns a model's draft into the text that people read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from bot.agent import figures as typed
from bot.agent.references.formulas import Rows, value_of
from bot.agent.references.parser import Parser
from bot.agent.references.tables import BadReference, Table
from tools.render.numbers import format_number, with_direction
from tools.results import Result

MARK = " ⚠️"


class Figure(BaseModel):
    shown: str
    origin: str  # For people: the result, column and row, or the formula.
    results: list[str]


@dataclass(frozen=True)
class Written:
    text: str  # Markdown.
    problems: list[str]  # For the model's retry.
    unverified: list[str]
    figures: list[Figure]


def write_figures(draft: str, results: Mapping[str, Result], given: Sequence[str]) -> Written:
    tables = {name: Table(name, result, frozenset()) for name, result in results.items()}
    reference = re.compile(r"\{\{(.*?)(?:\}\}|$)", re.M)
    unverified = typed.unverified(reference.sub("", draft), list(results.values()), given)
    problems = [f"{each} was typed; write a reference." for each in unverified]
    figures = []

    def fill(match: re.Match[str]) -> str:
        try:
            found = Parser(match[1], tables, frozenset()).parse()
            value = value_of(found)
        except BadReference as error:
            problems.append(f"{match[0]}: {error}.")
            return "(no figure)" + MARK
        shown = format_number(value.number, value.unit)
        if value.is_change and not isinstance(found, Rows):
            shown = with_direction(value.number, shown.lstrip("-"))
        figures.append(Figure(shown=shown, origin=value.origin, results=sorted(value.results)))
        return shown

    return Written(
        reference.sub(fill, typed.mark(draft, unverified)), problems, unverified, figures
    )
