"""Running a call in a thread of its own, so that the caller can stop waiting for it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from tools.errors import cancelled

POLL_SECONDS = 0.1

T = TypeVar("T")


def in_background(call: Callable[[], T]) -> Future[T]:
    """Unlike a pool's thread, this one cannot keep the process from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def ends_within(
    seconds: float, future: Future[Any], is_cancelled: Callable[[], bool] = lambda: False
) -> bool:
    deadline = time.monotonic() + seconds
    while not wait([future], min(POLL_SECONDS, deadline - time.monotonic())).done:
        if is_cancelled():
            raise cancelled()
        if time.monotonic() >= deadline:
            return False
    return True
