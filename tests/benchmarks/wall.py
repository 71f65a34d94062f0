"""What the wall costs, each figure beside a baseline from the same run.

python -m tests.benchmarks.wall
"""

import sqlite3
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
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
VIEWS = [f"CREATE VIEW v{n} AS SELECT * FROM sales WHERE id > {n}" for n in range(5000)]
LARGE = {
    "postgresql": "generate_series(1, 3000000) AS rows(n)",
    "duckdb": "range(60000000) AS rows(n)",
}
HEAVY = "SELECT kind, count(*), avg(sqrt(n)) FROM events GROUP BY kind ORDER BY kind"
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
    cpu = time.process_time()
    (clock,) = in_turns([call], repeats)
    return clock, (time.process_time() - cpu) / (repeats + 1) * 1000


def in_turns(calls, repeats):
    """Each one's median in milliseconds. Taking turns gives them the same load on the machine."""
    clocks = [[] for _ in calls]
    for _ in range(repeats + 1):
        for call, clock in zip(calls, clocks, strict=True):
            started = time.perf_counter()
            call()
            clock.append(time.perf_counter() - started)
    return [statistics.median(clock[1:]) * 1000 for clock in clocks]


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


def engine_rows(name, url, bare):
    """`bare` runs SQL on a connection of the driver's that stays open."""
    with closing(Source("default", url)) as source:
        scope = source.scope_of({"orders", "events"})

        def peak(sql):
            return peak_megabytes(lambda: attempt(scope.query, sql, QueryLimits()))

        for label, sql, repeats in [("small", QUERY, 200), ("heavy", HEAVY, 9)][
            : 1 + (name in LARGE)
        ]:
            calls = partial(scope.query, sql, QueryLimits()), partial(bare, sql)
            wall, direct = in_turns(calls, repeats)
            print(
                f"{name:11}{label} query {wall:6.1f} ms, direct {direct:6.1f} ms: "
                f"{wall / direct:.2f}x, or 1.2x {wall - 1.2 * direct:+.1f} ms"
            )
        small = peak(QUERY)
        rows, cell = peak(MANY_ROWS) / small, peak(HUGE_CELL.get(name, HUGE_CELL[""])) / small
        print(f"{name:11}memory to a small query's: 10M rows {rows:.2f}x, 500 MB cell {cell:.2f}x")


def set_up(name):
    if name not in LARGE:
        return SETUP
    return *SETUP, f"CREATE TABLE events AS SELECT n, n % 7 AS kind FROM {LARGE[name]}", "ANALYZE"


def engines(folder, stack):
    for name, connect in (("sqlite", sqlite3.connect), ("duckdb", duckdb.connect)):
        path = folder / f"shop.{name}"
        with closing(connect(path)) as connection:
            for statement in set_up(name):
                connection.execute(statement)
            connection.commit()
        options = {"read_only": True} if name == "duckdb" else {}
        cursor = stack.enter_context(closing(connect(path, **options))).cursor()
        engine_rows(name, f"{name}:///{path}", lambda sql, c=cursor: c.execute(sql).fetchall())
    with closing(Source("default", f"duckdb:///{path}")) as source:
        scope = source.scope_of({"orders"})
        clock, _ = milliseconds(lambda: (path.touch(), scope.query(QUERY, QueryLimits())), 9)
        print(f"duckdb     small query after the file was written: {clock:.1f} ms")
    for name, kind in (("postgresql", servers.Postgres), ("mariadb", servers.MariaDB)):
        with servers.running(kind) as server:
            url = server.create_database("shop")
            server.execute("shop", *set_up(name))
            with server.connect("shop") as connection:
                cursor = connection.cursor()
                engine_rows(name, url, lambda sql, c=cursor: (c.execute(sql), c.fetchall()))
            server.execute("shop", *VIEWS)
            catalog_row(name, url)


def catalog_row(name, url):
    with closing(Source("default", url)) as source:
        started = time.perf_counter()
        source.catalog()
        first, started = time.perf_counter() - started, time.perf_counter()
        current = source.refresh(QueryLimits())
        again = f"{(time.perf_counter() - started) * 1000:.0f} ms" if current else "put off"
    print(f"{name:11}catalog of 5,000 views: first load {first:.2f} s, a look for changes {again}")


def guard_and_catalog(folder):
    path = folder / "wide.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(";".join(["BEGIN", *SETUP, *VIEWS, "COMMIT"]))
    catalog_row("sqlite", f"sqlite:///{path}")
    with closing(Source("default", f"sqlite:///{path}")) as source:
        everything = frozenset(source.catalog())
        scope = source.scope_of(everything)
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
