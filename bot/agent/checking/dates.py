"""Dates and periods as people write them, so that the 26 of "26 December" is not a quantity."""

import re
from dataclasses import dataclass
from datetime import date

from bot.agent.checking.prose import Span, plain
from bot.agent.references.months import MONTHS

PARTS = ("year", "quarter", "month", "day")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?:[0-3]?\d ?(?:-|to|and) ?)?(?P<day>[0-3]?\d)(?:st|nd|rd|th|er)?"
_MONTH = rf"\b(?P<name>{'|'.join(MONTHS)})\b"
_START, _END = r"(?<![\d$€£])(?<!\d[.,])", r"(?![\d%]|[.,]\d)"
_THEN_YEAR = rf"(?:\.?,? +(?:de |of )?{_YEAR}{_END})?"
_FORMS = [
    re.compile(_START + form)
    for form in (
        rf"{_YEAR}[-/.](?P<month>\d\d)[-/.](?P<day>\d\d)(?!\d)",
        rf"\d\d?([-/.])\d\d?\1(?:{_YEAR}|(?<=/)\d\d){_END}",  # Either order: only the year is sure.
        rf"{_YEAR}[-/](?P<month>0[1-9]|1[0-2]){_END}",
        rf"(?:{_YEAR}年)?(?P<month>\d\d?)月(?:(?P<day>\d\d?)日)?",
        rf"{_YEAR}[- ]?q(?P<quarter>[1-4])\b",
        rf"\bq(?P<quarter>[1-4])\b{_THEN_YEAR}",
        rf"{_DAY}\.? (?:of |de )?{_MONTH}{_THEN_YEAR}",
        rf"{_MONTH}\.? {_DAY}\b{_END}(?! \w+[^aiu]s\b){_THEN_YEAR}",
        rf"{_MONTH}{_THEN_YEAR}",
        rf"{_YEAR}(?:[-/]\d\d(?![-/]))?{_END}",
    )
]


@dataclass(frozen=True)
class Date(Span):
    parts: dict[str, int]  # Those of PARTS that it gives.

    @property
    def is_possible(self) -> bool:
        try:
            date(self.parts.get("year", 2000), self.parts.get("month", 1), self.parts.get("day", 1))
        except ValueError:
            return False
        return True


def dates_in(text: str) -> list[Date]:
    found = []

    def take(match: re.Match[str]) -> str:
        groups = match.groupdict()
        parts = {part: int(groups[part]) for part in PARTS if groups.get(part)}
        if name := groups.get("name"):
            if len(name) == 3 and text[match.start("name")].islower() and "year" not in parts:
                return match[0]  # "may", "mar"
            parts["month"] = MONTHS[name]
        if "month" in parts:
            parts["quarter"] = (parts["month"] + 2) // 3
        found.append(Date(match.start(), match.end(), parts))
        return "\0" * len(match[0])

    rest = plain(text)
    for form in _FORMS:
        rest = form.sub(take, rest)
    return sorted(found, key=lambda each: each.start)
