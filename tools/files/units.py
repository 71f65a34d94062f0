"""Reads a column's unit as people write it."""

import re

SPELLINGS = {
    **dict.fromkeys(["%", "percent", "percentage", "per cent", "pct"], "%"),
    **dict.fromkeys(["ratio", "fraction"], "ratio"),
    **dict.fromkeys(["€", "euro", "euros"], "EUR"),
    **{code.lower(): code for code in ["USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "INR"]},
}
WORD = re.compile(r"(?:°|[^\W\d_])(?:[^\W_]|[/ ]){0,19}")
ADVICE = "Write a currency code such as USD, percent, ratio, or a short word such as kg."


def read_unit(typed: str) -> str | None:
    """As `Result.units` spells it. None if it is no unit: "$" could be many currencies."""
    typed = typed.strip()
    return SPELLINGS.get(typed.lower()) or (typed if WORD.fullmatch(typed) else None)
