"""While questions are short of CPU, work that no asker waits for gives way to them."""

import threading
import time

SAMPLE_SECONDS = 0.25
FULL_SHARE = 0.7  # Of one core, which is all that Python's threads can use.
FEW_QUESTIONS = 8  # If these fill a core, something else is at work, such as a local model.
LONGEST_DELAY = 10


class Load:
    def __init__(self) -> None:
        self._used, self._at = time.process_time(), time.monotonic()
        self._calm = threading.Event()
        self._calm.set()

    def sample(self, questions: int) -> None:
        used, at = time.process_time(), time.monotonic()
        if questions > FEW_QUESTIONS and used - self._used > FULL_SHARE * (at - self._at):
            self._calm.clear()
        else:
            self._calm.set()
        self._used, self._at = used, at

    def end(self) -> None:
        """No more samples are coming, so nothing may wait for one."""
        self._calm.set()

    def give_way(self) -> None:
        self._calm.wait(LONGEST_DELAY)
