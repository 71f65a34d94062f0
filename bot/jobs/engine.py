"""What every job runs with, and what is asked of the queue that starts it."""

import logging
from collections.abc import Callable, Collection
from typing import Protocol, TypeVar

import sqlalchemy as sa

from bot.state.database import State
from bot.state.work import Job

log = logging.getLogger(__name__)
Value = TypeVar("Value")
Run = Callable[[Job], bool]  # False if the job failed.

MOST_RECOVERIES = 5
ERRAND_CONCURRENCY = 32
STATE_DOWN = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)


class Queue(Protocol):
    id: str  # Of this process.

    @property
    def answering(self) -> Collection[str]:
        """The runs that hold one of this process's places for questions."""

    def launch(self, run: Run) -> None: ...

    def dispatch(self) -> None:
        """Take on the work that is ready."""

    def sweep(self) -> None:
        """Owe again each job that ended, or whose process died, without striking it off."""

    def drain(self, seconds: int) -> None:
        """Take on nothing more, and let running jobs end. The rest resume after a restart."""

    def leave(self) -> None:
        """Let another process take up what is left."""


class Engine:
    def __init__(self, state: State, pause: Callable[[float], None]) -> None:
        self.state = state
        self.pause = pause
        self.stopped_jobs: frozenset[str] = frozenset()

    def persistently(self, action: Callable[[], Value]) -> Value:
        """Wait out a restart of the state database. The action must be safe to repeat."""
        while True:
            try:
                return action()
            except STATE_DOWN:
                log.warning("state database unavailable")
                self.pause(1)
