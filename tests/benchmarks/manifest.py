"""What a 48 MB dbt manifest adds to the first question after a start.

Run: python -m tests.benchmarks.manifest
"""

import json
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.rig import EMPTY, SALES, Rig
from tests.scripted import says

MODELS, COLUMNS, TRIES = 3000, 40, 3
WORDS = """the amount of each order customer invoice refund product region payment campaign ticket
visit supplier stock price margin contract renewal lead account shipment discount in net gross
when it was first last seen""".split()  # noqa: SIM905


def manifest():
    """Every column has its own description, and every fifth of them names another model."""
    rng = random.Random(1)

    def described(name):
        text = f"{' '.join(rng.choices(WORDS, k=27))}. {' '.join(rng.choices(WORDS, k=27))}."
        other = f" From fct_{rng.randrange(MODELS)}.id." if rng.random() < 0.2 else ""
        return {"name": name, "description": text + other}

    nodes = {
        f"model.shop.fct_{number}": described(f"fct_{number}")
        | {
            "resource_type": "model",
            "columns": {f"field_{n}": described(f"field_{n}") for n in range(COLUMNS)},
        }
        for number in range(MODELS)
    }
    return json.dumps({"nodes": nodes})


def first_question(rig, channel):
    """The least of a few starts, in seconds."""
    seconds = []
    for _ in range(TRIES):
        rig.start()
        started = time.perf_counter()
        rig.ask("What is the net margin by region?", says("I cannot tell."), channel=channel)
        seconds.append(time.perf_counter() - started)
        rig.stop()
    return min(seconds)


def main():
    with TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
        columns = ", ".join(f"field_{n} INTEGER" for n in range(COLUMNS))
        names = [f"fct_{number}" for number in range(MODELS)]
        tables = "".join(f"CREATE TABLE {name} ({columns});" for name in names)
        rig.sql(f"BEGIN; {tables} COMMIT")
        rig.cli("allow", SALES, *names[:20])
        rig.cli("allow", EMPTY, *names[: MODELS // 2])
        channels = {"22 views": SALES, f"{MODELS // 2:,} views": EMPTY}
        bare = {name: first_question(rig, channel) for name, channel in channels.items()}
        file = Path(folder, "manifest.json")
        print(f"{file.write_text(manifest()) / 1e6:.0f} MB")
        rig.cli("context", "import", file)
        for name, channel in channels.items():
            seconds = first_question(rig, channel)
            ratio = seconds / bare[name]
            print(f"{name}: {bare[name]:.2f} s without, {seconds:.2f} s with, {ratio:.1f} times")


if __name__ == "__main__":
    main()
