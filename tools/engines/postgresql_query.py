"""Runs one statement in an open transaction, and asks PostgreSQL what it read.

A transaction holds a lock on each relation that it opened, also from inside a function or from
SQL built as text. The locks are read once the statement is parsed, before any of it has run, and
again when its rows are in.
"""

from collections.abc import Iterator
from typing import Any

import psycopg
from psycopg import pq
from psycopg.adapt import Transformer

from tools.engines.failures import outside_grants
from tools.engines.values import Caps, Rows, collect
from tools.errors import not_read_only
from tools.sources.relations import Relation

Connection = psycopg.Connection[Any]

_BATCH_CHARACTERS = 4_000_000
_NUMERIC, _BPCHAR, _INTERVAL, _BYTEA = 1700, 1042, 1186, 17

# The granted relations and all that reading them opens. A function of the database's own may
# open anything, and leaves no trace of that in pg_depend.
_BENEATH = """
    WITH RECURSIVE beneath(class, id) AS (
        SELECT 'pg_class'::regclass::oid, c.oid
        FROM unnest(%s::name[], %s::name[]) granted(schema, name)
        JOIN pg_namespace n ON n.nspname = granted.schema
        JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = granted.name
        UNION
        SELECT next.* FROM beneath b JOIN pg_class c ON c.oid = b.id, LATERAL (
            SELECT refclassid, refobjid FROM pg_rewrite r JOIN pg_depend ON objid = r.oid
            WHERE classid = 'pg_rewrite'::regclass AND ev_class = c.oid AND c.relkind = 'v'
            UNION ALL
            SELECT refclassid, refobjid FROM pg_policy p JOIN pg_depend ON objid = p.oid
            WHERE classid = 'pg_policy'::regclass AND polrelid = c.oid
            UNION ALL SELECT b.class, inhrelid FROM pg_inherits WHERE inhparent = c.oid
            UNION ALL SELECT b.class, indexrelid FROM pg_index WHERE indrelid = c.oid
            UNION ALL SELECT b.class, c.reltoastrelid
        ) next WHERE b.class = 'pg_class'::regclass
    )
    SELECT array_agg(id) FILTER (WHERE class = 'pg_class'::regclass), bool_or(
        class = 'pg_proc'::regclass AND EXISTS (
            SELECT FROM pg_proc WHERE oid = id AND provolatile <> 'i' AND probin IS NULL))
    FROM beneath
"""
_LOCKED = """
    SELECT relation FROM pg_catalog.pg_lock_status()
    WHERE locktype = 'relation' AND pid = pg_catalog.pg_backend_pid()
"""


def run(connection: Connection, sql: str, relations: list[Relation], caps: Caps) -> Rows:
    connection.execute("SAVEPOINT unlocked")
    names = [r.schema for r in relations], [r.table for r in relations]
    ((allowed, calls_own_code),) = connection.execute(_BENEATH, names).fetchall()
    connection.execute("ROLLBACK TO unlocked")  # Lets go of that look-up's own locks.

    def check_locks() -> None:
        if {oid for (oid,) in connection.execute(_LOCKED)}.difference(allowed or ()):
            raise outside_grants()

    shape = _describe(connection, sql)
    check_locks()
    columns = range(shape.nfields)
    if not columns:
        raise not_read_only()
    outputs = ", ".join(_shortened(shape, i, caps.cell_characters) for i in columns)
    inputs = ", ".join(f"c{i}" for i in columns)
    declare = f"DECLARE result NO SCROLL CURSOR FOR SELECT {outputs} FROM ({sql}\n) q({inputs})"
    connection.execute(declare.encode(), binary=True)  # That protocol takes one statement only.
    headings = [(shape.fname(i) or b"").decode() for i in columns]
    rows = collect(headings, _fetch(connection, shape, caps), caps)
    if not calls_own_code:
        check_locks()
    return rows


def _describe(connection: Connection, sql: str) -> pq.abc.PGresult:
    result = connection.pgconn.prepare(b"", sql.encode())
    if result.status == pq.ExecStatus.COMMAND_OK:
        result = connection.pgconn.describe_prepared(b"")
    if result.status != pq.ExecStatus.COMMAND_OK:
        raise psycopg.errors.error_from_result(result)
    return result


def _shortened(shape: pq.abc.PGresult, column: int, characters: int) -> str:
    """The driver takes in whole rows, so a long value has to be cut on the server."""
    name, kind = f"c{column}", shape.ftype(column)
    if shape.fsize(column) > 0 or kind == _NUMERIC:
        return name
    if kind == _BYTEA:
        return f"pg_catalog.substr({name}, 1, {characters})"
    if kind == _BPCHAR:  # A cast would drop its padding.
        name = f"pg_catalog.textin(pg_catalog.bpcharout({name}))"
    return f"pg_catalog.left({name}::pg_catalog.text, {characters + 1})"


def _fetch(connection: Connection, shape: pq.abc.PGresult, caps: Caps) -> Iterator[list[Any]]:
    transformer = Transformer(connection)
    kinds = [shape.ftype(column) for column in range(shape.nfields)]
    loaders = [transformer.get_loader(kind, pq.Format.TEXT) for kind in kinds]

    def load(column: int, raw: bytes | None) -> Any:
        if raw is None:
            return None
        text = bytes(raw).decode(errors="replace")
        was_cut = len(text) > caps.cell_characters and kinds[column] not in (_BYTEA, _NUMERIC)
        if was_cut or kinds[column] == _INTERVAL:  # As a timedelta, a month would be 30 days.
            return text
        try:
            return loaders[column].load(raw)
        except (psycopg.DataError, ValueError, RecursionError):  # Such as the date 'infinity'.
            return text

    batch = max(1, _BATCH_CHARACTERS // (len(kinds) * caps.cell_characters))
    left = caps.rows + 1
    while left:
        asked = min(batch, left)
        result = connection.execute(f"FETCH {asked} FROM result".encode()).pgresult
        assert result is not None
        for row in range(result.ntuples):
            yield [load(column, result.get_value(row, column)) for column in range(len(kinds))]
        left = left - asked if result.ntuples == asked else 0
