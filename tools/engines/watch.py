"""Stops a query on a server when its time is up or it is cancelled."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tools.engines.base import timed_out
from tools.errors import ToolError, cancelled
from tools.results import QueryLimits

GRACE_SECONDS = 3


@contextmanager
def watch(
    limits: QueryLimits, interrupt: Callable[[], object], hang_up: Callable[[], object]
) -> Iterator[None]:
    """`interrupt` asks the server to stop. If it does not answer, `hang_up` frees the caller."""
    done = threading.Event()
    deadline = time.monotonic() + limits.seconds
    reasons: list[ToolError] = []

    def keep_watch() -> None:
        while not reasons and not done.wait(0.1):
            if limits.cancelled():
                reasons.append(cancelled())
            elif time.monotonic() > deadline:
                reasons.append(timed_out(limits))
        patience = time.monotonic() + GRACE_SECONDS
        while not done.is_set():  # A request that arrives between two statements is lost.
            with suppress(Exception):
                if time.monotonic() < patience:
                    interrupt()
                else:
                    hang_up()
            done.wait(0.2)

    watcher = threading.Thread(target=keep_watch, daemon=True)
    watcher.start()
    try:
        yield
    except Exception:
        if not reasons:
            raise
    finally:
        done.set()
        watcher.join()  # A late interrupt must not hit the connection's next query.
    if reasons:
        raise reasons[0]
