"""Takes the references out of a draft, so that its words can be read around them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from bot.agent.checking.prose import FIGURE, Span
from bot.agent.references.formulas import Rows, Value, require_data, value_of
from bot.agent.references.parser import Parser
from bot.agent.references.tables import BadReference, Cell, Table
from tools.render.numbers import format_cell

_REFERENCE = re.compile(
    r"\{\{+((?:\{\{[^{}\n]*\}\}|(?!\}\}).)*)(?:\}\}+|$)|\{( *r\d+\.[^{}\n]*)\}+", re.M
)
MOST_REFERENCES = 1_000


@dataclass(frozen=True, eq=False)
class Reference(Span):
    source: str  # As the model wrote it, without the braces.
    found: Value | Cell | BadReference  # A cell if it holds text, which is put in the draft.


def read_references(
    draft: str, tables: Mapping[str, Table], given: frozenset[Decimal]
) -> tuple[str, list[Reference]]:
    """The draft with FIGURE for each number. It is read once, so a cell's text stays text."""
    draft, text, references, at = draft.replace(FIGURE, ""), "", list[Reference](), 0
    for match in _REFERENCE.finditer(draft):
        text += draft[at : match.start()].replace("}}", "")
        source, at = (match[1] or match[2] or "").strip(), match.end()
        found: Value | Cell | BadReference
        try:
            if len(references) >= MOST_REFERENCES:
                raise BadReference("there are too many references; show a table")
            found = _resolve(source, tables, given)
        except BadReference as error:
            found = error
        shown = _text_of(found) if isinstance(found, Cell) else FIGURE
        references.append(Reference(len(text), len(text) + len(shown), source, found))
        text += shown
    return text + draft[at:].replace("}}", ""), references


def _resolve(source: str, tables: Mapping[str, Table], given: frozenset[Decimal]) -> Value | Cell:
    try:
        found = Parser(source, tables, given).parse()
    except ArithmeticError:
        raise BadReference("it is too large to work out here; compute it in SQL") from None
    if isinstance(found, Rows):
        cell = found.cell()
        is_null = cell.table.result.rows[cell.row][cell.column] is None
        if not is_null and (cell.number is None or cell.column in cell.table.identifiers):
            require_data(cell)
            return cell
    return value_of(found)


def _text_of(cell: Cell) -> str:
    result = cell.table.result
    text = format_cell(result, cell.column, result.rows[cell.row][cell.column])
    return " ".join(re.sub(r"(?<=^\d{4}-\d\d-\d\d)[ T]00:00:00$", "", text).split())
