"""How a report's rows differ from those of its last run, in words."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from tools.plans import as_number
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
    if len(before.rows) == len(now.rows) == 1:  # One row is itself, whatever period it names.
        old, new = {"": before.rows[0]}, {"": now.rows[0]}
    elif len(old) < len(before.rows) or len(new) < len(now.rows):
        return f"the rows differ ({len(before.rows):,} then, {len(now.rows):,} now)."
    changes = [
        f"{label} {moved}".strip()
        for label in new
        if label in old
        for moved in _moves(now.columns, measures, old[label], new[label])
    ]
    if len(changes) > MOST_CHANGES:
        changes[MOST_CHANGES:] = [count(len(changes) - MOST_CHANGES, "more change", "more changes")]
    for rows, word in ((new.keys() - old.keys(), "new"), (old.keys() - new.keys(), "gone")):
        if rows:
            changes.append(f"{count(len(rows), 'row', 'rows')} {word}")
    return f"{'; '.join(changes) or 'the figures are the same'}."


def _moves(
    columns: list[str], measures: list[int], old: list[Any], new: list[Any]
) -> Iterator[str]:
    for place in measures:
        column, was, now = columns[place], _number(old[place]), _number(new[place])
        if was == now:
            continue
        if was is None or now is None:
            yield f"{column} {'has no value now' if now is None else 'had no value before'}"
        else:
            share = f" ({(now - was) / abs(was):+.1%})" if was else ""
            direction = "up" if now > was else "down"
            yield f"{column} {direction} {_short(abs(now - was))}{share} from {_short(was)}"


def _by_label(result: Result, measures: list[int]) -> dict[str, list[Any]]:
    """A row's label is its text and dates; with none of those, its first column."""
    labels = [place for place in range(len(result.columns)) if place not in measures] or [0]
    return {" ".join(str(row[place]) for place in labels): row for row in result.rows}


def _number(cell: Any) -> Decimal | None:
    return as_number(f"{cell:.{DIGITS}g}" if isinstance(cell, float) else cell)


def _short(number: Decimal) -> str:
    return f"{number:,.0f}" if abs(number) >= 10**DIGITS else f"{float(number):,.{DIGITS}g}"
