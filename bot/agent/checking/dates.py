"""Dates as people write them, so that the 26 of "26 December" is not taken for a quantity."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

MONTH_NAMES = (
    "january jan enero ene janvier janv januar janeiro gennaio januari",
    "february feb febrero février févr februar fevereiro febbraio februari",
    "march mar marzo mars märz março maart",
    "april apr abril abr avril aprile",
    "may mayo mai maio maggio mei",
    "june jun junio juin juni junho giugno",
    "july jul julio juillet juli julho luglio",
    "august aug agosto août augustus",
    "september sep sept septiembre septembre setembro settembre",
    "october oct octubre octobre oktober okt outubro ottobre",
    "november nov noviembre novembre novembro",
    "december dec diciembre dic décembre déc dezember dez dezembro dicembre",
)
MONTHS = {name: month for month, names in enumerate(MONTH_NAMES, 1) for name in names.split()}

YEAR = r"(?:1[6-9]|2[01])\d\d"
DAY = r"(?:3[01]|[12]\d|0?[1-9])"
NTH = r"(?:st|nd|rd|th|er|º|\.)?"
END = r"(?![\d%]|[.,]\d)"
MONTH = rf"(?P<name>(?!may\b)(?i:{'|'.join(MONTHS)}))\b"
THEN_YEAR = rf"(?:\.?,? (?:de |of )?(?P<y>{YEAR}){END})?"
UNTIL = r"(?: ?[-–—] ?| (?:to|and|al|au|bis|a|y|et|und) )"
# y, m and d are the year, month and day; a and b are the month and the day in either order.
FORMS = tuple(
    re.compile(form)
    for form in (
        rf"(?<![\w.,-])(?P<y>{YEAR})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)(?!\d)",
        rf"(?<![\w.,/])(?P<a>\d\d?)([-/.])(?P<b>\d\d?)\2(?P<y>{YEAR}|(?<=/)\d\d)(?!\d)",
        rf"(?<![\w.,-])(?P<y>{YEAR})[-/](?P<m>0[1-9]|1[0-2]){END}",
        rf"(?<![\w.,/])(?P<m>0[1-9]|1[0-2])/(?P<y>{YEAR}){END}",
        rf"(?<!\d)(?:(?P<y>{YEAR})[年년] ?)?(?P<m>\d\d?)[月월](?: ?(?P<d>\d\d?)[日일])?",
        rf"(?<![\w.,$€£])(?:(?P<first>{DAY}){NTH}{UNTIL})?(?P<d>{DAY}){NTH}[ -](?:of |de )?"
        rf"{MONTH}{THEN_YEAR}",
        rf"\b(?=\w{{3,10}} \d|\w{{3,4}}\. \d){MONTH}\.? "
        rf"(?:(?P<first>{DAY}){NTH}{UNTIL})?(?P<d>{DAY})"
        rf"(?:st|nd|rd|th)?\b{END}{THEN_YEAR}",
    )
)
ISO_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d))?(?:$|[T ]\d\d:)")  # As a cell holds it.

Day = tuple[int | None, int, int | None]  # A year or a day may be left unsaid.


@dataclass(frozen=True, slots=True)
class Date:
    text: str
    start: int
    end: int
    readings: tuple[tuple[Day, ...], ...]  # 03/04/2024 has two; "1-7 March" has one, of two days.

    @property
    def days(self) -> list[Day]:
        return [day for reading in self.readings for day in reading]


def split_dates(text: str) -> tuple[list[Date], str]:
    """The dates in a text, and the text with blanks in their place."""
    found = []

    def take(match: re.Match[str]) -> str:
        readings = tuple(_readings(match.groupdict()))
        if readings:
            found.append(Date(match[0], match.start(), match.end(), readings))
        return "\0" * len(match[0]) if readings else match[0]

    for form in FORMS:
        text = form.sub(take, text)
    return found, text


def _readings(groups: dict[str, str | None]) -> Iterator[tuple[Day, ...]]:
    number = {key: int(text) for key, text in groups.items() if text and key != "name"}
    written = number.get("y")
    years = [written] if written is None or written >= 100 else [2000 + written, 1900 + written]
    orders: list[tuple[int, list[int | None]]]  # A month, and the days in it.
    if "a" in number:
        orders = [(number["a"], [number["b"]]), (number["b"], [number["a"]])]
    else:
        month = number.get("m") or MONTHS.get((groups.get("name") or "").lower(), 0)
        is_range = "first" in number
        orders = [(month, [number["first"], number["d"]] if is_range else [number.get("d")])]
    for year, (month, days) in product(years, orders):
        if 0 < month <= 12:
            yield tuple((year, month, day) for day in days)
