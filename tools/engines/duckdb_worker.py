"""Reads one DuckDB file, in a worker process.

The file is opened for each query, so that a writer can have it in between. As on SQLite, a
statement is first bound in an empty database that has only the shapes of the granted relations.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

import duckdb

from tools.engines.failures import BEING_WRITTEN, outside_grants, too_large, without_data
from tools.engines.values import Caps, Rows, collect
from tools.engines.worker import quote, serve
from tools.errors import ToolError, not_read_only

Connection = duckdb.DuckDBPyConnection

MEMORY_BYTES = 1536 * 2**20  # For the process; DuckDB's own limit leaves some memory uncounted.
_SETTINGS: dict[str, Any] = {
    "memory_limit": "1GB",
    "threads": 2,
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
}
_LOCK = "SET enable_external_access = false; SET lock_configuration = true"
_HERE = "database_name = current_database()"
# A nested schema is listed under its last name alone, so its tables would pose as another's.
_NOT_NESTED = (
    "schema_oid IN (SELECT oid FROM system.main.duckdb_schemas() WHERE parent_schema IS NULL)"
)


def catalog(path: str) -> dict[str, Any]:
    with _open(path) as database:
        columns = defaultdict(list)
        fields = "table_name, column_name, data_type, coalesce(comment, '')"
        for schema, table, *column in _listed(database, "columns", fields, "ORDER BY column_index"):
            columns[schema, table].append(column)

        primary, foreign = {}, defaultdict(list)
        fields = """table_name, constraint_type, constraint_column_names,
            referenced_table, referenced_column_names"""
        for schema, table, kind, own, *target in _listed(database, "constraints", fields):
            if kind == "PRIMARY KEY":
                primary[schema, table] = own
            elif kind == "FOREIGN KEY":
                foreign[schema, table].append([own, *target])

        relations = [
            {
                "schema": schema,
                "table": table,
                "kind": kind,
                "description": comment or "",
                "columns": columns[schema, table],
                "primary_key": primary.get((schema, table), []),
                "foreign_keys": foreign[schema, table],
            }
            for kind in ("table", "view")
            for schema, table, comment in _listed(
                database, f"{kind}s", f"{kind}_name, comment", "AND NOT internal"
            )
        ]
        macros = database.execute(
            "SELECT schema_name, function_name, macro_definition"
            f" FROM system.main.duckdb_functions() WHERE {_HERE} AND NOT internal"
        ).fetchall()
        views = database.execute(
            "SELECT schema_name, view_name, sql FROM system.main.duckdb_views()"
            f" WHERE {_HERE} AND NOT internal"
        ).fetchall()
        return {
            "relations": relations,
            "macros": [macro[:2] for macro in macros],
            "definitions": views + macros,
            "database": _name(database),
        }


def query(
    path: str,
    empty: Connection,
    sql: str,
    granted: list[list[str]],
    caps: list[int],
    extra: list[str],
) -> Rows:
    with _open(path) as database:
        home = quote(_name(database))
        empty.execute(f"ATTACH IF NOT EXISTS ':memory:' AS {home}")
        with closing(empty.cursor()) as shapes:  # Closing it rolls the shapes back.
            _copy_shapes(database, shapes.execute(f"USE {home}; BEGIN"), home, granted)
            _copy_macros(database, shapes, [f for f in extra if f.split(".")[-1] in sql.lower()])
            _bind(sql, shapes)
        bound = database.sql(sql)
        database.execute(_with_intervals_as_text(sql, [str(kind) for kind in bound.types]))
        return collect(bound.columns, iter(database.fetchone, None), Caps(*caps))


def _listed(database: Connection, objects: str, fields: str, rest: str = "") -> list[Any]:
    """Each row starts with its schema's name."""
    return database.execute(
        f"SELECT schema_name, {fields} FROM system.main.duckdb_{objects}()"
        f" WHERE {_HERE} AND {_NOT_NESTED} {rest}"
    ).fetchall()


def _with_intervals_as_text(sql: str, types: list[str]) -> str:
    """As a timedelta, a year would be 360 days."""
    if not any("INTERVAL" in kind for kind in types):
        return sql
    outputs = (
        f"CAST(#{number} AS VARCHAR)" if "INTERVAL" in kind else f"#{number}"
        for number, kind in enumerate(types, 1)
    )
    return f"SELECT {', '.join(outputs)} FROM ({sql}\n)"


@contextmanager
def _open(path: str) -> Iterator[Connection]:
    try:
        database = duckdb.connect(path, read_only=True, config=_SETTINGS)
    except duckdb.Error as error:
        locked = "Could not set lock" in str(error)
        reason = BEING_WRITTEN if locked else "DuckDB cannot open it"
        raise ToolError("down", reason) from None
    with closing(database):
        try:
            yield database.execute(_LOCK)
        except duckdb.OutOfMemoryException:
            raise too_large() from None
        except (duckdb.CatalogException, duckdb.PermissionException):
            raise outside_grants() from None
        except duckdb.Error as error:
            raise without_data(str(error).partition("Error: ")[2]) from None


def _copy_shapes(
    database: Connection, shapes: Connection, home: str, granted: list[list[str]]
) -> None:
    for schema, table in granted:
        name = f"{home}.{quote(schema)}.{quote(table)}"
        try:
            described = database.execute(f"DESCRIBE {name}").fetchall()
        except duckdb.BinderException:  # A broken view. The error would quote its definition.
            raise outside_grants() from None
        columns = ", ".join(f"{quote(column)} {kind}" for column, kind, *_ in described)
        shapes.execute(f"CREATE SCHEMA IF NOT EXISTS {home}.{quote(schema)}")
        shapes.execute(f"CREATE TABLE {name} ({columns})")


def _copy_macros(database: Connection, shapes: Connection, names: list[str]) -> None:
    """Those that an admin allowed. One that reads past the grants is left out."""
    listing = f"""SELECT schema_name, parameters, function_type = 'table_macro', macro_definition
        FROM duckdb_functions() WHERE {_HERE} AND lower(function_name) = ?"""
    for name in (name.split(".")[-1] for name in names):
        for schema, parameters, is_table, body in database.execute(listing, [name]).fetchall():
            head = f"{quote(schema)}.{quote(name)}({', '.join(map(quote, parameters))})"
            with suppress(duckdb.Error):
                shapes.execute(f"CREATE SCHEMA IF NOT EXISTS {quote(schema)}")
                shapes.execute(f"CREATE MACRO {head} AS {'TABLE' if is_table else ''} {body}")


def _bind(sql: str, shapes: Connection) -> None:
    """An error from here can name nothing but what is granted."""
    try:
        kinds = [statement.type.name for statement in shapes.extract_statements(sql)]
        if kinds == ["SELECT"]:
            shapes.sql(sql)  # Binds it, and runs nothing.
        elif kinds == ["MULTI"] and "pivot" in sql.lower():
            with suppress(duckdb.BinderException):  # Its columns come from rows; here are none.
                shapes.execute(sql)
        else:
            raise not_read_only()
    except duckdb.OutOfMemoryException:
        raise too_large() from None
    except duckdb.Error as error:
        if isinstance(error, duckdb.PermissionException) or "Table with name" in str(error):
            raise outside_grants() from None
        raise ToolError("invalid", str(error).partition("\n\nLINE ")[0]) from None


def _name(database: Connection) -> str:
    return str(database.execute("SELECT system.main.current_database()").fetchall()[0][0])


def main(path: str) -> None:
    empty = duckdb.connect(config=_SETTINGS).execute(_LOCK)
    serve({"catalog": partial(catalog, path), "query": partial(query, path, empty)}, MEMORY_BYTES)
