"""A result as a table: Slack's own, with paging and sorting, or one that every workspace takes."""

from typing import Any

from bot.slack.format import blocks
from bot.slack.format.text import aligned, clip
from tools.plans import as_number
from tools.render.numbers import format_row
from tools.results import Json, Result

CSV_ROWS = 100_000
CELL_CHARACTERS = 100
NATIVE_ROWS, NATIVE_COLUMNS, PAGE_ROWS = 100, 20, 10
CLASSIC_ROWS, CLASSIC_COLUMNS = 20, 12


def native_table(result: Result, caption: str, room: int) -> list[Json]:
    texts = _texts(result, NATIVE_ROWS, NATIVE_COLUMNS, room)
    rows = [[_text(name) for name in header] for header in texts[:1]]
    for row, shown in zip(result.rows, texts[1:], strict=False):
        rows.append(list(map(_sortable, result.kinds, row, shown)))
    table = {"type": "data_table", "caption": caption, "page_size": PAGE_ROWS, "rows": rows}
    return _with_note(table, texts, result)


def classic_table(result: Result, room: int) -> list[Json]:
    """A message can have only one of these."""
    texts = _texts(result, CLASSIC_ROWS, CLASSIC_COLUMNS, room)
    table = {
        "type": "table",
        "column_settings": [
            {"align": "right" if kind == "number" else "left"}
            for kind in result.kinds[:CLASSIC_COLUMNS]
        ],
        "rows": [list(map(_text, row)) for row in texts],
    }
    return _with_note(table, texts, result)


def text_table(result: Result, room: int) -> list[Json]:
    texts = _texts(result, CLASSIC_ROWS, CLASSIC_COLUMNS, room // 2)  # The rest is for padding.
    numbers = {place for place, kind in enumerate(result.kinds) if kind == "number"}
    lines = aligned(texts, 30, right=numbers)
    while sum(len(line) + 1 for line in lines) > room:  # Half a row would be a wrong row.
        del lines[-1], texts[-1]
    return _with_note(blocks.code("\n".join(lines), room), texts, result)


def _texts(result: Result, rows: int, columns: int, room: int) -> list[list[str]]:
    """The header and the first rows, as far as they fit in `room` characters."""
    body = (format_row(result, row[:columns], "NULL") for row in result.rows[:rows])
    texts = []
    for row in (result.columns[:columns], *body):
        cells = [clip(text.strip(), CELL_CHARACTERS) or "(empty)" for text in row]
        if (room := room - sum(map(len, cells))) < 0:
            break
        texts.append(cells)
    return texts


def _with_note(table: Json, texts: list[list[str]], result: Result) -> list[Json]:
    # How many rows a cut result has in all is not known.
    more = f"has up to {CSV_ROWS:,} rows" if result.truncated else "has them all"
    if len(texts) < 2:
        return [blocks.note(f"The rows do not fit here. Download CSV {more}.")]
    whole = len(texts) > len(result.rows) and len(texts[0]) == len(result.columns)
    if whole and not result.truncated:
        return [table]
    shown = f"The first {len(texts) - 1} rows and {len(texts[0])} columns. Download CSV {more}."
    return [table, blocks.note(shown)]


def _text(text: str) -> Json:
    return {"type": "raw_text", "text": text}


def _sortable(kind: str, cell: Any, text: str) -> Json:
    if kind == "number" and (number := as_number(cell)) is not None:
        return {"type": "raw_number", "value": float(number), "text": text}
    return _text(text)
