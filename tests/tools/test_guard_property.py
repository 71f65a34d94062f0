"""Seeded nested queries: the guard must find the tables that SQLite's authorizer does."""

import random
import sqlite3

from tests.tools.databases import ROOMY, Database, failure

TABLES = ("a", "b", "c", "d")


class Writer:
    """Writes queries with the one column `x`. CTEs take the names of tables, to shadow them."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def name(self, table):
        spelling = self.random.choice(["{}", "{}", '"{}"', "[{}]", "`{}`", "/* c */{}"])
        return spelling.format(self.random.choice([table, table.upper()]))

    def table(self):
        return self.random.choice(["", "", "main."]) + self.name(self.random.choice(TABLES))

    def query(self, depth):
        if depth == 0 or self.random.random() < 0.6:
            return self.select(depth)
        names = self.random.sample(TABLES, self.random.randint(1, 2))
        ctes = ", ".join(f"{self.name(name)} AS ({self.query(depth - 1)})" for name in names)
        # SQLite never looks into a CTE that nothing uses.
        uses = " UNION ALL ".join(f"SELECT x FROM {self.name(name)}" for name in names)
        return f"WITH {ctes} {uses} UNION ALL {self.select(depth - 1)}"

    def select(self, depth):
        shapes = ["SELECT x FROM {t}", "SELECT x FROM {t} WHERE x IN {t}"]
        if depth:
            shapes += [
                "SELECT x FROM ({q})",
                "SELECT ({q}) + x AS x FROM {t}",
                "SELECT x FROM {t} WHERE x NOT IN ({q})",
                "SELECT l.x FROM ({t} l JOIN ({q}) r ON l.x <= r.x)",
                "SELECT x FROM {t} EXCEPT SELECT x FROM ({q})",
                "SELECT max(x) AS x FROM {t} GROUP BY x HAVING EXISTS ({q})",
                "SELECT coalesce(x, ({q})) AS x FROM {t} -- FROM d\n",
            ]
        first, *rest = self.random.choice(shapes).split("{")
        parts = (
            (self.table() if part[0] == "t" else self.query(depth - 1)) + part[2:] for part in rest
        )
        return first + "".join(parts)


def test_guard_agrees_with_the_authorizer(request, tmp_path):
    database = Database("sqlite", request, tmp_path)
    for number, table in enumerate(TABLES):
        database.execute(f"CREATE TABLE {table} AS SELECT {number} AS x UNION SELECT 9")
    source = database.source()
    bare = sqlite3.connect(database.path, cached_statements=0)
    request.addfinalizer(bare.close)
    read = set()

    def note(action, table, column, *_):
        if action == sqlite3.SQLITE_READ and column:
            read.add(table)
        return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_RECURSIVE else sqlite3.SQLITE_OK

    bare.set_authorizer(note)
    compared = 0
    for seed in range(600):
        sql = Writer(seed).query(3)
        read.clear()
        try:
            rows = bare.execute(sql).fetchall()
        except sqlite3.DatabaseError:  # A CTE that refers to itself.
            continue
        compared += 1
        result = source.scope_of(frozenset(read)).query(sql, ROOMY)
        assert (set(result.views), result.rows) == (read, [list(row) for row in rows]), sql
        for table in read:
            narrower = source.scope_of(frozenset(TABLES) - {table})
            assert failure(narrower.check, sql).kind == "missing", sql
    assert compared > 300
