"""Learns the values of text columns that have few, so that "Spain" can become 'ES'."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tools.errors import ToolError
from tools.results import QueryLimits
from tools.sources.relations import Column, Relation
from tools.sources.scope import Scope

MAX_VALUES = 30
MAX_VALUE_CHARACTERS = 60
MAX_COLUMN_CHARACTERS = 400
MAX_COLUMNS = 40
GLANCE_ROWS = 200  # Enough to rule most columns out.
SAMPLE_ROWS = 100_000

# By exclusion, since an enum's or a domain's type can have any name.
NOT_TEXT = re.compile(
    r"(u?(tiny|small|medium|big|huge)?int(eger)?|numeric|number|decimal|real|float|double|money"
    r"|bool(ean)?|bit|date(time)?|time(stamp)?(tz)?|interval|uuid|jsonb?|xml|bytea|\w*blob"
    r"|\w*binary|struct|map|array)\d*\b|.*\[\d*\]$",
    re.IGNORECASE,
)
PERSONAL = re.compile(
    r"e.?mail|phone|mobile|fax|address|birth|passw|passport|secret|token|api.?key|iban|ssn",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Profile:
    values: dict[str, list[str]] = field(default_factory=dict)  # By column, sorted.
    sampled: bool = False  # The view has more rows than were read.
    formats: dict[str, str] = field(default_factory=dict)  # Of dates kept as text: "YYYY-MM".


def read_profile(scope: Scope, relation: Relation, limits: Callable[[int], QueryLimits]) -> Profile:
    """Glance at the first rows, then read more of the columns that still look promising."""
    names = [column.name for column in relation.columns if _worth_reading(column)][:MAX_COLUMNS]
    if not names:
        return Profile()
    selected = ", ".join(map(scope.identifier, names))
    glance = scope.query(
        scope.select_first(GLANCE_ROWS, f"{selected} FROM {relation.sql_name}"), limits(GLANCE_ROWS)
    )
    whole = len(glance.rows) < GLANCE_ROWS and not glance.truncated
    values, formats, sampled = {}, {}, False
    for position, name in enumerate(names):
        seen, kind = [row[position] for row in glance.rows], glance.kinds[position]
        if not whole and kind == "text" and _few(seen) is not None:
            column = scope.identifier(name)
            sample = scope.select_first(SAMPLE_ROWS, f"{column} AS v FROM {relation.sql_name}")
            try:
                counted = scope.query(
                    scope.select_first(MAX_VALUES + 2, f"v, count(*) FROM ({sample}) s GROUP BY v"),
                    limits(MAX_VALUES + 2),
                )
            except ToolError as error:
                if error.kind != "invalid":
                    raise
                continue  # Not every type can be grouped.
            seen, kind = [value for value, _ in counted.rows], counted.kinds[0]
            sampled |= sum(int(count) for _, count in counted.rows) >= SAMPLE_ROWS
        if kind == "time":
            date = next(filter(None, seen))
            formats[name] = f"YYYY-MM-DD{date[10:11]}HH:MM:SS"[: len(date)]
        elif kind == "text" and (few := _few(seen)):
            values[name] = few
    return Profile(values, sampled, formats)


def _worth_reading(column: Column) -> bool:
    return not NOT_TEXT.match(column.type) and not PERSONAL.search(column.name)


def _few(seen: Sequence[object]) -> list[str] | None:
    """The distinct values, if they are few, short and plain. Part of a list would mislead."""
    texts = {value for value in seen if isinstance(value, str)}
    if (
        any(not isinstance(value, str | None) for value in seen)
        or len(texts) > MAX_VALUES
        or sum(map(len, texts)) > MAX_COLUMN_CHARACTERS
        or any(len(text) > MAX_VALUE_CHARACTERS or not text.isprintable() for text in texts)
        or any("@" in text or "<|" in text for text in texts)  # An address; a chat control token.
    ):
        return None
    return sorted(texts)
