"""Which rows a figure belongs to, going by the names in its sentence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.agent.checking.mentions import Mention
from bot.agent.checking.prose import FIGURE, Prose, Span
from bot.agent.checking.words import COMPARED_WITH, any_of
from bot.agent.references.tables import Cell, Table

# Between a figure and a name after it: "454 in 2021", "$523 (USA)", "56 Canadian orders".
_ATTACHES = re.compile(
    rf" *\(?|[ )]*(?: (?!{COMPARED_WITH}|{any_of('up down and while but')})[a-z]+){{0,3}}"
    rf" +{any_of('in for on from at by during im en')}(?: +(?:the|both))? +"
)
# "176 units for $174 in 2025" and "$1,672 on 295 orders for weekdays" name one row twice.
_GOES_WITH_NEXT = re.compile(
    rf"(?: +[a-z]+){{0,2}} +(?:\(|(?:for|on|across|over|worth) +)[$€£]?{FIGURE}"
    rf"|(?: +[a-z]+){{0,2}} +(?:from|and|of)(?: +(?:the|our))? +{FIGURE}(?: +\w+)? +[a-z]+s\b"
)
_JOINS_NAMES = re.compile(rf" *(?:,|,? *(?:&|{any_of('and und y et e')}))(?: +the)? *")
_JOINS_FIGURES = re.compile(
    r" *(?:,|,? *and|to|→)? *"
    rf"|(?: +\w+)?,? +{any_of('vs versus against compared_(?:with|to)')}\.? +"
)
_IS_OTHER_SIDE = re.compile(rf"{COMPARED_WITH}\.?(?: +the)? +$")
_OWNS = re.compile(
    r"(?:'s(?: +\w+){0,3}| *[(:])? *[$€£]?|,? +(?:at|wh(?:ich|ose|o)\b[a-z ]*) +|, +with +"
)
_IS_OBJECT = re.compile(rf"(?:{COMPARED_WITH}|\b(?:from|on))\.?(?: +(?:the|in))? +$")
_CONTINUES = re.compile(
    rf"\W*{any_of('it its that they their he his she her this these those both each in by there')}"
    rf"|\W*{any_of('we the on which so das sie es')}"
)
_TURNS = re.compile(rf"{COMPARED_WITH}|{any_of('and but while whereas')}|[\d{FIGURE}]")
_ALL = re.compile(any_of("each both tied? all apiece"))


@dataclass(frozen=True)
class Named:
    groups: list[frozenset[int]]  # "Hungary and Ireland have 6 each" names two.
    nearest: Mention
    distance: int
    attached: bool  # The name is in the same phrase as the figure.

    @property
    def rows(self) -> frozenset[int]:
        return frozenset[int]().union(*self.groups)


class Naming:
    def __init__(
        self, prose: Prose, figures: Sequence[Span], mentions: Mapping[Table, list[list[Mention]]]
    ) -> None:
        self._prose, self._figures, self._mentions = prose, figures, mentions
        self._places = {figure: place for place, figure in enumerate(figures)}

    def subject(self, figure: Span, first: Cell, second: Cell) -> Cell | None:
        """Of two cells that are compared, the one that the sentence is about."""
        sentence, named = self._prose.sentence(figure), []
        for cell, other in ((first, second), (second, first)):
            for name in (name for names in self._mentions[cell.table] for name in names):
                is_shared = other.table is cell.table and other.row in name.rows
                if cell.row in name.rows and not is_shared and sentence.holds(name):
                    if _IS_OBJECT.search(self._prose.before(name)):
                        return other
                    named += [(name.start, cell)] if name.start < figure.start else []
        return max(named, key=lambda each: each[0])[1] if named else None

    def rows(self, figure: Span, table: Table, carry: bool = True) -> Named | None:
        """The nearest name decides. Others narrow its rows down, if they are several."""
        place, mentions = self._places[figure], self._mentions[table]
        sentence = self._prose.sentence(figure)
        found = [self._names(place, each, sentence) for each in mentions]
        if carry and (any(found) or self._continues(sentence)):
            for at, each in enumerate(mentions):
                found[at] = found[at] or self._carried(place, each, sentence)
        ranked = sorted(filter(None, found), key=lambda names: _distance(figure, names[-1]))
        if not ranked:
            return None
        groups, nearest = [name.rows for name in ranked[0]], ranked[0][-1]
        for names in ranked[1:]:
            if names[-1].start == nearest.start or any(len(group) > 1 for group in groups):
                groups = [group & name.rows for group in groups for name in names]
        attached = nearest.start > figure.start and self._is_attached(place, nearest)
        return Named(groups, nearest, _distance(figure, nearest), attached)

    def _names(self, place: int, mentions: list[Mention], sentence: Span) -> list[Mention]:
        prose, figure = self._prose, self._figures[place]
        heading = prose.heading(figure)
        if heading and (above := [name for name in mentions if heading.holds(name)]):
            return above[:1]
        earlier = [name for name in mentions if sentence.holds(name) and name.end <= figure.start]
        later = [name for name in mentions if sentence.holds(name) and name.start >= figure.end]
        if later and self._is_attached(place, later[0]):
            return later[:1]
        position, size = self._series(place)
        if 1 < size <= len(distinct := list({name.rows: name for name in earlier}.values())):
            return [distinct[position - size]]
        # In "Metal earns less than Latin: $261", the figure is still Metal's.
        subjects = [
            name
            for name in earlier
            if not _IS_OTHER_SIDE.search(prose.before(name))
            or _OWNS.fullmatch(prose.between(name, figure))
        ]
        if not subjects:
            # "At $90, Prague leads."
            is_next = later and not _TURNS.search(prose.between(figure, later[0]))
            return later[:1] if is_next else []
        names = subjects[-1:]
        while len(subjects) > len(names):
            gap = prose.between(subjects[-len(names) - 1], names[0])
            if not _JOINS_NAMES.fullmatch(gap) or (len(names) == 1 and gap.strip() == ","):
                break
            names = subjects[-len(names) - 1 :]
        is_own = prose.between(names[-1], figure).strip() == "("
        shared = _ALL.search(prose.plain, sentence.start, sentence.end)
        return names[-1:] if is_own and not shared else names

    def _is_attached(self, place: int, name: Mention) -> bool:
        prose, figure = self._prose, self._figures[place]
        for following in self._figures[place + 1 : place + 3]:
            phrase = prose.between(figure, following) + FIGURE + prose.after(following)
            if following.end <= name.start and _GOES_WITH_NEXT.match(phrase):
                figure = following
        gap, after = prose.between(figure, name), prose.after(name)
        has_its_own = re.match(rf" *[(:] *[$€£\d{FIGURE}]", after) and not gap.endswith(" in ")
        return not (has_its_own or after.startswith("'s")) and bool(_ATTACHES.fullmatch(gap))

    def _series(self, place: int) -> tuple[int, int]:
        """Its position among figures such as "12, 9 and 5" or "$195 vs. $190", and their number."""

        def joined(at: int) -> bool:
            if not 0 < at < len(self._figures):
                return False
            gap = self._prose.between(self._figures[at - 1], self._figures[at])
            return bool(_JOINS_FIGURES.fullmatch(gap))

        first, last = place, place
        while joined(first):
            first -= 1
        while joined(last + 1):
            last += 1
        return place - first, last - first + 1

    def _continues(self, sentence: Span) -> bool:
        """Whether it goes on about the last thing named: "It has 12", or an item of a list."""
        text = self._prose.plain[sentence.start : sentence.end]
        return bool(_CONTINUES.match(text) or re.match(r" *[-•|]| {2}", text))

    def _carried(self, place: int, mentions: list[Mention], sentence: Span) -> list[Mention]:
        earlier = [name for name in mentions if name.end <= sentence.start]
        if not earlier:
            return []
        last = self._prose.sentence(earlier[-1])
        distinct = list({name.rows: name for name in earlier if last.holds(name)}.values())
        position, size = self._series(place)
        return [distinct[position if size == len(distinct) else 0]]


def _distance(figure: Span, name: Span) -> int:
    return max(figure.start - name.end, name.start - figure.end)
