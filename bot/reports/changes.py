"""How a report's rows differ from those of its last run, in words."""

from decimal import Decimal
from typing import Any

from tools.plans import as_number
from tools.render.numbers import format_cell, format_change, unit_of
from tools.results import Result
from tools.wording import count

MOST_CHANGES = 8
DIGITS = 12  # Past these, a sum of floats depends on the order in which the rows were added.


def change(before: Result, now: Result) -> str:
    cut = " Only the first rows were compared." if before.truncated or now.truncated else ""
    return _difference(before, now) + cut


def _difference(before: Result, now: Result) -> str:
    if (before.columns, before.rows) == (now.columns, now.rows):
        return "no change."
    if before.columns != now.columns:
        return "the columns have changed."
    # A column of NULLs has the kind "text", so one run with numbers in it is enough.
    kinds = enumerate(zip(before.kinds, now.kinds, strict=True))
    measures = [place for place, pair in kinds if "number" in pair]
    old, new = _by_label(before, measures), _by_label(now, measures)
    if len(before.rows) == len(now.rows) == 1 and (
        old.keys() != new.keys() or now.kinds == ["number"] * len(now.kinds)
    ):
        # The one row can be another period's, or another country's.
        label = f"{min(new)} against {min(old)}" if len(measures) < len(now.columns) else ""
        old, new = {label: before.rows[0]}, {label: now.rows[0]}
    elif len(old) < len(before.rows) or len(new) < len(now.rows):
        return f"the rows differ ({len(before.rows):,} then, {len(now.rows):,} now)."
    changes = [
        f"{_subject(label, now.columns[place])} {moved}"
        for label in new
        if label in old
        for place in measures
        if (moved := _move(now, place, old[label][place], new[label][place]))
    ]
    if len(changes) > MOST_CHANGES:
        changes[MOST_CHANGES:] = [count(len(changes) - MOST_CHANGES, "more change", "more changes")]
    for rows, word in ((new.keys() - old.keys(), "new"), (old.keys() - new.keys(), "gone")):
        if rows:
            changes.append(f"{count(len(rows), 'row', 'rows')} {word}")
    return f"{'; '.join(changes) or 'the figures are the same'}."


def _subject(label: str, column: str) -> str:
    """In a result of one row for each metric, the column is just "value" and the label names it."""
    if label and column.lower() in ("value", "val", "amount", "figure"):
        return label
    return f"{column} for {label}" if label else column


def _move(result: Result, place: int, old: Any, new: Any) -> str:
    was, now = _number(old), _number(new)
    if was == now:
        return ""
    if was is None or now is None:
        return "has no value now" if now is None else "had no value before"
    span = f"from {format_cell(result, place, was)} to {format_cell(result, place, now)}"
    return f"{format_change(was, now, unit_of(result, place))}, {span}"


def _by_label(result: Result, measures: list[int]) -> dict[str, list[Any]]:
    """A row's label is its text and dates; with none of those, its first column."""
    labels = [place for place in range(len(result.columns)) if place not in measures] or [0]
    return {" ".join(str(row[place]) for place in labels): row for row in result.rows}


def _number(cell: Any) -> Decimal | None:
    return as_number(f"{cell:.{DIGITS}g}" if isinstance(cell, float) else cell)
