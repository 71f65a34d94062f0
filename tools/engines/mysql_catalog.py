"""Reads the catalog of MySQL or MariaDB, and the login's rights."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from pymysql.cursors import Cursor

from tools.engines import versions
from tools.engines.base import login_warnings
from tools.guard.syntax import Syntax
from tools.sources.catalog import Catalog, Naming, Routines
from tools.sources.relations import Column, ForeignKey

_OWN_SCHEMAS = "table_schema NOT IN ('mysql', 'information_schema', 'performance_schema', 'sys')"
_TABLES = f"""
    SELECT table_schema, table_name, table_type, table_comment FROM information_schema.tables
    WHERE {_OWN_SCHEMAS} AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED', 'VIEW')
"""
_COLUMNS = f"""
    SELECT table_schema, table_name, column_name, column_type, column_comment
    FROM information_schema.columns WHERE {_OWN_SCHEMAS} ORDER BY ordinal_position
"""
_KEYS = f"""
    SELECT table_schema, table_name, constraint_name, referenced_table_schema,
        referenced_table_name, column_name, referenced_column_name
    FROM information_schema.key_column_usage WHERE {_OWN_SCHEMAS}
    ORDER BY constraint_name, ordinal_position
"""
_VIEWS = f"""
    SELECT table_schema, table_name, view_definition FROM information_schema.views
    WHERE {_OWN_SCHEMAS}
"""
_FUNCTIONS = """
    SELECT routine_schema, routine_name, routine_definition FROM information_schema.routines
    WHERE routine_schema <> 'sys' AND routine_type = 'FUNCTION'
"""
_SUPERUSER = r"ALL PRIVILEGES ON \*\.\*|\bSUPER\b|CREATE USER"
_WRITES = r"\b(ALL PRIVILEGES|INSERT|UPDATE|DELETE|DROP|ALTER|CREATE)\b"
_FILES = r"\bFILE\b"


def _all(cursor: Cursor, sql: str) -> list[Any]:
    cursor.execute(sql)
    return list(cursor.fetchall())


def read(cursor: Cursor, syntax: Syntax) -> Catalog:
    ((database, folds_case),) = _all(cursor, "SELECT database(), @@lower_case_table_names")
    naming = Naming(
        replace(syntax, case="ignore") if folds_case else syntax, [database] if database else []
    )
    columns = defaultdict(list)
    for schema, table, *column in _all(cursor, _COLUMNS):
        columns[schema, table].append(Column(*column))

    pairs = defaultdict(list)
    for *key, own, theirs in _all(cursor, _KEYS):
        pairs[tuple(key)].append((own, theirs))
    primary, foreign = {}, defaultdict(list)
    for (schema, table, constraint, *target), found in pairs.items():
        own, theirs = zip(*found, strict=True)
        if target[1]:
            foreign[schema, table].append(ForeignKey(own, naming.name(*target), theirs))
        elif constraint == "PRIMARY":
            primary[schema, table] = own

    views, functions = _all(cursor, _VIEWS), _all(cursor, _FUNCTIONS)
    known = versions.from_sql(views + functions)
    known |= {(schema, view): "" for schema, view, sql in views if not sql}  # No SHOW VIEW.
    relations = [
        naming.relation(
            schema,
            table,
            "view" if kind == "VIEW" else "table",
            columns[schema, table],
            "" if kind == "VIEW" else comment,  # A view's is the word VIEW, or an error.
            primary.get((schema, table), ()),
            foreign[schema, table],
            known.get((schema, table), "" if kind == "VIEW" else versions.TABLE),
        )
        for schema, table, kind, comment in _all(cursor, _TABLES)
        if columns[schema, table]
    ]
    shadowing = frozenset(name.lower() for schema, name, _ in functions if schema == database)
    return naming.catalog(relations, routines=Routines(shadowing))


def warnings(cursor: Cursor) -> list[str]:
    lines = (line.partition(" TO ")[0] for (line,) in _all(cursor, "SHOW GRANTS"))
    rights = re.sub("`[^`]*`", "", "\n".join(lines))
    found = login_warnings(
        superuser=bool(re.search(_SUPERUSER, rights)),
        writes=bool(re.search(_WRITES, rights)),
        reaches_files=bool(re.search(_FILES, rights)),
    )
    if unseen := [view for _, view, sql in _all(cursor, _VIEWS) if not sql]:
        found.append(
            f'its login cannot see how the view "{unseen[0]}" is defined, so the bot cannot tell '
            "when it is narrowed. Grant the login SHOW VIEW on each view that it can read."
        )
    return found
