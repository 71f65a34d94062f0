"""Checks that a sentence's words agree with the cells that stand in it."""

import re
from collections.abc import Mapping
from decimal import Decimal

from bot.agent.checking.directions import Direction, check_sign, direction_of
from bot.agent.checking.naming import Naming
from bot.agent.checking.prose import FIGURE, Prose, Span
from bot.agent.checking.words import COMPARED_WITH, LESS, MORE, any_of, just_before
from bot.agent.references.formulas import Value
from bot.agent.references.tables import BadReference, Cell
from tools.render.numbers import name_words

_CHANGES = {"change", "growth", "delta", "yoy", "mom", "wow", "qoq"}
_FROM, _TO = just_before("from"), just_before("to")
_COMPARES = re.compile(
    rf"(?:(?!{any_of('and but while with')})[^\d{FIGURE}])*?({MORE}|{LESS})"
    rf"(?: +(?:than|of|the)\b|(?<=[dsew]) +(?!{any_of('at with on by in is was it')}))"
    r"[a-z' ]{0,30}[ (]*[$€£]?"
)
_OTHER_SIDE = re.compile(rf"(?:{COMPARED_WITH}|\b(?:from|on))\.?(?: +(?:the|in))? +[$€£]?$")


def check_row(figure: Span, cells: Mapping[Span, Cell], prose: Prose, naming: Naming) -> None:
    """A reference may not stand under the name of another row."""
    cell = cells[figure]
    named = naming.rows(figure, cell.table, carry=False)
    if not named or not named.rows or cell.row in named.rows or len(cell.table.rows) == 1:
        return
    if not named.attached and _OTHER_SIDE.search(prose.before(figure)):
        return  # "In 2025 it was down from …"
    # Once a name has its own figure, another is free: "USA has …, and the runner-up …".
    for span, other in _alike(figure, cells, prose):
        theirs = naming.rows(span, cell.table, carry=False)
        if other.row in named.rows and theirs and theirs.nearest == named.nearest:
            return
    name = prose.text[named.nearest.start : named.nearest.end]
    raise BadReference(f'the sentence gives it to "{name}", but it is {cell.origin}')


def check_movement(figure: Span, cells: Mapping[Span, Cell], prose: Prose) -> None:
    """In "rose from 5 to 3" and "3, ahead of Peru's 5", the word has to fit the two cells."""
    earlier = [each for each in _alike(figure, cells, prose) if each[0].start < figure.start]
    if not earlier:
        return
    (span, first), second = earlier[-1], cells[figure]
    if first.number is None or second.number is None:
        return
    if compared := _COMPARES.fullmatch(prose.between(span, figure)):
        check_sign(Direction(compared[1], adjacent=False), first.number - second.number)
    if _FROM.search(prose.before(figure)):
        said = direction_of(figure, prose, near=False) or direction_of(span, prose, near=False)
        change = first.number - second.number
    elif _FROM.search(prose.before(span)) and _TO.search(prose.before(figure)):
        said, change = direction_of(span, prose, near=False), second.number - first.number
    else:
        return
    if said and said.moves:
        check_sign(said, change)


def check_change(figure: Span, cell: Cell, prose: Prose) -> bool:
    """Checks a change that the query worked out. True if the words give its direction."""
    said, number = direction_of(figure, prose), cell.number or Decimal(0)
    if not said or not (_CHANGES & {*name_words(cell.heading)} or (number < 0 and said.adjacent)):
        return False
    check_sign(said, number)
    return said.adjacent


def check_comparison(figure: Span, value: Value, prose: Prose, naming: Naming) -> bool:
    """Checks a change or a difference. True if the words give its direction, so it need not."""
    if not value.compares:
        return False
    first, second = value.compares
    said = direction_of(figure, prose)
    subject = (
        naming.subject(figure, first.cell, second.cell) if first.cell and second.cell else None
    )
    periods = [each.cell.period if each.cell else None for each in value.compares]
    if all(periods) and periods[0] != periods[1] and (not said or said.moves or not subject):
        reverse = str(periods[0]) < str(periods[1])
    else:
        reverse = subject is not None and subject == second.cell
    if reverse and value.is_change and (value.unit == "%" or not (said and said.adjacent)):
        raise BadReference(
            f"it goes from {second.origin} to {first.origin}, and the sentence the other way; "
            "swap the two"
        )
    if said:
        check_sign(said, (second.number - first.number) * (1 if reverse else -1))
    return bool(said and said.adjacent)


def _alike(figure: Span, cells: Mapping[Span, Cell], prose: Prose) -> list[tuple[Span, Cell]]:
    """The other figures of its sentence that are from its column."""
    sentence, heading = prose.sentence(figure), cells[figure].heading
    others = ((span, cell) for span, cell in cells.items() if span != figure)
    return [
        (span, cell) for span, cell in others if sentence.holds(span) and cell.heading == heading
    ]
