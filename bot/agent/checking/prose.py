"""An answer's text, cut into sentences and table cells."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from bot.agent.checking.words import SYNONYMS

FIGURE = "\ue000"  # Stands for a reference while the words around it are read.
NEAR = 160  # Characters. Words farther than this from a figure say nothing about it.
_SENTENCE_END = re.compile(
    r"\n|[;。]|(?<!\bvs)(?<!\bapprox)(?<!\b[a-z]\.[a-z])(?<!\b(?:no|mr|dr|st))[.!?](?= |$)"
)
WORD = re.compile(r"\b(?!(?:the|and)\b)[^\W_]+")  # Names are written with and without these.
_RULE = re.compile(r"[ |:]*-[-| :]*")


@dataclass(frozen=True)
class Span:
    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Prose:
    def __init__(self, text: str) -> None:
        self.text = text
        self.plain = plain(text)
        ends = (end for end in _SENTENCE_END.finditer(self.plain) if self._ends_sentence(end))
        self._starts = [0, *(end.end() for end in ends), len(text) + 1]
        self.words = list(WORD.finditer(self.plain))
        self.places = defaultdict[str, list[int]](list)  # Of the words, by their first letters.
        for place, word in enumerate(self.words):
            self.places[word[0][:3]].append(place)

    def of(self, span: Span) -> str:
        return self.plain[span.start : span.end]

    def sentence(self, span: Span) -> Span:
        place = bisect_right(self._starts, span.start)
        return Span(self._starts[place - 1], self._starts[place])

    def before(self, span: Span) -> str:
        return self.plain[max(self.sentence(span).start, span.start - NEAR) : span.start]

    def after(self, span: Span) -> str:
        return self.plain[span.end : min(self.sentence(span).end, span.end + NEAR)]

    def between(self, first: Span, second: Span) -> str:
        return self.plain[first.end : second.start]

    def line(self, at: int) -> Span:
        end = self.text.find("\n", at)
        return Span(self.text.rfind("\n", 0, at) + 1, len(self.text) if end < 0 else end)

    def heading(self, span: Span) -> Span | None:
        """The head of the column of a Markdown table that this stands in."""
        line = self.line(span.start)
        place = self.text.count("|", line.start, span.start)
        while line.start and "|" in (row := self.text[line.start : line.end]):
            line = self.line(line.start - 1)
            if _RULE.fullmatch(row):
                cells = list(re.finditer(r"(?:^|(?<=\|))[^|]*", self.text[line.start : line.end]))
                start, end = cells[min(place, len(cells) - 1)].span()
                return Span(line.start + start, line.start + end)
        return None

    def _ends_sentence(self, end: re.Match[str]) -> bool:
        return end[0] == "\n" or self.text[self.line(end.start()).start] != "|"


def plain(text: str) -> str:
    """In lower case, without accents and emphasis. Each character keeps its place."""
    return "".join(map(_plain_character, text))


def stem(word: str) -> str:
    """The same for "Invoices" and "order"."""
    single = re.sub(r"(?<=\w{3})ies$", "y", word)
    single = re.sub(r"(?<=\w\w[^su])s$", "", single)
    return SYNONYMS.get(single, single)


@cache
def _plain_character(character: str) -> str:
    if character in "*_`" or character.isspace():
        return "\n" if character == "\n" else " "
    if character in "–—−’":
        return "'" if character == "’" else "-"
    return unicodedata.normalize("NFD", character.lower())[0]
