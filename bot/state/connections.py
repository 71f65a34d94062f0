"""Reaching the bot's own database, on SQLite or PostgreSQL."""

import json
import re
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


def connect(url: sa.URL, connections: int, **options: Any) -> sa.Engine:
    if url.get_backend_name() == "postgresql":
        return sa.create_engine(
            url,
            pool_size=connections,
            max_overflow=0,
            json_serializer=_storable_json,
            hide_parameters=True,
            connect_args=watchful(url),
            **options,
        )
    # Made here so that only its owner can read it. An existing file is never opened and closed,
    # since that would drop every lock that this process holds on it.
    with suppress(FileExistsError):
        Path(str(url.database)).touch(0o600, exist_ok=False)
    engine = sa.create_engine(
        url,
        pool_size=connections,
        max_overflow=0,
        hide_parameters=True,
        connect_args={"timeout": 10},
        **options,
    )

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


def watchful(url: sa.URL) -> dict[str, object]:
    """Each end notices within seconds that the other's machine has vanished. By default that
    takes two hours, for which PostgreSQL would keep a dead replica's locks."""
    ours = {"keepalives_idle": 5, "keepalives_interval": 2, "keepalives_count": 3}
    theirs = " ".join(f"-c tcp_{name}={value}" for name, value in ours.items())
    options = f"{url.query.get('options', '')} {theirs} -c tcp_user_timeout=12000"
    return ours | {"options": options, "connect_timeout": 5, "tcp_user_timeout": 12_000}


def _storable_json(value: object) -> str:
    """PostgreSQL takes JSON with a NUL or a lone surrogate, and then fails to look inside it."""
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return re.sub(r"(\\\\)|\\u0000", r"\1", text)
