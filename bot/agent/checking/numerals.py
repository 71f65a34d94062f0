"""Numbers as people type them: 4,180, 1.092,00, -$5, 1.2M, 12%, 9th."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from bot.agent.checking.prose import Span
from tools.render.numbers import CURRENCY_CODES

_SCALE_WORDS = {
    3: "k thousand tsd mil mille 千",
    4: "万",
    6: "m mn million mio millones millions",
    8: "億 亿",
    9: "b bn billion mrd",
    12: "tn trillion",
}
SCALES = {word: power for power, words in _SCALE_WORDS.items() for word in words.split()}
MONEY = rf"[$€£¥₹]|\b(?:{CURRENCY_CODES})"
MOST_DIGITS = 40
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ"  # Not Chinese or Japanese, which set no space before a number.
_GAP = r"[*_`]{0,3}[^\S\n]?[*_`]{0,3}"
_NUMERAL = re.compile(
    rf"""
    (?P<sign>(?<![\w%)+-])[-+−–])? (?P<money>(?:{MONEY}){_GAP})?
    (?P<digits>
        \d{{1,3}}(?:[\ \u00a0\u202f\u2009'’]\d{{3}}(?!\d))+(?:[.,]\d+)?
      | \d+(?:[.,]\d+)*
      | (?<![\w.)%])\.\d+)
    (?P<ordinal>(?:st|nd|rd|th)\b)?
    (?:{_GAP}(?P<scale>(?i:{"|".join(SCALES)}))(?![{_LETTER}&]))?
    (?:{_GAP}(?P<percent>[%％]|(?i:per\ ?cent(?:age\ points?)?|pp|prozent|por\ ciento)\b))?
    (?P<currency>[^\S\n]?(?:{MONEY}|\b(?:dollar|euro|pound)s?\b)(?!\ ?\d))?
    """,
    re.VERBOSE,
)
_IN_A_NAME = re.compile(rf"(?:[{_LETTER}]_?|[A-Z]-|[{_LETTER}]\d+[-_.])$")  # SKU-123, sales_2024
_GROUPED = re.compile(r"\d+|[1-9]\d{0,2}(?:(\D)\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3})")
_NOT_QUANTITIES = re.compile(
    "|".join(
        (
            r"https?://[^\s)>|]+|<[@#!][^>\s]{1,40}>|(?<!\w):(?:100|[-+]1):",
            r"\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b\d+\.\d\d?\.\d+\b(?![.,]\d)",
            r"(?<![\d.,:])[0-2]?\d(?::[0-5]\d){1,2}(?!\d)",
            r"\b[01]?\d ?(?i:[ap]\.?m)\b|UTC[-+−]\d\d?",
            r"\b(?:[Ww]eek|KW) [1-5]?\d\b(?![.,]\d)|(?<= )['’]\d\d\b|\b24/7\b",
            r"(?<=\bper )10*(?:,000)*\b(?![.,]\d)|\b\d\dth(?= percentile)",
            r"(?<=\d\.\d)(?: out of |/)(?:5|10)\b(?![.,]\d)",
        )
    )
)
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.S)
_SQL = re.compile(r"(?is:\bselect\b.*\bfrom\b)|\b(?:LIMIT|WHERE|GROUP BY)\b|\w\(.*\w.*\)|\w [<>=]")
_NUMBERED = re.compile(
    r"^[ \t>#*_]{0,12}(?:\(?(\d{1,3})[.)][*_]* +(?=\S)|\| *(\d{1,3})\.? *\|)", re.M
)


@dataclass(frozen=True)
class Numeral(Span):
    text: str  # Without a currency sign before it.
    # "1,092" may have two. The exponent is that of the last digit written: 1.2E+6 for "1.2M".
    readings: tuple[Decimal, ...]
    sign: int  # 0 when none is written.
    percent: bool
    money: bool
    ordinal: bool


def numerals(text: str) -> Iterator[Numeral]:
    """Leaves out list numbers, times of day, links, quoted SQL and the digits in a name."""
    text = _without_other_digits(text)
    point = _decimal_point(text)
    for match in _NUMERAL.finditer(text):
        start = match.start("digits")
        in_a_name = not match["money"] and _IN_A_NAME.search(text[max(0, start - 12) : start])
        if in_a_name or re.match(rf"[{_LETTER}]+\d|_[{_LETTER}]", text[match.end() :][:12]):
            continue
        power = SCALES.get((match["scale"] or "").lower(), 0)
        end = match.start("currency") if match["currency"] else match.end()
        yield Numeral(
            *match.span(),
            text=text[match.start() if match["sign"] else start : end],
            readings=tuple(each.scaleb(power) for each in _readings(match["digits"], point)),
            sign={"": 0, "+": 1}.get(match["sign"] or "", -1),
            percent=bool(match["percent"]),
            money=bool(match["money"] or match["currency"]),
            ordinal=bool(match["ordinal"]) or text[start - 1 : start] == "#",
        )


def _decimal_point(text: str) -> str:
    """Decides whether "4,180" is four or four thousand. Empty if the text gives no hint."""
    if re.search(r"\d,\d\d?(?![\d,])|\d\.\d{3}[.,]\d", text):
        return ","
    is_english = re.search(r"(?i)\b(?:the|it|is|are|and|of|has|have|with|for|from|we)\b", text)
    return "." if is_english or re.search(r"\d\.\d\d?\b|\d,\d{3}[.,]\d", text) else ""


def _readings(digits: str, point: str) -> list[Decimal]:
    splits = [(digits, "")]
    if (decimal := re.fullmatch(r"(.*)([.,])(\d+)", digits)) and decimal[2] not in decimal[1]:
        splits.append((decimal[1] or "0", decimal[3]))
    found = [
        Decimal(re.sub(r"\D", "", whole) + "." + fraction)
        for whole, fraction in splits
        if len(digits) <= MOST_DIGITS and _GROUPED.fullmatch(whole)
    ]
    return [found[point in digits]] if point and len(found) == 2 else found


def _without_other_digits(text: str) -> str:
    counted = {0}

    def blank(match: re.Match[str]) -> str:
        return "\0" * len(match[0])

    def numbering(match: re.Match[str]) -> str:
        number = int(match[1] or match[2])
        if number - 1 not in counted:
            return match[0]
        counted.add(number)
        return blank(match)

    text = _CODE.sub(lambda code: blank(code) if _SQL.search(code[0][:400]) else code[0], text)
    return _NOT_QUANTITIES.sub(blank, _NUMBERED.sub(numbering, text))
