"""Deadlines on our side of a call to a database, which may never answer."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress

from tools.background import POLL_SECONDS, in_background
from tools.engines.base import timed_out
from tools.errors import ToolError, cancelled
from tools.results import QueryLimits

GRACE_SECONDS = 3  # For a server to stop a query when it is asked to.


@contextmanager
def watch(
    limits: QueryLimits,
    interrupt: Callable[[], object],
    hang_up: Callable[[], object],
    if_mute: ToolError | None = None,
) -> Iterator[threading.Event]:
    """Stops a query on a server when its time is up or it is cancelled.

    `interrupt` asks the server to stop. If the query goes on, `hang_up` frees the caller, with
    the error `if_mute` if the server never took that request either. Gives an event that is
    set if a request was made: one may still be on its way, and hit the connection's next query.
    """
    done, stopping, heard = threading.Event(), threading.Event(), threading.Event()
    deadline = time.monotonic() + limits.seconds
    reasons: list[ToolError] = []

    def keep_interrupting(until: float) -> None:
        # A request that arrives between two statements is lost.
        while not done.is_set() and time.monotonic() < until:
            with suppress(Exception):
                interrupt()
                heard.set()
            done.wait(0.2)

    def keep_watch() -> None:
        while not reasons:
            if done.wait(POLL_SECONDS):
                return
            if limits.cancelled():
                reasons.append(cancelled())
            elif time.monotonic() > deadline:
                reasons.append(timed_out(limits))
        stopping.set()
        until = time.monotonic() + GRACE_SECONDS
        in_background(lambda: keep_interrupting(until))
        if not done.wait(GRACE_SECONDS):
            if if_mute and not heard.is_set():
                reasons.append(if_mute)
            hang_up()

    watcher = in_background(keep_watch)
    try:
        yield stopping
    except Exception:
        if not reasons:
            raise
    finally:
        done.set()
        wait([watcher], GRACE_SECONDS)
    if reasons:
        raise reasons[-1]
