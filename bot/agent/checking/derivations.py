"""Whether a figure is a sum, difference, ratio, share or change of what stands near it.

Fifty rows give thousands of such values, and among those any figure would find a match. So the
operands are the figures stated beside it and the rows named there, the operation is the one its
words announce, and a match counts only if it was unlikely to be chance.
"""

import math
import re
from collections.abc import Iterator
from itertools import permutations

from bot.agent.checking import cues
from bot.agent.checking.claims import Claim
from bot.agent.checking.operands import LIST_REACH, Operand, Operands
from bot.agent.checking.tables import Table

# The highest chance of an accidental match that is accepted, by what the wording announces.
CHANCE_IF_ANNOUNCED = 0.05
CHANCE_IF_SILENT = 0.005
CHANCE_IF_ANOTHER_IS_ANNOUNCED = 0.0005
FEW_RIVALS = 4  # Among so few announced values, a match counts whatever the chance.

Candidate = tuple[float, bool]  # A value, and whether the wording announces its operation.


def derive(claim: Claim) -> float | None:
    """The exact value that the figure stands for, or None."""
    if any(column.table in claim.named for column in claim.under):
        return None  # It stands where a cell belongs.
    operands = Operands(claim)
    unstated = [each.value for each in operands.subjects if each not in operands.stated]
    if claim.figure.sign < 0 and not claim.percent and any(claim.fits(-v) for v in unstated):
        return None  # A named row's own value, with the wrong sign.
    operations = _Operations(claim, operands)
    chance = CHANCE_IF_ANOTHER_IS_ANNOUNCED if operations.any_announced else CHANCE_IF_SILENT
    for group in (operations.of_pairs(), operations.of_columns(), _asked(claim)):
        candidates = list(group)
        announced = {value for value, is_announced in candidates if is_announced}
        value = _unlikely_match(claim, announced, CHANCE_IF_ANNOUNCED, FEW_RIVALS)
        if value is None:
            value = _unlikely_match(claim, {value for value, _ in candidates}, chance)
        if value is not None:
            return value
    return None


def _unlikely_match(claim: Claim, values: set[float], chance: float, few: int = 0) -> float | None:
    """A match, unless so many values are of about its size that one was likely to fit."""
    step = claim.figure.readings[0].round_step if claim.figure.readings else 0
    for low, high in claim.ranges:
        for value in sorted(v for v in values if low <= abs(v) <= high and claim.fits(v)):
            rivals = len({abs(v) for v in values if low / 2 <= abs(v) <= high * 2})
            spread = 1.5 * abs(value)  # The rivals lie between half and twice its size.
            if rivals <= few or rivals * max(high - low, step) <= chance * spread:
                return value
    return None


