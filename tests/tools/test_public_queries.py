"""Defog's and Spider's gold queries: allowed with their tables, refused without any one."""

import json
import re
import shutil
from collections import defaultdict

import pytest

from tests.tools.databases import ROOMY, Database, failure, shared
from tools.engines.values import to_json

pytestmark = pytest.mark.long

READS_CLOCK = re.compile(r"now|current_time", re.IGNORECASE)


def load(collection, name, database):
    folder = shared(f"data/{collection}")
    if database.server:
        return database.execute((folder / f"{name}.sql").read_text())
    if file := next(folder.rglob(f"{name}.sqlite"), None):
        return shutil.copyfile(file, database.path)
    return database.execute(*(folder / f"schemas/{name}.sql").read_text().split(";"))


def bare_rows(database, sql):
    if not database.server:
        return database.execute(sql)
    from psycopg.types.string import TextLoader

    with database.server.connect(database.name) as connection:
        connection.adapters.register_loader("interval", TextLoader)
        return connection.execute(sql).fetchall()


@pytest.mark.parametrize(
    ("collection", "dialect", "engine", "count"),
    [
        ("defog", "postgres", "postgresql", 197),
        ("defog", "sqlite", "sqlite", 197),
        ("spider", "sqlite", "sqlite", 656),
    ],
)
def test_public_queries_need_exactly_their_tables(
    request, tmp_path, collection, dialect, engine, count
):
    lines = shared(f"data/{collection}/questions.jsonl").read_text().splitlines()
    questions = [q for q in map(json.loads, lines) if q["dialect"] == dialect]
    assert len(questions) == count
    by_database = defaultdict(dict)
    for question in questions:
        by_database[question["db"]][question["sql"]] = question["tables"]

    for name, queries in by_database.items():
        database = Database(engine, request, tmp_path, f"public_{name.lower()}")
        load(collection, name, database)
        source = database.source()
        everything = frozenset(source.catalog())
        for sql, tables in queries.items():
            needed = frozenset(map(source.resolve, tables))
            rows = source.scope_of(needed).query(sql, ROOMY).rows
            bare = to_json(bare_rows(database, sql))
            if READS_CLOCK.search(sql):
                assert len(rows) == len(bare), sql
            else:
                assert rows == bare, sql
            for table in needed:
                assert (
                    failure(source.scope_of(everything - {table}).check, sql).kind == "missing"
                ), sql
        source.close()
