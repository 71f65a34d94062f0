"""Words such as "rose", "down" and "less than", and the figure that each governs."""

import re
from dataclasses import dataclass
from decimal import Decimal

from bot.agent.checking.prose import FIGURE, Prose, Span
from bot.agent.checking.words import FALLS, LESS, MORE, RISES, any_of
from bot.agent.references.tables import BadReference

_WORD = f"({RISES}|{FALLS}|{MORE}|{LESS})"
_FILLER = any_of("by of a an about around roughly just only nearly some um un de slightly sharply")
_JOINS = any_of("and but while whereas though although despite is was were are")
_JUST_BEFORE = re.compile(rf"{_WORD}(?: +{_FILLER})* *[$€£]?$")
_JUST_AFTER = re.compile(rf"%? *(?:(?!{_JOINS})[a-z]+ +){{0,2}}?{_WORD}")
# In "up $8.00 (6.8%)", the word governs both.
_SHARED = re.compile(rf"{_WORD}(?: +by)? +[$€£]?[{FIGURE}\d.,%]+ *(?:\w+ +)?(?:\(|or )$")
_NEW_CLAUSE = re.compile(rf"{any_of('and but while whereas though although despite')}|[{FIGURE}\d]")
_NO_DIRECTION = re.compile(
    r"\b(?:ma[kd]\w+|add\w*|ended|sign\w*|br\w+) (?:up|down)\b|\bup to\b|\bgrowth\b"
    r"|\b(?:more|less|fewer) than +[$€£]?$|\b(?:19|20)\d\d\b|\bq\d"
)


@dataclass(frozen=True)
class Direction:
    word: str
    adjacent: bool  # It stands in for the figure's own sign.

    @property
    def moves(self) -> bool:
        """Whether it is about a change in time, as "rose" is and "more" is not."""
        return bool(re.fullmatch(f"{RISES}|{FALLS}", self.word))


def direction_of(figure: Span, prose: Prose, near: bool = True) -> Direction | None:
    """The word that is `near` a figure, or else the last such word in its clause."""
    before = _NO_DIRECTION.sub("", prose.before(figure))
    beside = _JUST_BEFORE.search(before) or _JUST_AFTER.match(prose.after(figure))
    if near and (found := beside or _SHARED.search(before)):
        return Direction(found[1], adjacent=True)
    clause = _NEW_CLAUSE.split(before)[-1]
    words = re.findall(_WORD, clause)
    return Direction(words[-1], adjacent="by" in clause.split()[-2:]) if words else None


def check_sign(said: Direction, change: Decimal) -> None:
    says_up = bool(re.fullmatch(f"{RISES}|{MORE}", said.word))
    if not change or says_up != (change > 0):
        truth = "no difference" if not change else "the opposite"
        raise BadReference(f'the sentence says "{said.word}", but the figures show {truth}')
