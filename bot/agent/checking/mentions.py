"""Where an answer names the rows of a result."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from bot.agent.checking.dates import PARTS, Date, dates_in
from bot.agent.checking.prose import WORD, Prose, Span, plain
from bot.agent.checking.words import OTHER_NAMES, SMALL_WORDS
from bot.agent.references.tables import Cell, Table
from tools.render.numbers import name_words

LONGEST_LABEL = 200
_FILTER_VALUE = re.compile(r"(?i)(?:=|between|like)\s*(?:date\s*)?'([^']+)'")


@dataclass(frozen=True)
class Mention(Span):
    rows: frozenset[int]  # Empty for a period that the result does not have.
    is_date: bool = False


def mentions_of(table: Table, prose: Prose, dates: list[Date]) -> list[list[Mention]]:
    """One list, in the text's order, for each label column and for each part of a date."""
    found: list[list[Mention]] = []
    for column in table.labels:
        cells = (Cell(table, row, column) for row in table.rows)
        labels = {cell.row: cell.label for cell in cells if cell.is_data}
        found += _of_labels(labels, table.result.columns[column], prose, dates)
    if len(table.rows) == 1:
        # A total for one country or one month is named by its filter.
        for label in _FILTER_VALUE.findall(table.result.sql):
            found += _of_labels({0: label.strip("%")}, "", prose, dates)
    return [each for each in found if each]


def _of_labels(
    labels: Mapping[int, str], heading: str, prose: Prose, dates: list[Date]
) -> Iterator[list[Mention]]:
    periods = {row: _period(label, heading) for row, label in labels.items() if label != "NULL"}
    if periods and all(periods.values()):
        for part in PARTS:
            values = {row: period[part] for row, period in periods.items() if part in period}
            if len(set(values.values())) >= min(2, len(periods)):
                yield [
                    Mention(date.start, date.end, _rows_with(value, values), is_date=True)
                    for date in dates
                    if (value := date.parts.get(part))
                ]
        return
    scores: dict[tuple[int, int], dict[int, float]] = defaultdict(dict)
    for row, label in labels.items():
        for name in {label, *(name for names in OTHER_NAMES if label in names for name in names)}:
            find = _as_words if re.search(r"[^\W\d_]", name) else _as_digits
            for start, end, share in find(name[:LONGEST_LABEL], heading, prose):
                scores[start, end][row] = max(share, scores[start, end].get(row, 0))
    found: list[Mention] = []
    for (start, end), shares in sorted(scores.items(), key=lambda each: (each[0][0], -each[0][1])):
        if not found or found[-1].end <= start:
            found.append(Mention(start, end, _rows_with(max(shares.values()), shares)))
    yield found


def _rows_with(value: float, by_row: Mapping[int, float]) -> frozenset[int]:
    return frozenset(row for row in by_row if by_row[row] == value)


def _period(label: str, heading: str) -> dict[str, int]:
    if label.isdecimal() and len(label) < 3:
        return {part: int(label) for part in ("month", "quarter") if part in name_words(heading)}
    first = next(iter(dates_in(label[:40])), None)
    is_whole = first and not first.start and re.fullmatch(r"([ T]\d\d:.*)?", label[first.end :])
    return first.parts if first and is_whole else {}


def _as_words(label: str, heading: str, prose: Prose) -> Iterator[tuple[int, int, float]]:
    """Each run of the label's words, and its share of them: "Margaret" for "Margaret Park"."""
    wanted = WORD.findall(plain(label))
    for first, word in enumerate(wanted):
        for at in prose.places.get(word[:3], ()):
            run = []
            for expected, seen in zip(wanted[first:], prose.words[at : at + 40], strict=False):
                is_next_line = "\n" in prose.text[prose.words[at].end() : seen.start()]
                if is_next_line or not _is_form_of(seen[0], expected):
                    break
                run.append(seen)
            if not run:
                continue
            written = prose.text[run[0].start() : run[-1].end()]
            telling = {seen[0] for seen in run} - SMALL_WORDS - {*name_words(heading)}
            if len(run) < len(wanted):
                counts = bool(telling) and (
                    len(run) > 1 or (written[0].isupper() and len(written) > 2)
                )
            else:  # "US" and "IT" are not "us" and "it".
                counts = len(label) > 3 or not label.isupper() or written == label
            if counts:
                exact = sum(seen[0] in wanted for seen in run)
                yield run[0].start(), run[-1].end(), (len(run) + exact) / len(wanted)


def _is_form_of(word: str, label: str) -> bool:
    """As in "Agents", "Canadian" and "Brasil"."""
    if len(label) > 5 and label.isalpha() and Levenshtein.distance(word, label) == 1:
        return True
    ending = word.removeprefix(label.rstrip("aey"))
    return word == label or (len(label) > 3 and ending in ("s", "es", "as", "ies", "ian", "ians"))


def _as_digits(label: str, heading: str, prose: Prose) -> Iterator[tuple[int, int, float]]:
    """A label such as "10+" is itself. A bare 10 needs its column's name, or to open a line."""
    noun = "|".join([*name_words(heading), "#"])
    for match in re.finditer(
        rf"(?<![\d.,])[$€£]?{re.escape(plain(label))}(?![.,]?\d)", prose.plain
    ):
        span = Span(*match.span())
        before, after = prose.before(span), prose.after(span)
        is_named = re.search(rf"(?:{noun}|^\W*) *$", before) or re.match(rf"[- ]+(?:{noun})", after)
        if label.strip() and (is_named or not label.isdecimal()):
            yield span.start, span.end, 1
