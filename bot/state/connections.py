"""Reaching the bot's own database, on SQLite or PostgreSQL."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from tools.errors import SetupError


def parse_state_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(Path(str(url.database)).expanduser().resolve()))
    raise SetupError("STATE_URL must look like sqlite:///datadesk.db or postgresql://USER@HOST/DB.")


def connect(url: sa.URL, connections: int, timeout: float, **options: Any) -> sa.Engine:
    """No wait lasts over `timeout` seconds: for the pool, to connect, for a lock or a reply."""
    options |= {
        "pool_size": connections,
        "max_overflow": 0,
        "pool_timeout": timeout,
        "hide_parameters": True,
    }
    if url.get_backend_name() == "postgresql":
        from bot.state.postgresql import create_engine  # psycopg is slow to import.

        return create_engine(url, timeout, **options)
    # Made here so that only its owner can read it. An existing file is never opened and closed,
    # since that would drop every lock that this process holds on it.
    with suppress(FileExistsError):
        Path(str(url.database)).touch(0o600, exist_ok=False)
    engine = sa.create_engine(url, connect_args={"timeout": timeout}, **options)

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        for pragma in (
            "journal_mode=WAL",
            "synchronous=NORMAL",
            "foreign_keys=ON",
            "secure_delete=ON",
        ):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def is_disk_failure(error: BaseException) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    on_sqlite = name.startswith(("SQLITE_FULL", "SQLITE_IOERR"))
    return on_sqlite or getattr(error, "sqlstate", "") in ("53100", "58030")
