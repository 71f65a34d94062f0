"""Which row of a sheet names the columns, and what SQL calls them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container

from tools.files.tables.limits import unreadable

TOP_ROWS = 30
NAME_BYTES = 45  # With a suffix, within PostgreSQL's 63.


def find_header(top: list[list[str]]) -> tuple[int, bool]:
    """How many of the first rows are titles, and whether the next row is a header."""
    filled = [sum(map(bool, row)) for row in top]
    width = max(filled)
    if width == 1:
        return _above_a_list([next(filter(None, row)) for row in top])
    left = min(next(n for n, cell in enumerate(row) if cell) for row in top)
    for number, row in enumerate(top):
        first = row[left] if row[left:] else ""
        wide = filled[number] > width * 2 / 3 or (filled[number] == width - 1 and not first)
        if wide and not (first.endswith(":") and not all(c.endswith(":") for c in row if c)):
            break
    below = top[number + 1][left:] if top[number + 1 :] else []
    named = not (_is_value(first) and below and _shape(first) == _shape(below[0]))
    if number and not named:  # The row above may be a header that lacks some names.
        raise unreadable("No row names all of its columns. Give each column a name.")
    return number, named


def sql_name(text: str, taken: Container[str], otherwise: str) -> str:
    """Lower case and underscores, which need no quotes in any engine."""
    text = unicodedata.normalize("NFKC", text).lower().replace("%", " percent ")
    name = re.sub(r"[\W_]+", "_", text).encode()[:NAME_BYTES].decode(errors="ignore").strip("_")
    name = f"_{name}" if name[:1].isdigit() else name or otherwise
    number, unique = 1, name
    while unique in taken:
        number += 1
        unique = f"{name}_{number}"
    return unique


def _above_a_list(cells: list[str]) -> tuple[int, bool]:
    """One column. A list of ids often comes with no header."""
    usual, _ = Counter(map(_shape, reversed(cells))).most_common(1)[0]
    start = next(n for n, cell in enumerate(cells) if _shape(cell) == usual)
    if not _is_value(cells[start]):
        return 0, not _is_value(cells[0])
    words = [n for n, cell in enumerate(cells[: min(start, 4)]) if not _is_value(cell)]
    return (words[-1], True) if words else (0, False)


def _is_value(cell: str) -> bool:
    return bool(re.search(r"[\d@]", cell))


def _shape(cell: str) -> str:
    if "@" in cell:
        return "@"
    return re.sub(r"\d+([.,]\d+)*", "9", re.sub(r"(?i)\b[\da-f]*\d[\da-f]*\b", "9", cell))
