"""Waiting before a request to the model: for its turn, or to try again."""

import threading
import time
from dataclasses import dataclass

from bot.agent.failures import AttemptFailed, Fault
from bot.agent.messages import HEED_SECONDS, Heed


@dataclass(frozen=True)
class Patience:
    """How long one call waits: until its deadline, or until `heed` raises."""

    deadline: float
    heed: Heed = lambda: None

    def sleep(self, seconds: float) -> None:
        while seconds > 0:
            time.sleep(min(seconds, HEED_SECONDS))
            seconds -= HEED_SECONDS
            self.heed()

    def acquire(self, lock: threading.Lock) -> bool:
        while not lock.acquire(timeout=min(HEED_SECONDS, max(0, self.deadline - time.monotonic()))):
            self.heed()
            if time.monotonic() >= self.deadline:
                return False
        return True


class Pacer:
    """Spaces out the requests of all threads."""

    def __init__(self, per_minute: float) -> None:
        self._gap = 60 / per_minute if per_minute else 0
        self._next = 0.0
        self._lock = threading.Lock()

    def wait(self, patience: Patience) -> None:
        with self._lock:
            now = time.monotonic()
            start = max(now, self._next)
            if start >= patience.deadline:
                fault = Fault.BUSY if start > now else Fault.SLOW
                raise AttemptFailed(fault, "no time left to send the request", start - now)
            self._next = start + self._gap
        patience.sleep(start - now)

    def hold(self, seconds: float) -> None:
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)
