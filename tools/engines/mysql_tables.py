"""Asks MySQL or MariaDB whether a statement opens a table that is not granted.

The statement is prepared, never run, with a placeholder for each granted table. The server counts
the tables that a session opens, also through views and functions, and that count must not move.
This needs no privilege, and does not rest on the guard's reading of the statement.
"""

import re

import pymysql
from pymysql.constants import ER
from pymysql.cursors import Cursor

from tools.engines import mysql_errors
from tools.engines.failures import outside_grants
from tools.errors import ToolError
from tools.guard.syntax import Syntax
from tools.sources.relations import Relation

_UNCOUNTED_SCHEMA = "information_schema"
_PLACEHOLDER = f"{_UNCOUNTED_SCHEMA}.engines"
_COUNTERS = """
    SHOW SESSION STATUS
    WHERE variable_name IN ('Table_open_cache_hits', 'Table_open_cache_misses', 'Opened_views')
"""
_TOO_MANY_PREPARED, _NOT_PARTITIONED = 1461, 1747
# These can end the preparing before all tables are open, in a statement that would itself run.
_EARLY_ERRORS = (
    ER.PARSE_ERROR,
    ER.NONUNIQ_TABLE,
    ER.UNSUPPORTED_PS,
    _TOO_MANY_PREPARED,
    _NOT_PARTITIONED,
)


def require_granted(cursor: Cursor, sql: str, relations: list[Relation], syntax: Syntax) -> None:
    """A granted table must be written as `schema`.`table`, with an alias."""
    if _UNCOUNTED_SCHEMA in sql.lower():
        raise outside_grants()
    emptied = sql
    for relation in relations:
        emptied = re.sub(rf"(?<!`){re.escape(_name(relation, syntax))}(?!`)", _PLACEHOLDER, emptied)
    try:
        # The first time, the server may also open its own tables, to load a function.
        if _opens_tables(cursor, emptied) and _opens_tables(cursor, emptied):
            raise outside_grants()
    except pymysql.Error as error:
        if error.args[0] not in _EARLY_ERRORS:
            raise
        _prepare(cursor, sql)  # For an error in the statement's own words.
        raise ToolError(
            "refused", "It is not clear which tables this reads. Give each its own alias."
        ) from None


def is_counted(cursor: Cursor, relations: list[Relation], syntax: Syntax) -> bool:
    """A server that only speaks MySQL's protocol may keep no such count."""
    return any(_opens_tables(cursor, f"SELECT 1 FROM {_name(r, syntax)}") for r in relations[:10])


def _name(relation: Relation, syntax: Syntax) -> str:
    return f"{syntax.quote(relation.schema)}.{syntax.quote(relation.table)}"


def _opens_tables(cursor: Cursor, sql: str) -> bool:
    before = _counters(cursor)
    try:
        _prepare(cursor, sql)
    except pymysql.Error as error:
        # The placeholder lacks the columns, but the server opens every table before it looks.
        if error.args[0] in _EARLY_ERRORS or not mysql_errors.is_mistake(error):
            raise
    return _counters(cursor) != before


def _prepare(cursor: Cursor, sql: str) -> None:
    cursor.execute("PREPARE datadesk_check FROM %s", [sql])


def _counters(cursor: Cursor) -> object:
    cursor.execute(_COUNTERS)
    return cursor.fetchall()