class _Operations:
    """Which operations a figure's words announce, and what each operation would give."""

    def __init__(self, claim: Claim, operands: Operands) -> None:
        self.claim, self.operands = claim, operands
        words, direction = claim.words, _direction(claim)
        self.up = direction > 0 or bool(cues.UP.search(words))
        self.down = direction < 0 or bool(cues.DOWN.search(words))
        self.differs = self.up or self.down or bool(cues.DIFFERENCE.search(words))
        self.adds = claim.announces_sum
        self.divides = bool(cues.TIMES.match(claim.after) or cues.RATIO.search(words))
        self.multiplies = "=" in claim.before and bool(cues.PRODUCT.search(words))
        self.shares = bool(cues.SHARE.search(words))
        self.may_share = self.shares or not self.differs
        self.remains = bool(cues.REST.search(words))
        self.any_announced = self.differs or self.adds or self.divides

    def of_pairs(self) -> Iterator[Candidate]:
        percent = self.claim.percent
        for a, b in self.operands.pairs(adds=self.adds, differs=self.differs):
            if a.percent != b.percent:
                if a.percent and not percent:  # "15% of 200"
                    yield a.value * b.value / 100, self.shares
            elif percent and not a.percent:
                yield from self._change_or_share(a.value, b.value)
            else:
                if b.value:
                    yield a.value / b.value, self.divides
                yield a.value * b.value, self.multiplies
                yield from self._difference_or_sum(a, b)

    def of_columns(self) -> Iterator[Candidate]:
        """Shares of a total, subtotals, what remains, and means."""
        claim, sums = self.claim, list(self.operands.sums())
        yield from ((each.value, self.adds) for each in sums if each.percent == claim.percent)
        together = sums and cues.CONCLUDES.search(claim.words)
        for part in sums if together else (*self.operands.subjects, *sums):
            yield from self._share_or_rest(part)
        for table in self.operands.tables:
            if not table.cut:
                yield from self._of_whole(table)

    def _change_or_share(self, value: float, base: float) -> Iterator[Candidate]:
        if not base:
            return
        change = (value - base) / abs(base) * 100
        if self.up == self.down or self.up == (change > 0):  # "Up 5%" is not a fall.
            yield change, self.differs or not self.shares
        if self.may_share and (abs(value) <= abs(base) or self.claim.after.startswith(" of")):
            yield value / base * 100, True

    def _difference_or_sum(self, a: Operand, b: Operand) -> Iterator[Candidate]:
        readings = self.claim.figure.readings
        if readings and min(abs(a.value), abs(b.value)) < readings[0].step:
            return  # An operand too small to show would pass the other off as a sum.
        if a.column is not b.column and not (self.differs or self.adds):
            return
        if a.value >= b.value or self.down or not self.up:
            yield a.value - b.value, self.differs
        # With nothing to say which, two numbers out of a column are not "the total".
        if self.operands.subjects or (a.column and b.column and a.column is not b.column):
            yield a.value + b.value, self.adds

    def _share_or_rest(self, part: Operand) -> Iterator[Candidate]:
        percent = self.claim.percent
        total = part.column.total if part.column else None
        if percent and part.percent:
            yield 100 - part.value, self.remains
        elif total and self.remains:
            yield (total - part.value) * (100 / total if percent else 1), True
        elif total and percent and self.may_share:
            yield part.value / total * 100, True

    def _of_whole(self, table: Table) -> Iterator[Candidate]:
        claim = self.claim
        averages = bool(cues.MEAN.search(claim.words))
        for column in table.measures:
            if column.total is not None:
                yield column.total / len(column.numbers), averages
                if claim.percent and self.adds:
                    yield 100, True
        if claim.percent:
            return
        totals = [column.total for column in table.measures[:4] if column.total]
        yield from ((a / b, self.divides) for a, b in permutations(totals, 2))
        if self.remains:  # "... and 45 more"
            named = claim.page.named((claim.figure.start - LIST_REACH, claim.figure.start))
            yield table.size - len(named.get(table, ())), True


def _direction(claim: Claim) -> int:
    """In "Spain: -5" the sign is part of a value, and in "95 (-5)" it announces a change."""
    earlier = claim.page.within((claim.sentence[0], claim.figure.start))
    follows_figures = len(earlier) > 1 or re.search(r"\d\S* \($", claim.before)
    aside = claim.before.endswith("(") and follows_figures
    return claim.figure.sign if claim.percent or aside else 0


def _asked(claim: Claim) -> Iterator[Candidate]:
    """Arithmetic on the question's own numbers: "What is 2 + 2?"."""
    evidence = claim.page.evidence
    for text, numbers in evidence.sums_asked[-3:]:
        # Beside a query, "the total for the top 5 in 30 days" is no sum to be worked out.
        if evidence.tables and not cues.ARITHMETIC.search(text):
            continue
        values = [n.signed(n.fraction(n.readings[0].value)) for n in numbers]
        adds, differs = bool(cues.SUM.search(text)), bool(cues.DIFFERENCE.search(text))
        scales = bool(cues.PRODUCT.search(text) or cues.RATIO.search(text))
        yield from ((sum(values), adds), (math.prod(values), scales or "%" in text))
        for a, b in permutations(values, 2):
            yield from ((a + b, adds), (a - b, differs), (a * b, scales))
            if b and claim.figure.percent:
                yield from ((a / b * 100, True), ((a - b) / b * 100, True))
            elif b:
                yield a / b, scales
