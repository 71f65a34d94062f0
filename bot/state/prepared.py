"""The statements that every question runs. On SQLite, SQLAlchemy's work at each run would be
most of their cost, so it compiles them once and they then go straight to the driver."""

import sqlite3
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from tools.results import Json

Statement = sa.Select[Any] | sa.Insert | sa.Update | sa.Delete


class Prepared:
    """Its values must be plain ones: no list for an IN, and no column default left to Python."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement

    def read(self, connection: sa.Connection, parameters: Json) -> list[Json]:
        if connection.dialect.name != "sqlite":
            return list(map(dict, connection.execute(self.statement, parameters).mappings()))
        return self._compiled(connection, parameters).run(parameters)[0]

    def write(self, connection: sa.Connection, parameters: Json) -> int:
        """Return how many rows it changed."""
        if connection.dialect.name != "sqlite":
            options = {"preserve_rowcount": True}
            return connection.execute(
                self.statement, parameters, execution_options=options
            ).rowcount
        return self._compiled(connection, parameters).run(parameters)[1]

    def _compiled(self, connection: sa.Connection, parameters: Json) -> "_Compiled":
        known, key = connection.info, (self, *parameters)
        if key not in known:
            known[key] = _Compiled(self.statement, connection, parameters)
        compiled: _Compiled = known[key]
        return compiled


class _Compiled:
    def __init__(
        self, statement: Statement, connection: sa.Connection, names: Iterable[str]
    ) -> None:
        dialect = connection.dialect
        compiled = statement.compile(dialect=dialect, column_keys=list(names))
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self._sql = str(compiled)
        self._driver: Any = connection.connection.dbapi_connection
        self._constants = {name: bind.value for name, bind in binds.items() if not bind.required}
        self._inputs = [
            (name, binds[name].type.dialect_impl(dialect).bind_processor(dialect))
            for name in compiled.positiontup or ()
        ]
        self._outputs = [
            (column.name, column.type.dialect_impl(dialect).result_processor(dialect, None))
            for column in statement.exported_columns
        ]

    def run(self, parameters: Json) -> tuple[list[Json], int]:
        given = self._constants | parameters
        values = [store(given[name]) if store else given[name] for name, store in self._inputs]
        try:
            cursor = self._driver.execute(self._sql, values)
            rows = cursor.fetchall()
        except sqlite3.Error as error:
            raise sa.exc.DBAPIError.instance(self._sql, None, error, sqlite3.Error) from None
        return list(map(self._loaded, rows)), cursor.rowcount

    def _loaded(self, row: tuple[Any, ...]) -> Json:
        cells = zip(self._outputs, row, strict=True)
        return {name: load(value) if load else value for (name, load), value in cells}
