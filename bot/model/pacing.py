"""Waiting before a request to the model: for its turn, or to try again."""

import threading
import time
from dataclasses import dataclass

from bot.model.failures import AttemptFailed, Fault
from bot.model.messages import STOP_CHECK_SECONDS, StopCheck


@dataclass(frozen=True)
class Deadline:
    """How long one call waits: until its deadline, or until `check_stop` raises."""

    at: float
    check_stop: StopCheck = lambda: None

    def sleep(self, seconds: float) -> None:
        while seconds > 0:
            time.sleep(min(seconds, STOP_CHECK_SECONDS))
            seconds -= STOP_CHECK_SECONDS
            self.check_stop()

    def acquire(self, lock: threading.Lock) -> bool:
        while not lock.acquire(timeout=min(STOP_CHECK_SECONDS, max(0, self.at - time.monotonic()))):
            self.check_stop()
            if time.monotonic() >= self.at:
                return False
        return True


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
