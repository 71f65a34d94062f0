"""How many altered figures the figure check catches, and how many right answers it flags.

python -m tests.benchmarks.figures [--seed N] [--show N]
"""

import argparse
import json
import random
import re
import statistics
import time
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from bot.agent.figures import unverified
from tests.benchmarks.answers import ALTERATIONS, Figure, Writer
from tools.errors import ToolError
from tools.results import QueryLimits, Result
from tools.sources.source import Source
from tools.sql.provenance import provenance

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
TODAY = "Today is Saturday 2026-12-26."
ANSWERS_PER_QUERY = 4


def public_results():
    """Each distinct SQLite query of Defog and Spider, with its question and its real result."""
    for suite, folder in (("defog", "defog"), ("spider", "spider/databases")):
        lines = map(json.loads, (DATA / suite / "questions.jsonl").read_text().splitlines())
        by_database = defaultdict(dict)
        for line in lines:
            if line["dialect"] == "sqlite":
                by_database[line["db"]].setdefault(line["sql"], line["question"])
        for name, queries in by_database.items():
            for path in (DATA / folder).glob(f"{name}.sqlite"):
                source = Source(name, f"sqlite:///{path}")
                scope = source.scope_of(frozenset(source.catalog()))
                for sql, question in queries.items():
                    try:
                        yield question, scope.query(sql, QueryLimits())
                    except ToolError as error:
                        print(f"Left out, {error.kind}: {sql[:80]}")
                source.close()


def text(parts):
    return "".join(map(str, parts))


def alterations(parts, rng):
    """For each kind, the answer with one figure, chosen at random, altered in that way."""
    places = [i for i, part in enumerate(parts) if isinstance(part, Figure)]
    for kind, alter in ALTERATIONS.items() if places else ():
        place = rng.choice(places)
        figure = parts[place]
        number = alter(figure, rng)
        # 41.75 is as rightly written 41.7 as 41.8.
        if abs(number - figure.exact) > abs(figure.number - figure.exact):
            yield kind, place, replace(figure, number=number)


def swap(parts, rng):
    """A real value given to the wrong row."""
    places = [i for i, part in enumerate(parts) if isinstance(part, Figure) and part.others]
    for place in rng.sample(places, min(1, len(places))):
        if others := [each for each in parts[place].others if str(each) != str(parts[place])]:
            yield "", place, rng.choice(others)


def occurs(number, question, result):
    """Whether an altered figure happens to be a number that is there, if in another place."""
    source = f"{question} {result.rows} {len(result.rows)}"
    return number in map(Decimal, re.findall(r"-?\d+(?:\.\d+)?", source))


def measure(cases, seed):
    """Outcomes by group, each with the answer that it came from."""
    rng = random.Random(seed)
    groups = defaultdict(list)
    for question, result in cases:
        for _ in range(ANSWERS_PER_QUERY):
            parts = Writer(result, rng).answer()
            flagged = unverified(text(parts), [result], [question, TODAY])
            groups["right answers flagged"].append((bool(flagged), f"{flagged} {text(parts)}"))
            for kind, place, wrong in (*alterations(parts, rng), *swap(parts, rng)):
                answer = text([*parts[:place], wrong, *parts[place + 1 :]])
                found = unverified(answer, [result], [question, TODAY])
                caught = any(str(wrong).rstrip(".") in figure for figure in found)
                note = f"{parts[place]} -> {wrong} | {question} | {result.sql}\n{answer}"
                names = ["apart: another row's value"]
                if kind:
                    digits = "1 or 2" if len(wrong.number.as_tuple().digits) < 3 else "3 or more"
                    rows = "20 to 50" if len(result.rows) >= 20 else "under 20"
                    names = ["altered figures caught", f"by kind: {kind}", f"by digits: {digits}"]
                    where = "is" if occurs(wrong.number, question, result) else "is not"
                    names += [f"by luck: it {where} in the rows or question"]
                    names += [f"by origin: {wrong.origin}", f"by rows: {rows}"]
                for name in names:
                    groups[name].append((caught, note))
    return groups


def milliseconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return (time.process_time() - started) * 1000


def report_speed(cases):
    """Against the time that tracing the query's SQL takes, which is mostly sqlglot's parse."""
    rng = random.Random(0)
    parses, checks = [], []
    for question, result in cases:
        answer = text(Writer(result, rng).answer())
        provenance.cache_clear()
        parses.append(milliseconds(provenance, result.sql, result.dialect, tuple(result.columns)))
        provenance.cache_clear()
        checks.append(milliseconds(unverified, answer, [result], [question, TODAY]))
    check, parse = statistics.median(checks), statistics.median(parses)
    print(f"\nMedian check: {check:.2f} ms, {check / parse:.1f} times tracing its SQL (included)")

    results = [
        Result(
            sql=f"SELECT * FROM shops_{n}",
            dialect="sqlite",
            views=["shops"],
            columns=["shop", *"abcdefghi"],
            kinds=["text", *["number"] * 9],
            rows=[[f"S{row}", *(rng.randrange(10**6) for _ in range(9))] for row in range(50)],
            seconds=0,
        )
        for n in range(20)
    ]
    lines = (
        f"S{rng.randrange(50)} has {rng.choice(rng.choice(results).rows)[1]}, up {n % 99}% or {n}."
        for n in range(2000)
    )
    worst = milliseconds(unverified, " ".join(lines)[:40_000], results, [TODAY])
    print(f"40,000 characters, 20 results: {worst:.0f} ms, {worst / check:.0f} times the median")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--show", type=int, default=0, help="print this many of each error")
    options = parser.parse_args()
    if not DATA.is_dir():
        raise SystemExit(f"The public data is not at {DATA}.")
    cases = list(public_results())
    groups = measure(cases, options.seed)
    print(f"{len(cases)} queries, seed {options.seed}")
    for name, outcomes in sorted(groups.items()):
        hits = sum(hit for hit, _ in outcomes)
        print(f"{name:45} {hits / len(outcomes):7.2%}  {hits:,} of {len(outcomes):,}")
    for name, error in (("right answers flagged", True), ("altered figures caught", False)):
        notes = [note for hit, note in groups[name] if hit == error]
        for note in random.Random(0).sample(notes, min(options.show, len(notes))):
            print(f"\n--- {name}: {note[:700]}")
    report_speed(cases)


if __name__ == "__main__":
    main()
