"""How a process shows that it is alive, so that DBOS can be told whose jobs to recover."""

import uuid
from contextlib import suppress

import sqlalchemy as sa
from filelock import FileLock, Timeout

from bot.state.database import State
from tools.errors import SetupError


class OnlyProcess:
    """On SQLite the id is fixed, and DBOS recovers that id's jobs at each start. So a second
    process would run the first one's live jobs again."""

    id = "local"

    def __init__(self, state: State) -> None:
        self._lock = FileLock(f"{state.url.database}.lock", thread_local=False)
        try:
            self._lock.acquire(timeout=1)
        except Timeout:
            raise SetupError(
                "Another datadesk is already running on this SQLite state, which serves only one "
                "process. Stop it, or put STATE_URL on PostgreSQL to run several."
            ) from None

    def find_dead(self, ids: set[str]) -> set[str]:
        return set()

    def leave(self) -> None:
        self._lock.release()


class Replica:
    """On PostgreSQL a replica is alive while a connection of its own holds a lock on its id."""

    def __init__(self, state: State) -> None:
        self.id = uuid.uuid4().hex
        self._state = state
        self._connection: sa.Connection | None = None
        self._unlocked: set[str] = set()
        self._hold()

    def find_dead(self, ids: set[str]) -> set[str]:
        """Those found unlocked twice running: after a database restart everyone needs a moment."""
        try:
            connection = self._hold()
            unlocked = {id for id in ids - {self.id} if connection.scalar(_IS_FREE, {"id": id})}
        except sa.exc.DBAPIError:
            # Going on is safe: DBOS stops a displaced run at its next step, and posts are guarded.
            self.leave()
            self._hold()
            return set()
        dead, self._unlocked = unlocked & self._unlocked, unlocked
        return dead

    def leave(self) -> None:
        connection, self._connection, self._unlocked = self._connection, None, set()
        if connection:
            with suppress(sa.exc.DBAPIError):
                connection.invalidate()  # Ends the session, and with it the lock.
                connection.close()

    def _hold(self) -> sa.Connection:
        self._connection = self._connection or self._state.autocommit.connect()
        self._connection.execute(_HOLD, {"id": self.id})
        return self._connection


_KEY = sa.func.hashtextextended("datadesk:replica:" + sa.bindparam("id", type_=sa.Text), 0)
# Shared, so that a session of ours that the server has not yet seen end does not block the next.
_HOLD = sa.select(sa.func.pg_advisory_lock_shared(_KEY))
_IS_FREE = sa.select(sa.func.pg_try_advisory_xact_lock(_KEY))
