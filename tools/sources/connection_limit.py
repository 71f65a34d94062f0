"""The cap on a source's connections. Queries take a place in the order that they came."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tools import errors

LONGEST_WAIT_SECONDS = 300


class ConnectionLimit:
    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: deque[threading.Event] = deque()
        self._lock = threading.Lock()

    @contextmanager
    def take(self, cancelled: Callable[[], bool] = lambda: False) -> Iterator[None]:
        turn = threading.Event()
        with self._lock:
            self._waiting.append(turn)
            self._hand_out()
        try:
            deadline = time.monotonic() + LONGEST_WAIT_SECONDS
            while not turn.wait(0.2) and not cancelled():
                if time.monotonic() > deadline:
                    raise errors.ToolError("timeout", "The database is busy with other questions.")
            if not turn.is_set() or cancelled():
                raise errors.cancelled()
            yield
        finally:
            with self._lock:
                if turn.is_set():
                    self._free += 1
                    self._hand_out()
                else:
                    self._waiting.remove(turn)

    def _hand_out(self) -> None:
        if self._free and self._waiting:
            self._free -= 1
            self._waiting.popleft().set()
