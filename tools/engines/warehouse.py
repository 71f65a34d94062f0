"""Any database with a SQLAlchemy dialect. A warehouse's own file gives its rules.

None of these was run against the real service. Nothing here makes a connection read-only or
tells what a statement read: that is left to a least-privilege login.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, ClassVar

from sqlalchemy import Connection, Inspector, NullPool, create_engine, inspect
from sqlalchemy import Engine as Connector
from sqlalchemy.exc import NoSuchModuleError

from tools.engines import versions
from tools.engines.base import Engine, Target, caps
from tools.engines.failures import without_data
from tools.engines.values import Rows, collect
from tools.engines.watch import ends_within, in_background, watch
from tools.errors import SetupError, ToolError, absent
from tools.guard.keywords import SESSION_WORDS, words
from tools.results import QueryLimits
from tools.sources.catalog import Catalog, Naming, Routines
from tools.sources.relations import Column, Relation, RelationKind

log = logging.getLogger(__name__)

# Some warehouses run a second statement with no semicolon before it.
REFUSED_WORDS = SESSION_WORDS | words("""
    alter begin call commit create declare delete drop exec execute grant insert merge revoke
    rollback truncate update use
""")

_SYSTEM_SCHEMAS = words("information_schema pg_catalog pg_internal sys system")
_NO_SUCH_TABLE = re.compile(
    r"(object|relation|table) \S+ does not exist|not found: table|invalid object name"
    r"|table_or_view_not_found|unknown_table",
    re.IGNORECASE,
)


class Warehouse(Engine):
    tested = False
    refresh_seconds = 300
    catalog_seconds = 900  # It takes a few statements for each relation.
    connect_seconds = 30
    statement_bytes = 900_000

    package: ClassVar[str]  # What to install.
    driver: ClassVar[str | None] = None  # For a URL that names none.
    session: ClassVar[tuple[str, ...]] = ()  # Run before each query, with {seconds} filled in.
    dry_run: ClassVar[str] = "EXPLAIN {sql}"  # Compiles {sql}, or its {literal}; reads no row.
    routines: ClassVar[Routines] = Routines()
    grant: ClassVar[str] = "GRANT SELECT ON {relation} TO {login};"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._url = target.url
        if self.driver and "+" not in self._url.drivername:
            self._url = self._url.set(drivername=self.driver)
        try:
            self._url.get_dialect().import_dbapi()
        except (NoSuchModuleError, ImportError):
            raise SetupError(
                f"{target.setting} needs a driver. Install beside datadesk: {self.package}"
            ) from None
        self._connector: Connector | None = None

    def location(self) -> tuple[str, str]:
        """The database and the default schema. Without a schema, the server is asked."""
        database, _, schema = (self._url.database or "").partition("/")
        return database, schema

    def connect_arguments(self) -> dict[str, Any]:
        """Options of the URL that the dialect takes only as arguments."""
        return {}

    def execute(self, cursor: Any, sql: str, limits: QueryLimits) -> None:
        cursor.execute(sql)

    def rows(self, cursor: Any) -> Iterator[Sequence[Any]]:
        return iter(cursor.fetchone, None)

    def catalog(self) -> Catalog:
        with self._connection() as connection:
            inspector = inspect(connection)
            database, schema = self.location()
            path = [_stored(inspector, s) for s in [schema or inspector.default_schema_name] if s]
            naming = Naming(self.syntax, path)
            relations = [
                relation
                for schema in inspector.get_schema_names()
                if schema.lower() not in _SYSTEM_SCHEMAS
                for relation in _relations(connection, inspector, schema, naming)
            ]
            relations = _with_versions(connection, inspector, relations)
            return naming.catalog(relations, _stored(inspector, database), self.routines)

    def run(self, sql: str, relations: list[Relation], limits: QueryLimits) -> Rows:
        with self._connection() as connection:
            cursor: Any = connection.connection.cursor()
            mute = self.target.mute() if hasattr(cursor, "cancel") else None
            with watch(limits, lambda: cursor.cancel(), connection.invalidate, mute):
                try:
                    for statement in self.session:
                        cursor.execute(statement.format(seconds=max(1, round(limits.seconds))))
                    self.execute(cursor, sql, limits)
                    columns = [column[0] for column in cursor.description]
                    return collect(columns, self.rows(cursor), caps(limits))
                except Exception as error:  # Drivers share no class of error.
                    raise self._failure(error, connection, sql, relations) from None
                finally:
                    with suppress(Exception):  # On Trino, only this ends a query with rows left.
                        cursor.close()

    def ping(self, limits: QueryLimits) -> None:
        """Only logs in: a query could start a warehouse that is paid by the minute."""
        with self._connection():
            pass

    def checks_reads(self, catalog: Catalog) -> bool:
        return False

    def warnings(self) -> list[str]:
        return [
            f"datadesk was never run against a real {self.label} and cannot check its login. "
            "Make sure that the login can only read, and only what you mean to share."
        ]

    def grants_sql(self, catalog: Catalog, relations: list[Relation], login: str) -> str:
        spell = self.syntax.identifier
        role = self.syntax.quote(self.syntax.key(login, quoted=False))
        lines = [
            f"-- Never run against a real {self.label}. First make {login}, with no rights,",
            "-- and let it run queries and use the schemas below.",
        ]
        for r in relations:
            name = f"{spell(r.schema)}.{spell(r.table)}"
            lines.append(self.grant.format(relation=name, kind=r.kind.upper(), login=role))
        return "\n".join(lines) + "\n"

    def close(self) -> None:
        """No connection outlives its query."""

    def _failure(
        self, error: Any, connection: Connection, sql: str, relations: list[Relation]
    ) -> ToolError:
        """An error may quote a row. One from compiling the statement alone cannot."""
        lost = connection.invalidated  # Using it would then log in again, with no deadline.
        if lost or connection.dialect.is_disconnect(error, connection.connection, None):
            return self.target.down("the connection was lost")
        with suppress(Exception):
            connection.connection.rollback()
        try:
            dry_run = self.dry_run.format(sql=sql, literal=self.syntax.literal(sql))
            connection.connection.cursor().execute(dry_run)
        except Exception as mistake:
            if _NO_SUCH_TABLE.search(str(mistake)):  # It may be one under a granted view.
                return absent(relation.name for relation in relations)
            if "view" in re.findall(r"[a-z]+", str(mistake).lower()):
                return ToolError("invalid", "A view cannot be read: its definition may be broken.")
            return ToolError("invalid", str(mistake))
        return without_data(str(error))

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        connecting = in_background(self._connect)
        if not ends_within(self.connect_seconds, connecting):
            connecting.add_done_callback(_close_late)
            raise self.target.mute()
        connection = connecting.result()
        try:
            yield connection
        finally:
            ends_within(1, in_background(connection.close))

    def _connect(self) -> Connection:
        try:
            if self._connector is None:  # Some dialects log in as soon as this is made.
                arguments = self.connect_arguments()
                url = self._url.difference_update_query(arguments)
                self._connector = create_engine(url, connect_args=arguments, poolclass=NullPool)
            return self._connector.connect()
        except Exception as error:
            reason = str(getattr(error, "orig", error)).partition("\n")[0]
            raise self.target.down(reason) from None


def _close_late(connecting: Future[Connection]) -> None:
    with suppress(Exception):
        connecting.result().close()


def _relations(
    connection: Connection, inspector: Inspector, schema: str, naming: Naming
) -> list[Relation]:
    kinds: dict[str, RelationKind] = {}
    with _skipping_failure(connection):  # A schema that the login cannot use.
        kinds |= dict.fromkeys(inspector.get_table_names(schema), "table")
        kinds |= dict.fromkeys(inspector.get_view_names(schema), "view")
        kinds |= dict.fromkeys(inspector.get_materialized_view_names(schema), "materialized view")
    relations = []
    for table, kind in kinds.items():
        with _skipping_failure(connection):  # A broken view, or a type that the driver lacks.
            columns = [
                Column(_stored(inspector, c["name"]), str(c["type"]), c.get("comment") or "")
                for c in inspector.get_columns(table, schema)
            ]
            comment = ""
            with _skipping_failure(connection):
                comment = inspector.get_table_comment(table, schema)["text"] or ""
            names = _stored(inspector, schema), _stored(inspector, table)
            relations.append(naming.relation(*names, kind, columns, comment))
    return relations


def _with_versions(
    connection: Connection, inspector: Inspector, relations: list[Relation]
) -> list[Relation]:
    listed = []
    for r in relations:
        with _skipping_failure(connection):
            if r.kind != "table" and (sql := inspector.get_view_definition(r.table, r.schema)):
                listed.append((r.schema, r.table, sql))
    known = versions.from_sql(listed)
    return [
        replace(
            r, version=versions.TABLE if r.kind == "table" else known.get((r.schema, r.table), "")
        )
        for r in relations
    ]


@contextmanager
def _skipping_failure(connection: Connection) -> Iterator[None]:
    """One object that cannot be read must not take the rest of the catalog with it."""
    try:
        yield
    except NotImplementedError:
        pass
    except Exception as error:  # Dialects let their own errors through.
        if connection.invalidated:  # The rest would look as if it had been dropped.
            raise
        log.warning("A part of the catalog was left out, after %s.", type(error).__name__)
        connection.rollback()  # On Redshift, every later statement would fail too.


def _stored(inspector: Inspector, name: str) -> str:
    """SQLAlchemy gives names in lower case where the database keeps them in upper case."""
    dialect = inspector.dialect
    return str(dialect.denormalize_name(name) if name and dialect.requires_name_normalize else name)
