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
    pages = pages or [[]]
    if number > len(pages):
        raise ToolError("invalid", f"There is no such page. The last is {len(pages)}.")
    paging: Json = {"page": number, "pages": len(pages)} if len(pages) > 1 else {}
    if number < len(pages):
        paging["note"] = f"This list is cut. Ask for page {number + 1} to see more."
    return pages[number - 1], paging
