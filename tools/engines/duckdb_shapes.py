"""An empty DuckDB database with the shapes of the granted relations, and no access to files.

A statement that binds here names nothing else, and an error from here can tell of nothing else.
"""

import re
from contextlib import suppress
from itertools import pairwise

import duckdb

from tools.engines.duckdb_file import LOCK_SETTINGS, SETTINGS, Connection, DuckDBFile
from tools.engines.failures import outside_grants, too_large
from tools.engines.worker import quote
from tools.errors import ToolError, absent, not_read_only

# Other table functions read files, the catalog or SQL built as text, or change the database.
_PURE = ("generate_series", "json_each", "json_tree", "range", "unnest")
_TABLE_FUNCTIONS = """
    SELECT function_name FROM duckdb_functions() GROUP BY ALL
    HAVING bool_and(function_type IN ('table', 'table_macro', 'pragma'))
        AND bool_or(function_type <> 'pragma')
"""
_MACROS = """
    SELECT schema_name, parameters, function_type = 'table_macro', macro_definition
    FROM duckdb_functions() WHERE database_name = current_database() AND lower(function_name) = ?
"""


class Shapes:
    def __init__(self, file: DuckDBFile) -> None:
        self._file = file
        self._empty = duckdb.connect(config=SETTINGS).execute(LOCK_SETTINGS)
        listed = self._empty.execute(_TABLE_FUNCTIONS).fetchall()
        self._refused = {name for (name,) in listed}.difference(_PURE)
        self._made: tuple[list[str], Connection] | None = None

    def bind(
        self, sql: str, database: Connection, granted: list[list[str]], extra: list[str]
    ) -> tuple[list[str], list[str]]:
        """Gives the result's columns and their types."""
        if (_called(sql) & self._refused).difference(extra):
            raise outside_grants()
        home = quote(self._file.name)
        script = [f"ATTACH IF NOT EXISTS ':memory:' AS {home}; USE {home}; BEGIN"]
        script += [_table(self._file, database, schema, table) for schema, table in granted]
        macros = _macros(database, [name for name in extra if name.split(".")[-1] in sql.lower()])
        shapes = self._create(script, macros)
        try:
            kinds = [statement.type.name for statement in shapes.extract_statements(sql)]
            if kinds == ["SELECT"]:
                bound = shapes.sql(sql)  # Binds it, and runs nothing.
            elif kinds == ["MULTI"] and "pivot" in sql.lower():
                self._bind_pivot(sql, shapes)
            else:
                raise not_read_only()
        except duckdb.Error as error:
            self._forget()
            self._file.described.clear()  # The columns of a file under a view can change.
            if isinstance(error, duckdb.OutOfMemoryException):
                raise too_large() from None
            if isinstance(error, duckdb.PermissionException) or "Table with name" in str(error):
                raise outside_grants() from None
            raise ToolError("invalid", str(error).partition("\n\nLINE ")[0]) from None
        if kinds == ["MULTI"] or self._file.reads_files or macros:  # Its columns may differ there.
            bound = database.sql(sql)
        return bound.columns, [str(kind) for kind in bound.types]

    def _create(self, script: list[str], macros: list[str]) -> Connection:
        """The last shapes are kept, since a question's queries tend to read the same views."""
        if self._made is None or self._made[0] != script + macros:
            self._forget()
            shapes = self._empty.cursor().execute(";".join(script))
            for macro in macros:
                with suppress(duckdb.Error):  # One that reads past the grants is left out.
                    shapes.execute(macro)
            self._made = script + macros, shapes
        return self._made[1]

    def _forget(self) -> None:
        if self._made:
            self._made[1].close()  # That rolls the shapes back.
        self._made = None

    def _bind_pivot(self, sql: str, shapes: Connection) -> None:
        """Its columns come from rows, and here are none, so the binder may stop half-way."""
        try:
            shapes.execute(sql)
        except duckdb.BinderException:
            if self._file.reads_files:  # The other half could name one.
                raise ToolError(
                    "invalid", "List the values: PIVOT ... ON column IN (...)."
                ) from None
        finally:
            self._forget()


def _called(sql: str) -> set[str]:
    """By DuckDB's own lexer, which counts in bytes."""
    text = sql.encode()
    starts = [at for at, kind in duckdb.tokenize(sql) if kind != duckdb.token_type.comment]
    return {
        name[1].decode().lower()
        for at, following in pairwise(starts)
        if text[following : following + 1] == b"("
        and (name := re.match(rb"""["']?(\w+)""", text[at:following]))
    }


def _table(file: DuckDBFile, database: Connection, schema: str, table: str) -> str:
    home = f"{quote(file.name)}.{quote(schema)}"
    name = f"{home}.{quote(table)}"
    if name not in file.described:
        try:
            described = database.execute(f"DESCRIBE {name}").fetchall()
        except duckdb.PermissionException:
            raise ToolError(
                "invalid", f'"{table}" cannot be read: it reads a remote file, or computes a path.'
            ) from None
        except (duckdb.BinderException, duckdb.CatalogException, duckdb.IOException):
            # The error would quote the view's definition.
            raise absent([table if schema == "main" else f"{schema}.{table}"]) from None
        file.described[name] = ", ".join(
            f"{quote(column)} {kind}" for column, kind, *_ in described
        )
    return f"CREATE SCHEMA IF NOT EXISTS {home}; CREATE TABLE {name} ({file.described[name]})"


def _macros(database: Connection, names: list[str]) -> list[str]:
    """Those that an admin allowed."""
    script = []
    for name in (name.split(".")[-1] for name in names):
        for schema, parameters, is_table, body in database.execute(_MACROS, [name]).fetchall():
            head = f"{quote(schema)}.{quote(name)}({', '.join(map(quote, parameters))})"
            script.append(f"CREATE SCHEMA IF NOT EXISTS {quote(schema)}")
            script.append(f"CREATE MACRO {head} AS {'TABLE' if is_table else ''} {body}")
    return script
