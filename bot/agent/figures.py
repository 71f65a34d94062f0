"""The figure check: does each number in an answer come from a query, or from the question?

It shows where a figure came from, not that the query was right. See docs/figure-check.md.
"""

import re
from calendar import monthrange
from collections.abc import Sequence

from bot.agent.checking import cues
from bot.agent.checking.claims import Claim, Page
from bot.agent.checking.dates import Date, Day
from bot.agent.checking.derivations import derive
from bot.agent.checking.evidence import Evidence
from bot.agent.checking.lookup import find, year_found
from bot.agent.checking.numerals import Numeral, parts
from bot.agent.checking.scan import figures_in
from bot.agent.checking.tables import DIGIT
from tools.results import Result

MARK = " ⚠️"
MOST_FIGURES = 1_000  # Those after this many are only looked for among the cells.
MOST_DERIVATIONS = 250  # Past this many attempts in one answer, a figure has to be found as it is.
COMMON_YEAR = 2023  # Where no year is said, February can end on the 28th.


def unverified(answer: str, results: Sequence[Result], given: Sequence[str]) -> list[str]:
    """The answer's figures that nothing supports: as written, in order, without repeats.

    `given` holds the texts whose figures count as known, such as the questions and today's date.
    """
    dates, figures = figures_in(answer) if DIGIT.search(answer) else ([], [])
    if not dates and not figures:
        return []
    evidence = Evidence(results, given)
    page = Page(answer, evidence, figures[:MOST_FIGURES])
    for claim in page.claims:
        claim.supported = find(claim)
    _derive_the_rest(page.claims)
    passed = {claim.figure.text for claim in page.claims if claim.supported}
    doubtful: list[Date | Numeral] = [
        *(claim.figure for claim in page.claims if not (claim.supported or _is_list(claim))),
        *(f for f in figures[MOST_FIGURES:] if not (f.text in passed or _in_a_cell(f, evidence))),
        *(date for date in dates if not _date_found(date, page)),
    ]
    return list(dict.fromkeys(each.text for each in sorted(doubtful, key=lambda each: each.start)))


def mark(answer: str, figures: Sequence[str]) -> str:
    """The answer with MARK after each of these figures."""
    if not figures:
        return answer
    wanted = set(figures)
    dates, numbers = figures_in(answer)
    ends = [date.end for date in dates if date.text in wanted]
    ends += [number.end for number in numbers if number.text in wanted]
    # Go past a unit that is joined on, as in "5kg" and "30-day".
    cuts = sorted({end + len(re.split(r"[^A-Za-z]", answer[end : end + 12])[0]) for end in ends})
    return MARK.join(answer[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True))


def _derive_the_rest(claims: list[Claim]) -> None:
    attempts = MOST_DERIVATIONS
    for _ in range(2):  # A derived figure can be an operand of one before it.
        waiting = [claim for claim in claims if not claim.supported][:attempts]
        attempts -= len(waiting)
        for claim in waiting:
            claim.value = derive(claim)
            claim.supported = claim.value is not None
        if not any(claim.supported for claim in waiting):
            break


def _in_a_cell(figure: Numeral, evidence: Evidence) -> bool:
    scales = (1, 0.01) if figure.percent else (1,)
    return any(
        cell.value * figure.sign >= 0
        for value, step, _ in figure.readings
        for scale in scales
        for cell in evidence.between((value - step / 2) * scale, (value + step / 2) * scale)
    )


def _is_list(claim: Claim) -> bool:
    """Whether it is several figures and not one: "101,102,103", "top 5 100-metre runs"."""
    text = claim.figure.text
    if not re.fullmatch(r"\d+(?: \d{3}|(?:,\d{3}){2,9})", text) or claim.figure.money:
        return False
    pieces = (Claim(part, claim.page) for part in parts(text, claim.figure.start))
    return all(piece.figure.text[0] != "0" and find(piece) for piece in pieces)


def _date_found(date: Date, page: Page) -> bool:
    before = page.text[max(0, date.start - 32) : date.start].lower()
    period = cues.PERIOD_BEFORE.search(before) or cues.PERIOD_AFTER.match(page.text, date.end)
    for days in date.readings:
        if all(_day_found(day, bool(period) or len(days) > 1, page.evidence) for day in days):
            return True
    # "In March 25 orders came in" holds no date at all.
    claims = [Claim(part, page) for part in parts(date.text, date.start)]
    return len(claims) == 1 and bool(cues.PLURAL_AFTER.match(claims[0].after)) and find(claims[0])


def _day_found(day: Day, bounds_period: bool, evidence: Evidence) -> bool:
    """The ends of a period need not be in the SQL, which may have `year = 2024` or the clock."""
    if day in evidence.days:
        return True
    year, month, number = day
    if year and not (
        year_found(year, evidence) or year in evidence.known or evidence.between(year, year)
    ):
        return False
    any_day = evidence.reads_clock or not evidence.tables
    if number is None:
        return any_day or bounds_period or not year or year not in evidence.years
    last = monthrange(year or COMMON_YEAR, month)[1]
    return bounds_period and (any_day or number == 1 or number >= last)
