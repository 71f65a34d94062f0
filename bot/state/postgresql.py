"""Connections to a PostgreSQL state, direct or through a pooler in session or transaction mode."""

import json
import math
import re
import time
from typing import Any

import psycopg
import sqlalchemy as sa


class TimedConnection(psycopg.Connection[Any]):
    """Gives up on a silent server. `statement_timeout` cannot: it is the server's to enforce."""

    timeout: float = 10

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        seconds, started = timeout or self.timeout, time.monotonic()
        try:
            return super().wait(gen, interval, seconds)
        except psycopg.OperationalError:
            if time.monotonic() - started < seconds:
                raise
            self.close()  # So that SQLAlchemy and DBOS take it for a lost connection.
            raise psycopg.OperationalError(f"no answer within {seconds:g} s") from None


def create_engine(url: sa.URL, timeout: float, **options: Any) -> sa.Engine:
    # A transaction pooler loses prepared statements.
    arguments = {"connect_timeout": math.ceil(timeout), "prepare_threshold": None}
    engine = sa.create_engine(
        url, json_serializer=_storable_json, connect_args=arguments, **options
    )

    @sa.event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, args: Any, kwargs: Any) -> TimedConnection:
        connection = TimedConnection.connect(*args, **kwargs)
        connection.timeout = timeout
        # The server may never hear that we gave up, and would keep our locks for hours.
        # This is a statement because PgBouncer refuses the start-up parameter `options`.
        connection.execute(f"SET idle_in_transaction_session_timeout = {round(timeout * 3000)}")
        connection.commit()
        return connection

    return engine


def _storable_json(value: object) -> str:
    """PostgreSQL takes JSON with a NUL or a lone surrogate, and then fails to look inside it."""
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return re.sub(r"(\\\\)|\\u0000", r"\1", text)
