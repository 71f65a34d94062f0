"""PostgreSQL. A query runs in a read-only transaction, whose locks tell what it has read."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

import psycopg
from sqlalchemy import create_engine
from sqlalchemy.exc import DBAPIError

from tools.engines import postgresql_catalog, postgresql_query
from tools.engines.base import CATALOG_LIMITS, Engine, Target, caps, timed_out
from tools.engines.failures import outside_grants, too_large, without_data
from tools.engines.postgresql_versions import Versions
from tools.engines.values import Rows
from tools.engines.watch import watch
from tools.errors import ToolError, not_read_only
from tools.guard import functions
from tools.guard.keywords import SESSION_WORDS
from tools.guard.syntax import POSTGRES_STRING, Syntax
from tools.results import QueryLimits
from tools.sources.catalog import Catalog
from tools.sources.relations import Relation

Connection = psycopg.Connection[Any]

_DEFAULTS = {
    "application_name": "datadesk",
    "connect_timeout": "5",
    "keepalives_idle": "30",
    "tcp_user_timeout": "10000",
}
_FOR_OTHER_CLIENTS = ("schema", "pgbouncer", "connection_limit", "pool_timeout", "supa")

# All local to the transaction, so that they hold behind a pooler too.
_BEGIN = """
    BEGIN READ ONLY;
    SET LOCAL statement_timeout = {milliseconds};
    SET LOCAL standard_conforming_strings = on;
    SET LOCAL DateStyle = ISO;
    SET LOCAL IntervalStyle = postgres;
    SET LOCAL client_min_messages = error;
    SET LOCAL cursor_tuple_fraction = 1;
    SET LOCAL jit = off;
    SELECT pg_catalog.set_config('search_path', pg_catalog.concat_ws(
        ',', 'pg_catalog', NULLIF(pg_catalog.current_setting('search_path'), '')), true)
"""


class PostgreSQL(Engine):
    label = "PostgreSQL"
    syntax = Syntax(
        dialect="postgres",
        case="lower",
        functions=functions.POSTGRESQL,
        table_functions=functions.POSTGRESQL,
        types=functions.POSTGRESQL_TYPES,
        refused_words=SESSION_WORDS | {"user"},
        strings=POSTGRES_STRING,
        nested_comments=True,
        symbols=":[]#?@",
        builtin_schema="pg_catalog",
        pins_schema=True,
    )

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._versions = Versions()
        url = target.url.set(drivername="postgresql+psycopg")
        url = url.difference_update_query(_FOR_OTHER_CLIENTS)
        self._pool = create_engine(
            url.update_query_dict({k: v for k, v in _DEFAULTS.items() if k not in url.query}),
            connect_args={"prepare_threshold": None, "client_encoding": "utf8"},
            isolation_level="AUTOCOMMIT",
            pool_size=target.connections,
            max_overflow=0,
            pool_pre_ping=True,
            pool_use_lifo=True,
            pool_reset_on_return=None,
        )

    def catalog(self) -> Catalog:
        with self._transaction(CATALOG_LIMITS) as connection:
            return postgresql_catalog.read(connection, self.syntax, self._versions.read(connection))

    def stamp(self) -> object:
        with self._transaction(CATALOG_LIMITS) as connection:
            return postgresql_catalog.stamp(connection)

    def run(self, sql: str, relations: list[Relation], limits: QueryLimits) -> Rows:
        with self._transaction(limits) as connection:
            return postgresql_query.run(connection, sql, relations, caps(limits))

    def warnings(self) -> list[str]:
        with self._transaction(CATALOG_LIMITS) as connection:
            return postgresql_catalog.warnings(connection)

    def grants_sql(self, catalog: Catalog, relations: list[Relation], login: str) -> str:
        with self._transaction(CATALOG_LIMITS) as connection:
            return postgresql_catalog.grants_sql(connection, catalog, relations, login)

    def close(self) -> None:
        self._pool.dispose()

    @contextmanager
    def _transaction(self, limits: QueryLimits) -> Iterator[Connection]:
        try:
            pooled = self._pool.raw_connection()
        except (psycopg.Error, DBAPIError) as error:
            raise self._down(getattr(error, "orig", error)) from None
        connection = cast(Connection, pooled.driver_connection)
        interrupt = partial(connection.cancel_safe, timeout=2)
        try:
            with watch(limits, interrupt, partial(_hang_up, connection)):
                milliseconds = max(1, round(limits.seconds * 1000))
                connection.execute(_BEGIN.format(milliseconds=milliseconds).encode())
                yield connection
        except psycopg.Error as error:
            raise self._failure(error, connection, limits) from None
        finally:
            try:
                connection.execute("ROLLBACK")
                connection.execute("DISCARD ALL")
            except psycopg.Error:
                pooled.invalidate()
            pooled.close()

    def _failure(
        self, error: psycopg.Error, connection: Connection, limits: QueryLimits
    ) -> ToolError:
        state = error.sqlstate or ""
        message = (error.diag.message_primary or type(error).__name__)[:500]
        if connection.broken or state.startswith(("08", "57P")):
            return self.target.down("the connection was lost")
        if state in ("57014", "55P03"):
            return timed_out(limits)
        if state in ("42P01", "42501", "3F000") and "FROM-clause" not in message:
            return outside_grants()
        if state == "25006":
            return not_read_only()
        if state.startswith("53"):
            return too_large()
        if state.startswith(("42", "0A")) and not error.diag.context:  # About the statement.
            return ToolError("invalid", f"{message}. {error.diag.message_hint or ''}".strip())
        # Whatever a function raised may hold anything.
        return without_data(message if state.startswith(("21", "22", "54", "55")) else "an error")

    def _down(self, error: object) -> ToolError:
        lines = str(error).splitlines() or [""]
        return self.target.down(lines[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip())


def _hang_up(connection: Connection) -> None:
    with socket.socket(fileno=os.dup(connection.fileno())) as line:
        line.shutdown(socket.SHUT_RDWR)


ENGINE = PostgreSQL
