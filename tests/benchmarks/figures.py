"""Replays pairs of right and wrong answers that type every figure, and counts the marks.

python -m tests.benchmarks.figures [PAIRS.jsonl] [--show]
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from bot.agent.figures.writer import MARK, write_figures
from tools.results import QueryLimits
from tools.sources.source import Source

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
TODAY = "Today is Saturday, 2026-12-26."


def marks(text):
    """The marked figures, without currency signs."""
    return Counter(bare(each) for each in re.findall(rf"(\d[\d.,]*)[^\d\n]{{0,20}}?{MARK}", text))


def bare(figure):
    return re.sub(r"^\D+|\D+$", "", figure)


def is_caught(pair, right, wrong):
    """A direction word counts if the figure beside it is marked, or one that was not before."""
    if pair["kind"] != "direction" or re.search(r"\d", pair["wrong_figure"]):
        return bare(pair["wrong_figure"]) in marks(wrong)
    at = next(i for i, (a, b) in enumerate(zip(right, wrong, strict=False)) if a != b)
    sentence = next(each for each in re.finditer(r"(?:\.\d|[^.\n])+", wrong) if each.end() > at)
    figures = re.finditer(rf"\b(?!20\d\d\b)\d[\d.,]*(?:\D{{0,18}}?({MARK}))?", sentence[0])
    at -= sentence.start()
    nearest = min(figures, key=lambda each: abs(sum(each.span()) / 2 - at - 4), default=None)
    return bool(nearest and nearest[1]) or bool(marks(wrong) - marks(right))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("pairs", nargs="?", type=Path, default=DATA / "answers" / "pairs.jsonl")
    parser.add_argument("--show", action="store_true", help="print each answer with its marks")
    arguments = parser.parse_args()
    source = Source("chinook", f"sqlite:///{next(DATA.rglob('chinook.sqlite'))}")
    scope = source.scope_of(frozenset(source.catalog()))
    kinds, missed, totals = Counter(), Counter(), Counter()
    for pair in map(json.loads, arguments.pairs.read_text().splitlines()):
        queries = enumerate(pair["queries"], 1)
        results = {f"r{n}": scope.query(sql, QueryLimits()) for n, sql in queries}
        given = [pair["question"], TODAY]
        right, wrong = (write_figures(pair[key], results, given) for key in ("right", "wrong"))
        caught = is_caught(pair, right.text, wrong.text)
        plain = [cell for cell in pair.get("plain_cells", []) if bare(cell) in marks(right.text)]
        kinds[pair["kind"]] += 1
        missed[pair["kind"]] += not caught
        totals.update(
            {
                "right answers": 1,
                "right answers with a mark": bool(right.unverified),
                "plain cells": len(pair.get("plain_cells", [])),
                "plain cells marked": len(plain),
            }
        )
        if arguments.show:
            print(pair["id"], "plain:" * bool(plain), *plain, repr(right.text))
            print(*right.problems, sep="\n") if plain else None
            print(*([] if caught else ["MISSED", pair["wrong_figure"], repr(wrong.text)]))
    source.close()
    for kind in sorted(kinds):
        print(f"{kind:<12} {missed[kind]} of {kinds[kind]} wrong figures unmarked")
    print(f"{'all':<12} {missed.total()} of {kinds.total()}", dict(totals))


if __name__ == "__main__":
    main()
