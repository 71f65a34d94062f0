"""While questions are short of CPU, work that no asker waits for gives way to them."""

import threading
import time
from collections.abc import Collection

from bot.jobs.cores import gather_threads, spread_threads

SAMPLE_SECONDS = 0.25
FULL_SHARE = 0.7  # Of one core, which is all that Python's threads can use.
FEW_QUESTIONS = 8  # If these fill a core, something else is at work, such as a local model.
LONGEST_DELAY = 10


class Load:
    def __init__(self, questions: Collection[str]) -> None:
        self._questions = questions
        self._used, self._at = time.process_time(), time.monotonic()
        self._calm = threading.Event()
        self._calm.set()

    def sample(self) -> None:
        used, at = time.process_time(), time.monotonic()
        full = used - self._used > FULL_SHARE * (at - self._at)
        self._used, self._at = used, at
        if not full or len(self._questions) <= FEW_QUESTIONS:
            self.relax()  # Also if the chosen core turns out to be another program's.
        elif self._calm.is_set():
            self._calm.clear()
            gather_threads()

    def relax(self) -> None:
        if not self._calm.is_set():
            spread_threads()
            self._calm.set()

    def give_way(self) -> None:
        self._calm.wait(LONGEST_DELAY)
