"""Reads the values of a view's categories, so that "Spain" can become 'ES'."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from tools.context.categories import Evidence, category_evidence, may_hold_dates_as_text
from tools.results import QueryLimits
from tools.sources.relations import Relation
from tools.sources.scope import Scope

MAX_VALUES = 30
MAX_VALUE_CHARACTERS = 60
MAX_COLUMN_CHARACTERS = 400
MAX_LABEL_WORDS = 3  # A longer value that occurs only once is somebody's remark.
MAX_CATEGORIES = 10
MAX_DATES = 4
SAMPLE_ROWS = 10_000
DATES_READ = 5
ISO_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])(-\d\d([ T]\d\d:\d\d[\d:.+\-Z]*)?)?")


@dataclass(frozen=True)
class Profile:
    values: dict[str, list[str]] = field(default_factory=dict)  # By column, sorted.
    sampled: bool = False  # The view has more rows than were read.
    formats: dict[str, str] = field(default_factory=dict)  # Of dates kept as text: "YYYY-MM".


@dataclass(frozen=True)
class ProfileQuery:
    """The one statement that profiles a view. Its rows: a column's number, a value, its count."""

    view: str
    sql: str
    categories: tuple[tuple[str, Evidence], ...]
    dates: tuple[str, ...]

    def run(self, scope: Scope, limits: QueryLimits) -> tuple[Profile, float]:
        """The profile, and how long the database took."""
        read, seconds = scope.sample(self.sql, limits)
        if read["truncated"]:
            return Profile(), seconds
        counts: dict[int, dict[str | None, int]] = defaultdict(dict)
        for number, value, count in read["rows"]:
            counts[int(number)][value] = int(count)
        values, formats = {}, {}
        for number, (name, evidence) in enumerate(self.categories):
            if labels := _labels(counts[number], evidence):
                values[name] = labels
        for number, name in enumerate(self.dates, len(self.categories)):
            dates = [date for date in counts[number] if date]
            if dates and all(map(ISO_DATE.fullmatch, dates)):
                formats[name] = f"YYYY-MM-DD{max(dates)[10:11]}HH:MM:SS"[: max(map(len, dates))]
        sampled = any(sum(column.values()) >= SAMPLE_ROWS for column in counts.values())
        return Profile(values, sampled, formats), seconds


def profile_query(
    scope: Scope, relation: Relation, marked: Mapping[str, bool]
) -> ProfileQuery | None:
    """None if there is nothing to read. `marked` is the team's word on what is a category."""
    categories: list[tuple[str, Evidence]] = []
    dates = []
    for column in relation.columns:
        if column.name in marked:
            categories += [(column.name, "certain")] if marked[column.name] else []
        elif evidence := category_evidence(relation, column):
            categories.append((column.name, evidence))
        elif may_hold_dates_as_text(column):
            dates.append(column.name)
    categories.sort(key=lambda category: (category[0] not in marked, category[1] != "certain"))
    categories, dates = categories[:MAX_CATEGORIES], dates[:MAX_DATES]
    selected, parts = [], []
    as_text = exp.cast(exp.var("v"), "text").sql(scope.source.dialect)
    for number, name in enumerate([*dict(categories), *dates]):
        selected.append(f"{scope.identifier(name)} AS c{number}")
        if number < len(categories):  # One more than may be shown, and NULL.
            most, rest = MAX_VALUES + 2, f"count(*) AS n FROM first_rows GROUP BY c{number}"
        else:
            most, rest = DATES_READ, f"1 AS n FROM first_rows WHERE c{number} IS NOT NULL"
        part = scope.select_first(most, f"c{number} AS v, {rest}")
        parts.append(f"SELECT {number} AS c, {as_text} AS v, n FROM ({part}) p")
    if not parts:
        return None
    first = scope.select_first(SAMPLE_ROWS, f"{', '.join(selected)} FROM {relation.sql_name}")
    sql = f"WITH first_rows AS ({first}) {' UNION ALL '.join(parts)}"
    return ProfileQuery(relation.name, sql, tuple(categories), tuple(dates))


def _labels(counts: Mapping[str | None, int], evidence: Evidence) -> list[str]:
    """The values, if all are few, short and plain. Part of a list would mislead."""
    texts = {text: count for text, count in counts.items() if text is not None}
    if (
        len(texts) > MAX_VALUES
        or sum(map(len, texts)) > MAX_COLUMN_CHARACTERS
        or (evidence == "likely" and sum(texts.values()) < 2 * len(texts))
        or any(count == 1 and len(text.split()) > MAX_LABEL_WORDS for text, count in texts.items())
        or any(len(text) > MAX_VALUE_CHARACTERS or not text.isprintable() for text in texts)
        or any("@" in text or "<|" in text for text in texts)  # An address; a chat control token.
    ):
        return []
    return sorted(texts)
