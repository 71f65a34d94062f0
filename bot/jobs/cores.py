"""Keeping the process's threads on one core, where the system allows that (Linux).

Python runs one thread at a time. When hundreds are ready, handing the turn from core to core
takes a third of the CPU, and the other cores add nothing.
"""

import os
import random
from contextlib import suppress
from pathlib import Path

THREADS = Path("/proc/self/task")


def gather_threads() -> None:
    if THREADS.exists():
        _allow({random.choice(list(os.sched_getaffinity(os.getpid())))})


def spread_threads() -> None:
    if THREADS.exists():
        for _ in range(2):  # A thread started during the first pass has its starter's cores.
            _allow(os.sched_getaffinity(os.getpid()))


def _allow(cores: set[int]) -> None:
    """The main thread only waits, and is left to show which cores the process was given."""
    for thread in {int(entry.name) for entry in THREADS.iterdir()} - {os.getpid()}:
        with suppress(OSError):  # It has ended, or a sandbox forbids this.
            os.sched_setaffinity(thread, cores)
