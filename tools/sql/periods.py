"""Whether a query's period moves with the calendar, or would stay put if it were stored."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime

import sqlglot
from sqlglot.tokenizer_core import Token, TokenType

from tools.metrics.call import values_as_sql

_RELATIVE = re.compile(
    r"\b(today|yesterday|tomorrow|ago|so far|to[ -]date|[ymq]td|now|recent(ly)?"
    r"|(last|this|past|previous|prior|next|current|trailing)\s+(\w+\s+){0,2}"
    r"(hour|day|night|week(end)?|fortnight|month|quarter|year)s?)\b",
    re.IGNORECASE,
)
# A query over all the rows is right for these, and "starting tomorrow" is about the schedule.
_NO_PERIOD = re.compile(
    r"\b(now|so far|(?<!week )(?<!month )(?<!quarter )(?<!year )to date"
    r"|(have|are there|are active|as of) today"
    r"|(starting|beginning)( from)? (today|tomorrow|next \w+))\b",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"""['"](now|today|yesterday)['"]|\bsysdate\b|\bstrftime\s*\(\s*'[^']*'\s*\)"""
    r"|\b((current_|utc_|local)(date|time|timestamp)|current_(datetime|localtimestamp))\b"
    r"|\b(now(inblock)?(64)?|today|yesterday|cur(date|time)|utctimestamp|age)\s*\("
    r"|\b(sys|get)(utc)?date(time(offset)?)?\s*\(|\bago\("
    r"|\b(unixepoch|date|time|datetime|julianday|\w+_timestamp)\s*\(\s*\)",
    re.IGNORECASE,
)
_STEPS_BACK = re.compile(r"interval|date_?(add|sub|diff)|\b(yesterday|age)\b|-\s*\d", re.IGNORECASE)
# The latest date in the data moves too.
_LATEST = re.compile(r"\bmax\([\w.\"]*(date|day|time|month|week|year|_at|_on)", re.IGNORECASE)
_WRITTEN_DATE = re.compile(r"(?<!\d)(20\d\d)(?:[-/.]?(\d\d?)(?:[-/.]?(\d\d?))?)?(?!\d)")
_NAMES_A_YEAR = re.compile(r"year|yr|date|strftime|%y|yyyy", re.IGNORECASE)


def reads_clock(sql: str) -> bool:
    return bool(_CLOCK.search(values_as_sql(sql)))


def runs_to_now(sql: str) -> bool:
    """Whether it filters on the current day, week, month or year, with no step back from it."""
    return reads_clock(sql) and "where" in sql.lower() and not _STEPS_BACK.search(sql)


def frozen_period(sql: str, dialect: str, question: str, today: date, thread: str = "") -> str:
    """Why the query would not keep meaning what `question` asks for, or "" if it would.

    A written date is taken as meant only if its year was named, perhaps earlier in the `thread`.
    That holds in any language; the words for relative periods are English, and make it stricter.
    """
    sql = values_as_sql(sql)
    tokens, wording = sqlglot.tokenize(sql, read=dialect), f"{thread}\n{question}"
    relative = bool(_RELATIVE.search(question))
    moves = reads_clock(sql) or bool(_LATEST.search(sql))
    for text, year, day in _dates(tokens):
        # "Before 2026-01-01" is how SQL says "in 2025".
        named = str(year) in wording or (day == date(year, 1, 1) and str(year - 1) in wording)
        is_today = day is not None and abs((day - today).days) <= 1 and text not in wording
        if abs(year - today.year) <= 10 and (not named or is_today or (relative and not moves)):
            return f"It has the date {text} written into it, so its period would never move."
    if (asked := _RELATIVE.search(_NO_PERIOD.sub("", question))) and not moves:
        return f'It does not work out "{asked[0]}" from the current date, so that would never move.'
    return ""


def _dates(tokens: list[Token]) -> Iterator[tuple[str, int, date | None]]:
    """Each date in the SQL: as written, its year, and its day if it names one."""
    for position, token in enumerate(tokens):
        text = token.text
        if token.token_type == TokenType.NUMBER:
            before = " ".join(other.text for other in tokens[max(0, position - 8) : position])
            if re.fullmatch(r"1[6-9]\d{8}(\d{3})?", text):  # Unix time.
                day = datetime.fromtimestamp(int(text[:10]), UTC).date()
                yield text, day.year, day
            elif len(text) in (6, 8) or _NAMES_A_YEAR.search(before):
                yield from _written(text, _WRITTEN_DATE.fullmatch(text))
        elif token.token_type.name.endswith("STRING") or text[:1].isdigit():
            yield from _written(text, _WRITTEN_DATE.search(text))


def _written(text: str, found: re.Match[str] | None) -> Iterator[tuple[str, int, date | None]]:
    if not found:
        return
    year, month, day = found.groups()
    try:
        first = date(int(year), int(month or 1), int(day or 1))
    except ValueError:
        return  # A number such as 200000, not a date.
    yield text, first.year, first if day else None
