"""A metric's unit and decimals, from what a team wrote."""

import re

from tools.files.units import read_unit

_SIGNS = {"%": "ratio", "percent": "ratio", "€": "EUR", "£": "GBP", "$": "USD"}


def read_format(unit: str, pattern: str) -> tuple[str, int | None] | None:
    """A pattern is a spreadsheet's, as in 0.0% or $#,##0.00. None if either is not understood."""
    named = read_unit(unit) if unit else ""
    signed = next((code for sign, code in _SIGNS.items() if sign in pattern.lower()), "")
    digits = re.search(r"[0#](?:\.([0#]{1,6}))?[^0#]*$", pattern)
    if named is None or (pattern and not (signed or digits)):
        return None
    return named or signed, len(digits[1] or "") if digits else None
