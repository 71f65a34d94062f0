"""The waits of a call to the model: for its turn, for the response, and to try again."""

import threading
import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass
from typing import TypeVar

from bot.model.failures import AttemptFailed, Fault
from bot.model.messages import StopCheck
from tools.background import in_background

STOP_CHECK_SECONDS = 0.5
Value = TypeVar("Value")


@dataclass(frozen=True)
class Deadline:
    """How long one call waits: until its deadline, or until `check_stop` raises."""

    at: float
    check_stop: StopCheck = lambda: None

    def left(self) -> float:
        return max(0, self.at - time.monotonic())

    def within(self, seconds: float) -> "Deadline":
        return Deadline(min(self.at, time.monotonic() + seconds), self.check_stop)

    def sleep(self, seconds: float) -> None:
        pause = self.within(seconds)  # By the clock, since `check_stop` takes time too.
        while (left := pause.left()) > 1e-6:
            time.sleep(min(left, STOP_CHECK_SECONDS))
            self.check_stop()

    def acquire(self, lock: threading.Lock) -> bool:
        while not lock.acquire(timeout=min(STOP_CHECK_SECONDS, self.left())):
            self.check_stop()
            if not self.left():
                return False
        return True

    def run(self, work: Callable[[], Value]) -> Value:
        """Raises `TimeoutError`. Work that is given up ends by itself."""
        future = in_background(work)
        while not futures.wait([future], min(STOP_CHECK_SECONDS, self.left())).done:
            self.check_stop()
            if not self.left():
                raise TimeoutError
        return future.result()


class Pacer:
    """Spaces out the requests of all threads."""

    def __init__(self, per_minute: float) -> None:
        self._gap = 60 / per_minute if per_minute else 0
        self._next = 0.0
        self._lock = threading.Lock()

    def wait(self, deadline: Deadline) -> None:
        with self._lock:
            now = time.monotonic()
            start = max(now, self._next)
            if start >= deadline.at:
                fault = Fault.BUSY if start > now else Fault.SLOW
                raise AttemptFailed(fault, "no time left to send the request", start - now)
            self._next = start + self._gap
        deadline.sleep(start - now)

    def hold(self, seconds: float) -> None:
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)
