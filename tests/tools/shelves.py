"""Shelves over real databases, for the tests of the tools and the overview."""

import json
import sqlite3
from contextlib import ExitStack, closing, contextmanager

from tools.descriptions import Descriptions
from tools.overview import Librarian
from tools.profiler import Profiler
from tools.results import QueryLimits
from tools.sources import Source
from tools.toolbox import run_tool

SHOP = """
CREATE TABLE salaries (id INTEGER PRIMARY KEY, grade TEXT);
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, name TEXT, country TEXT, email TEXT,
    agent INTEGER REFERENCES salaries(id)
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id), month TEXT, total REAL
);
INSERT INTO salaries VALUES (1, 'CANARY');
INSERT INTO customers VALUES (1, 'Müller', 'DE', 'm@example.com', 1), (2, 'O''Hara', 'ES', '', 1);
INSERT INTO orders VALUES (1, 1, '2026-01', 10.5), (2, 2, '2026-02', 20), (3, 2, '2026-03', 30);
"""


def numbers(count):
    """The start of a SQLite query over n(i), from 1 to `count`."""
    return f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})"


def write(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"BEGIN; {script}; COMMIT")
    return f"sqlite:///{path}"


class Library:
    def __init__(self, stack, url, profiler=None, **options):
        self.source = stack.enter_context(closing(Source("default", url)))
        # So patient that a busy machine changes no outcome.
        librarian = Librarian(profiler=profiler or Profiler(patience=120), **options)
        self.librarian = stack.enter_context(closing(librarian))
        self.descriptions = Descriptions()

    def shelf(self, *grants, descriptions=None):
        scope = self.source.scope(frozenset(grants or self.source.catalog()))
        return self.librarian.shelf(scope, descriptions or self.descriptions)


@contextmanager
def library(url, **options):
    with ExitStack() as stack:
        yield Library(stack, url, **options)


def call(shelf, name, limits=None, **arguments):
    return run_tool(name, json.dumps(arguments), shelf, limits or QueryLimits())
