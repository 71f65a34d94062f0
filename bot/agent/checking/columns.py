"""Which column a typed number belongs to, going by its unit and the words beside it."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from bot.agent.checking.numerals import Numeral
from bot.agent.checking.prose import plain, stem
from bot.agent.checking.words import SMALL_WORDS
from bot.agent.references.tables import Table
from tools.render.numbers import is_currency, name_words

_MONEY = {"revenue", "price", "amount", "cost", "value", "profit", "total", "fee", "cent", "paid"}
_COUNT = {"count", "n", "num", "number"}
_RATE = {"rate", "ratio", "share", "pct", "percent", "margin", "growth", "change", "fraction"}
_SECONDS = {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "hr": 3600, "h": 3600}
_SECONDS |= {"day": 86400, "week": 604800, "year": 31557600}
_MILLISECONDS = {"ms": 1, "millisecond": 1} | {name: 1000 * n for name, n in _SECONDS.items()}
_BYTES = {"byte": 1} | {f"{size}b": 1000**n for n, size in enumerate("kmgt", 1)}
_BYTES |= {f"{size}ib": 1024**n for n, size in enumerate("kmgt", 1)}
_SCALES = (_MILLISECONDS, _BYTES)


@dataclass(frozen=True)
class Column:
    table: Table
    index: int

    @property
    def heading(self) -> str:
        return self.table.result.columns[self.index]

    @cached_property
    def name(self) -> list[str]:
        return list(map(plain, name_words(self.heading)))

    @cached_property
    def words(self) -> set[str]:
        return set(map(stem, self.name)) - (SMALL_WORDS - {"no", "total"})

    @cached_property
    def sql_words(self) -> set[str]:
        """`COUNT(DISTINCT CustomerId) AS n` counts customers."""
        return set(map(stem, name_words(self.table.source.expressions[self.index]))) - SMALL_WORDS

    @cached_property
    def numbers(self) -> list[Decimal]:
        return [number for number in self.table.numbers[self.index] if number is not None]

    @cached_property
    def percent_factor(self) -> int | None:
        """What its values are multiplied by to give a percentage, if they can give one."""
        unit, sql = self.table.units[self.index], self.table.source.expressions[self.index]
        if unit or self.is_count:
            return {"%": 1, "ratio": 100}.get(unit)
        if re.search(r"\b100(?:\.0*)? \*|\* 100\b(?!\.0*[1-9])", sql):
            return 1
        if all(abs(number) <= 1 for number in self.numbers):
            return 100
        return 1 if self.words & _RATE else None

    @cached_property
    def is_count(self) -> bool:
        if any(number % 1 for number in self.numbers) or self.table.units[self.index]:
            return False
        counted = self.table.source.expressions[self.index].startswith("COUNT(")
        is_plural = bool(self.name) and self.name[-1].endswith("s") and not self.words & _MONEY
        return counted or is_plural or bool(self.words & _COUNT) or not self.is_money

    @cached_property
    def is_money(self) -> bool:
        if unit := self.table.units[self.index]:
            return is_currency(unit)
        sql = self.table.source.expressions[self.index].lower()
        return bool(self.words & _MONEY or re.search("|".join(_MONEY), sql))

    def factor(self, numeral: Numeral, noun: str) -> Decimal | None:
        """What turns a cell into a number of this kind. None if the column cannot give one."""
        counts_things = noun.endswith("s") and noun not in SMALL_WORDS
        if self.index in self.table.identifiers:
            return None if numeral.money or numeral.percent or counts_things else Decimal(1)
        if not self.numbers or (numeral.ordinal and not self.words & {"rank", "position"}):
            return None
        if numeral.percent:
            return Decimal(self.percent_factor) if self.percent_factor else None
        units = [word.removesuffix("s") if word != "ms" else word for word in self.name]
        units = [self.table.units[self.index].removesuffix("s"), *units]
        own = next(((s, s[u]) for u in units for s in _SCALES if u in s and u != "min"), None)
        said = noun if noun == "ms" else noun.removesuffix("s")
        if numeral.money:
            others = [Column(self.table, other) for other in self.table.columns]
            has_better = any(other.is_money and not other.is_count for other in others)
            counts = self.is_count and (
                has_better or "count" in self.sql_words or self.words & _COUNT
            )
            if own or counts or self.table.units[self.index] in ("%", "ratio"):
                return None
            return Decimal("0.01" if "cent" in self.words else 1)
        if own and said in own[0]:
            return Decimal(own[1]) / Decimal(own[0][said])
        if any(said in scale for scale in _SCALES) and said not in self.sql_words | self.words:
            return None if own or self.is_count or self.is_money else Decimal(1)
        is_amount = self.is_money and not self.is_count
        return None if is_amount and counts_things and stem(noun) not in self.words else Decimal(1)

    def score(self, words: list[str], first_counts_more: bool) -> float:
        """How well these words name it: "tracks sold" names `units` better than `tracks`."""
        stems = list(map(stem, words))
        score = len(self.words & {*stems}) + len((self.sql_words - self.words) & {*stems}) / 4
        if first_counts_more and stems:
            qualifies = {s for s, w in zip(stems[1:], words[1:], strict=True) if w[-1] != "s"}
            score += 0.75 if self.words & qualifies else 0.5 if stems[0] in self.words else 0
        return score
