"""Numbers as people write them: 4,180, 1.092,00, -$5, 1.2M, 3,4 Mio., 12%."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from bot.agent.checking.dates import YEAR

# Some words mean two things: "5m" may be metres, and a German "Billion" is 1e12.
SCALE_WORDS = {
    (1e3,): "k thousand tsd tausend mille mila duizend tys тыс тысяч тысячи 千 천",
    (1e3, 1e6): "mil",
    (1e4,): "万 萬 만",
    (1e5,): "lakh lakhs",
    (1e6,): "mn mio mln million millions millionen millón millones milhão milhões milione milioni"
    " miljoen milyon млн миллион миллиона миллионов 百万",
    (1e6, 1): "m mm",
    (1e7,): "crore crores cr 千万",
    (1e8,): "億 亿 억",
    (1e9,): "bn md mds mrd mld milliard milliards milliarde milliarden miliardo miliardi miljard"
    " milyar bilhão bilhões млрд",
    (1e9, 1): "b",
    (1e9, 1e12): "billion billions billionen billón billones",
    (1e12,): "tn trillion 兆",
    (1e12, 1): "t",
}
SCALES = {word: sizes for sizes, words in SCALE_WORDS.items() for word in words.split()}
SCALES |= {"mil millones": (1e9,), "mil milhões": (1e9,)}
LETTER = "A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ"  # Not Chinese or Japanese, which set no space before a number.
CURRENCY = r"[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|INR|BRL|CAD|AUD|SEK|PLN|MXN"
GAP = r"[*_`]{0,3}[ \u00a0\u202f\u2009]?[*_`]{0,3}"
NUMERAL = re.compile(
    rf"""
    (?=[-+−–.\d])
    (?P<sign>[-+−–](?:(?:{CURRENCY})\ ?)?)?
    (?P<digits>
        \d{{1,3}}(?:[\ \u00a0\u202f\u2009'’]\d{{3}}(?!\d))+(?:[.,]\d+)?
      | \d+(?:[.,٫٬]\d+)*
      | (?<![\w.)%])\.\d+)
    (?P<power>[eE][-+]?\d{{1,2}}(?![\d{LETTER}]))?
    (?:{GAP}(?P<scale>(?i:{"|".join(map(re.escape, sorted(SCALES, key=len, reverse=True)))}))
        (?![{LETTER}]|[-&'’][{LETTER}]|(?<=[{LETTER}])\d))?
    (?:{GAP}(?P<percent>[%％٪]|(?i:per\ ?cent(?:age\ points?|o)?|pct|pp|prozent(?:punkte?n?)?
        |por\ ciento|por\ cento|pour\ cent|procent)\b))?
    (?P<currency>\ ?(?:{CURRENCY})(?!\ ?\d))?
    """,
    re.VERBOSE,
)
MONEY_BEFORE = re.compile(rf"(?:{CURRENCY}|\bRs\.?|\bRp){GAP}$")
# Q3, SKU-123, sales_2024; but "top-5" and "mid-2024" hold figures.
NAME_BEFORE = re.compile(rf"(?:[{LETTER}]_?|[A-Z]-|[{LETTER}]\d+[-_.])$")
NAME_AFTER = re.compile(rf"[{LETTER}]+\d|_[{LETTER}\d]")
JOINED = re.compile(r"(?<=[^\W_]|[-%)€+])")  # A dash here is a hyphen or a range, not a sign.
GROUPED = re.compile(r"[1-9]\d{0,2}(?:([., ])\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3})")
RANGE = re.compile(r" ?(?:[-–—]|to|and|a|à|bis|y|et|und) ?[$€£]?")
SEPARATORS = str.maketrans("\u00a0\u202f\u2009'’٫٬", "     .,")
MYRIADS = set("億亿万萬억만兆")  # More digits can follow these: 1億2000万.
MOST_DIGITS = 40


class Reading(NamedTuple):
    value: float  # Without its sign.
    step: float  # What the last written digit is worth: 100,000 in "1.2M".
    round_step: float  # The same if trailing zeros are only rounding: 100 in "4,200".

    def times(self, factor: float) -> "Reading":
        return Reading(self.value * factor, self.step * factor, self.round_step * factor)


@dataclass(frozen=True, slots=True)
class Numeral:
    text: str
    start: int
    end: int  # After any currency sign, which is no part of `text`.
    readings: tuple[Reading, ...]  # "1,092" has two, and a number past MOST_DIGITS has none.
    sign: int = 0  # 0 when none is written.
    percent: bool = False
    money: bool = False
    scale: str = ""

    @property
    def whole(self) -> int | None:
        """The value, if it is written with digits alone."""
        is_bare = self.readings and self.text.isdecimal() and not self.money
        return int(self.text) if is_bare else None

    @property
    def year(self) -> int | None:
        return self.whole if re.fullmatch(YEAR, self.text) else None

    @property
    def short(self) -> bool:
        """So few digits that it could easily match something by chance."""
        return any(value < 100 * step for value, _, step in self.readings[:1])

    def signed(self, value: float) -> float:
        return -value if self.sign < 0 else value

    def fraction(self, value: float) -> float:
        """A reading's value as data often holds it: 0.2 for "20%"."""
        return value / 100 if self.percent else value


def numerals(text: str) -> Iterator[Numeral]:
    """Each number in the text, leaving out digits that are part of a name."""
    last = None
    for found in _scan(text):
        if last and last.end == found.start and last.scale in MYRIADS and last.readings:
            last = _continued(last, found)
            continue
        if last:
            lends_unit = (found.scale or found.percent) and last.text[-1].isdigit()
            is_range = lends_unit and RANGE.fullmatch(text, last.end, found.start)
            yield _share_unit(last, found) if is_range else last
        last = found
    if last:
        yield last


def _continued(first: Numeral, rest: Numeral) -> Numeral:
    base = first.readings[0].value
    readings = tuple(reading._replace(value=base + reading.value) for reading in rest.readings)
    return replace(rest, text=first.text + rest.text, start=first.start, readings=readings)


def _share_unit(first: Numeral, second: Numeral) -> Numeral:
    """In "1.2-1.5M" and "10 to 12%" the unit may belong to both."""
    sizes = SCALES.get(second.scale, (0.01,))
    more = (reading.times(size) for reading in first.readings for size in sizes)
    return replace(first, readings=(*first.readings, *more))


def _scan(text: str) -> Iterator[Numeral]:
    for match in NUMERAL.finditer(text):
        start, digits = match.start("digits"), match["digits"]
        before = text[max(0, start - 12) : start]
        money = bool(MONEY_BEFORE.search(before) or match["currency"])
        if (not money and NAME_BEFORE.search(before)) or NAME_AFTER.match(text, match.end()):
            continue
        sign = 0
        if match["sign"] and not JOINED.match(text, match.start()):
            start, sign = match.start(), 1 if match["sign"][0] == "+" else -1
        scale = (match["scale"] or "").lower()
        sizes = SCALES.get(scale, (1,))
        if money or match["scale"] == "M":
            sizes = tuple(size for size in sizes if size > 1) or sizes
        power = 10.0 ** int(match["power"][1:]) if match["power"] else 1
        readings = tuple(
            reading.times(size * power)
            for reading in _readings(digits.translate(SEPARATORS))
            for size in sizes
        )
        end = match.start("currency") if match["currency"] else match.end()
        if readings or len(digits) > MOST_DIGITS:
            percent = bool(match["percent"])
            written = text[start:end]
            yield Numeral(written, start, match.end(), readings, sign, percent, money, scale)
        elif digits.count(".") < 2 or "," in digits:  # "1,2,3" is a list, and "1.2.3" a version.
            yield from parts(digits, match.start("digits"))


def parts(digits: str, start: int) -> Iterator[Numeral]:
    """The numbers in "101,102" or "5 100", if that was never one number."""
    for part in re.finditer(r"\d{1,40}(?:\.\d{1,40})?", digits):
        readings = tuple(_readings(part[0]))
        yield Numeral(part[0], start + part.start(), start + part.end(), readings)


def _readings(digits: str) -> Iterator[Reading]:
    if len(digits) > MOST_DIGITS:
        return
    if not digits.isascii():
        digits = "".join(str(int(c)) if c.isdecimal() else c for c in digits)
    splits = [(digits, "")]
    if decimal := re.fullmatch(r"(.*)([.,])(\d+)", digits):
        whole, point, fraction = decimal.groups()
        if point not in whole:
            splits.append((whole or "0", fraction))
    for whole, fraction in splits:
        if whole.isdecimal() or GROUPED.fullmatch(whole):
            bare = re.sub(r"\D", "", whole)
            step = 10.0 ** -len(fraction)
            zeros = 0 if fraction or not int(bare) else len(bare) - len(bare.rstrip("0"))
            yield Reading(float(f"{bare}.{fraction}"), step, step * 10**zeros)
