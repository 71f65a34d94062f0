"""Which replica owns which running jobs, and taking over those of one that has died."""

import logging
import uuid
from contextlib import suppress

import sqlalchemy as sa
from dbos import DBOS

from bot.state.connections import watchful
from bot.state.database import State

log = logging.getLogger(__name__)


class Replica:
    """A replica is alive while a connection of its own holds a lock on its id."""

    def __init__(self, state: State) -> None:
        self.id = uuid.uuid4().hex
        self._engine = sa.create_engine(
            state.url,
            poolclass=sa.NullPool,
            isolation_level="AUTOCOMMIT",
            connect_args=watchful(state.url),
        )
        self._connection: sa.Connection | None = None
        self._suspects: set[str] = set()
        self._hold()

    def watch(self) -> None:
        try:
            connection = self._hold()
        except sa.exc.DBAPIError:
            # Going on is safe: of two runs of a job only one stores a step, and posts are guarded.
            self.leave()
            connection = self._hold()
        self._take_over(connection)

    def leave(self) -> None:
        connection, self._connection, self._suspects = self._connection, None, set()
        if connection:
            with suppress(sa.exc.DBAPIError):
                connection.close()

    def _hold(self) -> sa.Connection:
        # An invalidated connection would open again by itself, without the lock.
        if self._connection is None or self._connection.invalidated:
            self.leave()
            connection = self._engine.connect()
            connection.execute(sa.select(sa.func.pg_advisory_lock(_key(self.id))))
            self._connection = connection
        self._connection.execute(sa.select(1))
        return self._connection

    def _take_over(self, connection: sa.Connection) -> None:
        running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        unlocked = set()
        for other in {job.executor_id for job in running if job.executor_id} - {self.id}:
            if connection.scalar(sa.select(sa.func.pg_try_advisory_lock(_key(other)))):
                try:
                    # Only the second time: after a database restart everyone needs a moment.
                    if other in self._suspects:
                        log.warning("taking over", extra={"replica": other})
                        DBOS.recover_workflows([other])
                    unlocked.add(other)
                finally:
                    connection.execute(sa.select(sa.func.pg_advisory_unlock(_key(other))))
        self._suspects = unlocked


def _key(id: str) -> sa.ColumnElement[int]:
    return sa.func.hashtextextended(f"datadesk:replica:{id}", 0)
