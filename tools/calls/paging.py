"""Long lists for the model, a page at a time."""

from collections.abc import Sequence
from typing import TypeVar

from tools.errors import ToolError
from tools.results import Json

Item = TypeVar("Item")


def filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


def one_page(pages: Sequence[list[Item]], number: int) -> tuple[list[Item], Json]:
    """One page, and what tells the model of the others."""
    number = max(number, 1)  # Some models count from 0.
    if number > max(len(pages), 1):
        raise ToolError("invalid", f"There is no such page. The last is {max(len(pages), 1)}.")
    if len(pages) < 2:
        return pages[0] if pages else [], {}
    paging: Json = {"page": number, "pages": len(pages)}
    if number < len(pages):
        paging["note"] = f"This list is cut. Ask for page {number + 1} to see more."
    return pages[number - 1], paging
