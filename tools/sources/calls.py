"""Every call to a source's engine. It waits its turn, and runs in a thread of its own.

So the caller can always leave, whatever the driver is stuck in.
"""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from tools import errors
from tools.background import POLL_SECONDS, ends_within, in_background
from tools.engines.base import CATALOG_LIMITS, Engine, timed_out
from tools.engines.watch import GRACE_SECONDS
from tools.errors import ToolError
from tools.results import QueryLimits
from tools.sources.connection_limit import ConnectionLimit, Place
from tools.sources.health import SourceHealth

log = logging.getLogger(__name__)

LONGEST_WAIT_SECONDS = 300
NOTICE_SECONDS = 1  # A longer wait is announced.

T = TypeVar("T")


class Wait:
    """The time that one caller spends on a source, over all its attempts."""

    def __init__(self, limits: QueryLimits) -> None:
        self.limits = limits
        self._began = time.monotonic()
        self._announced = False

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def seconds_left(self) -> float:
        return self.limits.total_seconds - self.seconds

    def check(self) -> None:
        if self.is_cancelled():
            raise errors.cancelled()

    def is_cancelled(self) -> bool:
        """Polled throughout the wait, so it also announces a long one."""
        if not self._announced and self.seconds > NOTICE_SECONDS:
            self._announced = True
            self.limits.on_wait()
        return self.limits.cancelled()


class EngineCalls:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._target = engine.target
        self._for_queries = ConnectionLimit(self._target.connections)
        self._for_catalog = ConnectionLimit(1)  # Slow queries must not keep the catalog stale.
        self.health = SourceHealth(self._target.name, self._ping)

    def query(self, call: Callable[[QueryLimits], T], wait: Wait) -> T:
        return self._in_turn(call, wait, self._for_queries)

    def ask(self, question: Callable[[], T]) -> T:
        """For what the bot itself wants to know of the database."""
        return self._in_turn(lambda _: question(), Wait(CATALOG_LIMITS), self._for_catalog)

    def _in_turn(self, call: Callable[[QueryLimits], T], wait: Wait, places: ConnectionLimit) -> T:
        place = places.request(wait.limits.asker)
        try:
            self._wait_for(place, wait)
        except BaseException:
            places.release(place)
            raise
        return self._attend(call, wait, lambda: places.release(place))

    def _wait_for(self, place: Place, wait: Wait) -> None:
        while True:
            given = place.given.is_set()
            self.health.require_up(wait.limits.cancelled)
            wait.check()
            if wait.seconds_left <= 0 or wait.seconds > LONGEST_WAIT_SECONDS:
                raise ToolError(
                    "timeout",
                    f'Source "{self._target.name}" is busy with other questions, '
                    "and the time ran out before this query could start.",
                )
            if given:
                return
            place.given.wait(POLL_SECONDS)

    def _attend(
        self, call: Callable[[QueryLimits], T], wait: Wait, release: Callable[[], None]
    ) -> T:
        left = threading.Event()
        seconds = min(wait.limits.seconds, wait.seconds_left)
        limits = replace(wait.limits, seconds=seconds, cancelled=left.is_set)
        # The engine keeps its own deadlines. This one is for a driver that cannot be made to.
        slack = self._engine.connect_seconds + 2 * GRACE_SECONDS

        def run() -> T:
            try:
                return call(limits)
            except Exception as error:
                raise self._plain(error) from None
            finally:
                release()

        def release_at_last() -> None:
            ends_within(slack, running)
            release()

        running = in_background(run)
        try:
            allowed = min(seconds + slack, wait.seconds_left)
            if ends_within(allowed, running, wait.is_cancelled):
                return running.result()
            raise timed_out(limits) if wait.seconds_left <= 0 else self._plain(self._target.mute())
        finally:
            if not running.done():
                left.set()
                in_background(release_at_last)

    def _ping(self) -> None:
        limits = QueryLimits(seconds=self._engine.connect_seconds)
        self._attend(self._engine.ping, Wait(limits), lambda: None)

    def _plain(self, error: Exception) -> ToolError:
        """Lets nothing out but a ToolError with no password in it."""
        if not isinstance(error, ToolError):
            log.error('Source "%s" failed: %s', self._target.name, self._target.scrub(repr(error)))
            return self._target.down("it failed in a way that the log describes")
        if isinstance(error, errors.Conflict):
            return error
        message = self._target.scrub(str(error))[:1000]
        if error.kind == "down":
            self.health.report_down(message)
        return ToolError(error.kind, message)
