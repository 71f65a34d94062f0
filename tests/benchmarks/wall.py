"""What the wall costs, each figure beside a baseline from the same run.

python -m tests.benchmarks.wall
"""

import sqlite3
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import duckdb
import psutil
import sqlglot

from tests import servers
from tools.errors import ToolError
from tools.results import QueryLimits
from tools.sources.source import Source

SETUP = (
    "CREATE TABLE sales (id INTEGER, status VARCHAR(9), amount INTEGER)",
    "INSERT INTO sales VALUES " + ", ".join(f"({n}, 's{n % 5}', {n})" for n in range(1000)),
    "CREATE VIEW orders AS SELECT * FROM sales",
)
QUERY = "SELECT status, sum(amount) FROM orders WHERE id > 5 GROUP BY status ORDER BY 2 DESC"
MANY_ROWS = "SELECT * FROM orders a, orders b, orders c WHERE c.id < 10"
HUGE_CELL = {"sqlite": "SELECT zeroblob(500000000)", "": "SELECT repeat('x', 500000000)"}
TOO_MUCH = {
    "40 nested calls": "SELECT " + "date(" * 40 + "1" + ")" * 40,
    "25 nested date()": "SELECT " + "date(" * 25 + "1" + ")" * 25,
    "1 MB of text": "SELECT " + "1+" * 500_000 + "1",
}


def milliseconds(call, repeats=50):
    """The median on the clock, and the mean of this process's CPU."""
    call()
    cpu, clock = time.process_time(), []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        clock.append(time.perf_counter() - started)
    return statistics.median(clock) * 1000, (time.process_time() - cpu) / repeats * 1000


def attempt(call, *arguments):
    with suppress(ToolError):
        call(*arguments)


def peak_megabytes(call):
    """This process's highest resident memory during a call."""
    process, peak = psutil.Process(), 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(call)
        while not running.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.002)
        running.result()
    return max(peak, process.memory_info().rss) / 1e6


def engine_row(name, url, bare):
    with closing(Source("default", url)) as source:
        scope = source.scope_of(frozenset({"orders"}))

        def peak(sql):
            return peak_megabytes(lambda: attempt(scope.query, sql, QueryLimits()))

        clock, cpu = milliseconds(lambda: scope.query(QUERY, QueryLimits()))
        baseline, _ = milliseconds(bare)
        small = peak(QUERY)
        rows, cell = peak(MANY_ROWS) / small, peak(HUGE_CELL.get(name, HUGE_CELL[""])) / small
    print(
        f"{name:11} query {clock:5.1f} ms, {clock / baseline:5.1f}x the bare driver's "
        f"{baseline:.2f} ms; bot CPU {cpu:.1f} ms; peak memory to a small query's: "
        f"10M rows {rows:.2f}x, 500 MB cell {cell:.2f}x"
    )


def engines(folder, stack):
    for name, connect in (("sqlite", sqlite3.connect), ("duckdb", duckdb.connect)):
        path = folder / f"shop.{name}"
        with closing(connect(path)) as connection:
            for statement in SETUP:
                connection.execute(statement)
            connection.commit()
        options = {"read_only": True} if name == "duckdb" else {}
        cursor = stack.enter_context(closing(connect(path, **options))).cursor()
        engine_row(name, f"{name}:///{path}", lambda c=cursor: c.execute(QUERY).fetchall())
    for name, kind in (("postgresql", servers.Postgres), ("mariadb", servers.MariaDB)):
        with servers.running(kind) as server:
            url = server.create_database("shop")
            server.execute("shop", *SETUP)
            with server.connect("shop") as connection:
                cursor = connection.cursor()
                engine_row(name, url, lambda c=cursor: (c.execute(QUERY), c.fetchall()))


def guard_and_catalog(folder):
    path = folder / "wide.sqlite"
    views = (f"CREATE VIEW v{n} AS SELECT * FROM sales" for n in range(5000))
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(";".join(["BEGIN", *SETUP, *views, "COMMIT"]))
    with closing(Source("default", f"sqlite:///{path}")) as source:
        started = time.perf_counter()
        everything = frozenset(source.catalog())
        print(f"catalog of 5,000 views: first load {time.perf_counter() - started:.2f} s")
        scope = source.scope_of(everything)
        one = frozenset({"orders"})
        many, few = (
            milliseconds(lambda g=g: source.scope_of(g), 2000)[0] for g in (everything, one)
        )
        print(f"scope again, 5,000 grants: {many:.4f} ms, {many / few:.1f}x one grant's")
        guard, _ = milliseconds(lambda: scope.check(QUERY), 500)
        parse, _ = milliseconds(lambda: sqlglot.parse_one(QUERY, read="sqlite"), 500)
        print(f"guard: {guard:.2f} ms, {guard / parse:.1f}x sqlglot's parse alone")
        for name, sql in TOO_MUCH.items():
            _, cpu = milliseconds(lambda sql=sql: attempt(scope.check, sql), 2)
            print(f"refusing {name}: {cpu:.1f} ms of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as opened:
        guard_and_catalog(Path(scratch))
        engines(Path(scratch), opened)
