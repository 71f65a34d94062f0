"""Reads one DuckDB file, in a worker process.

As on SQLite, a statement is first bound in an empty database that has only the shapes of the
granted relations, and can open no file. See duckdb_shapes.py.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import duckdb

from tools.engines.duckdb_file import Connection, DuckDBFile
from tools.engines.duckdb_shapes import Shapes
from tools.engines.failures import outside_grants, too_large, without_data
from tools.engines.values import Caps, Rows, collect
from tools.engines.worker import serve
from tools.errors import absent

MEMORY_BYTES = 1536 * 2**20  # For the process; DuckDB's own limit leaves some memory uncounted.
_HERE = "database_name = current_database()"
# A nested schema is listed under its last name alone, so its tables would pose as another's.
_NOT_NESTED = (
    "schema_oid IN (SELECT oid FROM system.main.duckdb_schemas() WHERE parent_schema IS NULL)"
)
# Any other type is given in DuckDB's own spelling. As a timedelta, a year would be 360 days.
_NATIVE = re.compile(
    r"BOOLEAN|U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DOUBLE|DECIMAL.*\)|VARCHAR|BLOB"
)


def catalog(file: DuckDBFile) -> dict[str, Any]:
    with _reading(file) as database:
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
            "database": file.name,
        }


def query(
    file: DuckDBFile,
    shapes: Shapes,
    sql: str,
    granted: list[list[str]],
    caps: list[int],
    extra: list[str],
) -> Rows:
    with _reading(file) as database:
        columns, types = shapes.bind(sql, database, granted, extra)
        database.execute(_with_casts(sql, types))
        return collect(columns, iter(database.fetchone, None), Caps(*caps))


def _listed(database: Connection, objects: str, fields: str, rest: str = "") -> list[Any]:
    """Each row starts with its schema's name."""
    return database.execute(
        f"SELECT schema_name, {fields} FROM system.main.duckdb_{objects}()"
        f" WHERE {_HERE} AND {_NOT_NESTED} {rest}"
    ).fetchall()


def _with_casts(sql: str, types: list[str]) -> str:
    if all(map(_NATIVE.fullmatch, types)):
        return sql
    outputs = []
    for number, kind in enumerate(types, 1):
        output = f"#{number}" if _NATIVE.fullmatch(kind) else f"CAST(#{number} AS VARCHAR)"
        # By way of text, a FLOAT's 0.1 does not become 0.10000000149.
        outputs.append(f"CAST({output} AS DOUBLE)" if kind == "FLOAT" else output)
    return f"SELECT {', '.join(outputs)} FROM ({sql}\n)"


@contextmanager
def _reading(file: DuckDBFile) -> Iterator[Connection]:
    try:
        with file.reading() as database:
            yield database
    except duckdb.OutOfMemoryException:
        file.close()
        raise too_large() from None
    except (duckdb.CatalogException, duckdb.PermissionException):
        raise outside_grants() from None
    except duckdb.IOException:  # A file under a view. The error would name it.
        raise absent([]) from None
    except duckdb.Error as error:
        file.close()  # Some errors leave the database unusable.
        raise without_data(str(error).partition("Error: ")[2]) from None


def main(path: str) -> None:
    file = DuckDBFile(path)
    serve(
        {"catalog": partial(catalog, file), "query": partial(query, file, Shapes(file))},
        MEMORY_BYTES,
        when_idle=file.close,
    )
