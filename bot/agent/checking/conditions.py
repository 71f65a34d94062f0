"""Typed numbers that claim nothing: years, dates, and the conditions that were asked for."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from bot.agent.checking.dates import Date, dates_in
from bot.agent.checking.numerals import Numeral, numerals
from bot.agent.checking.prose import Prose
from bot.agent.checking.words import SMALL_WORDS, any_of, just_before
from bot.agent.references.formulas import value_of
from bot.agent.references.parser import Parser
from bot.agent.references.tables import BadReference, Table
from tools.render.numbers import name_words

_BOUND_BEFORE = just_before(
    "over under above below than least most exceed(?:s|ed|ing)? up_to within between beyond reach"
    "(?:es|ed)? threshold(?:_of)? target(?:_of)? limit(?:_of)? not your(?:_figure_of)? every"
    " uber unter als mas_de menos_de plus_de moins_de mais_de"
)
_BOUND_AFTER = re.compile(
    rf" *\+|-\w|(?: +\w+)? +(?:or|and) (?:more|less|fewer|over|under|above|below|higher|lower|up)"
    rf"| +{any_of('threshold target mark limit cut-?off you')}"
)
_VALUE_BEFORE = just_before("priced(?:_at)? [a-z]{3,}s_at costs? costing rated exactly the for")
_PICKS_BEFORE = just_before(
    "top bottom first last latest best worst these those showing ersten letzten primeros premiers"
)
_PICKS_AFTER = re.compile(rf"(?: +\w+)? +{any_of('most least best worst top shown [a-z]{3,}est')}")
_PERIOD_BEFORE = just_before("last past next previous prior trailing rolling letzten ultimos")
_PERIOD_AFTER = re.compile(r"[- ]+(?:\w+ )?(?:hour|day|week|month|quarter|year|tag|dia|mes|jour)")
_SUM = re.compile(r"(?<![\d.,])\d[\d.]{0,20}(?:(?: ?[+*×÷] ?| [-/] )\d[\d.]{0,20})+")
_STATES_BEFORE = just_before("is was are were has have had totals?")


def numbers_in(texts: Sequence[str]) -> frozenset[Decimal]:
    """The quantities that people gave. Today's day of the month is not one."""
    found: set[Decimal] = set()
    for text in texts:
        days = [date for date in dates_in(text) if len(date.parts) > 1]
        for numeral in numerals(text):
            if not any(day.start <= numeral.start < day.end for day in days):
                found.update(numeral.readings)
    return frozenset(found)


def sums_asked(texts: Sequence[str], given: frozenset[Decimal]) -> set[Decimal]:
    """The numbers of "What is 17 * 23?" and its answer, which need no query."""
    found: set[Decimal] = set()
    for text in texts:
        for asked in _SUM.findall(text)[:3]:
            with suppress(BadReference):
                found |= {value_of(Parser(asked, {}, given).parse()).number, *numbers_in([asked])}
    return found


def is_date(numeral: Numeral, dates: list[Date], prose: Prose, years: set[str]) -> bool:
    date = next(filter(numeral.overlaps, dates), None)
    if not date or numeral.money or numeral.percent:
        return False
    if len(date.parts) > 1 or not date.holds(numeral) or numeral.text in years:
        return date.is_possible or numeral.end < date.end
    # "There are 1984 tracks" holds no year.
    counts = re.match(r" +[a-z]+[^aiu]s\b", prose.after(numeral))
    in_a_year = re.search(rf"{any_of('in for since from to and of the')} +$", prose.before(numeral))
    return bool(in_a_year) or not (counts or _STATES_BEFORE.search(prose.before(numeral)))


def is_condition(
    numeral: Numeral, prose: Prose, tables: Sequence[Table], given: frozenset[Decimal]
) -> bool:
    """A known number is not confirmed by being known: it must be worded as a condition."""
    before, after = prose.before(numeral), prose.after(numeral)
    values = {*numeral.readings, *(n / 100 for n in numeral.readings if numeral.percent)}
    filters = {number for table in tables for number in table.conditions}
    known = given | filters
    nearly = bool(known & {n + step for n in numeral.readings for step in (-1, 1)})
    sizes = {len(table.rows) for table in tables}
    is_offer = not tables or after.rstrip().endswith("?")
    if not (numeral.money or numeral.percent):
        if _PERIOD_BEFORE.search(before) and _PERIOD_AFTER.match(after):
            return is_offer or nearly or bool(values & (known | sizes))
        picks = _PICKS_BEFORE.search(before) or (
            before.endswith("the ") and _PICKS_AFTER.match(after)
        )
        if picks and (is_offer or any(n % 1 == 0 and n <= max(sizes) for n in values)):
            return True
        if values & known and (picks or (_PERIOD_AFTER.match(after) and before.endswith(" in "))):
            return True
    is_range = re.search(r"\bbetween .{1,16} and +$", before) or re.search(r"[<>≤≥]=? *$", before)
    if _BOUND_BEFORE.search(before) or is_range or _BOUND_AFTER.match(after):
        return bool(values & known) or (nearly and bool(re.match(r" *\+| or ", after)))
    # "Tracks priced at $1.99", "customer 17".
    last = "".join(re.findall(r"[a-z]+", before)[-1:])
    in_sql = {word for table in tables for word in name_words(table.result.sql)} - SMALL_WORDS
    is_named = last in in_sql and re.search(r"[a-z] +#?$", before) and "id" in in_sql
    return bool(values & filters and (is_named or _VALUE_BEFORE.search(before)))
