"""The queue on SQLite. With nobody to share with, the list of owed work is all the queue that
is needed: each job gets a thread, and whatever is still owed at a start is run again."""

import threading
import time
from contextlib import suppress

from filelock import FileLock, Timeout

from bot.jobs.engine import ERRAND_CONCURRENCY, MOST_RECOVERIES, Run
from bot.slack.api import ShuttingDown
from bot.state import work
from bot.state.database import State
from bot.state.work import Job
from tools.errors import SetupError


class LocalQueue:
    id = "local"

    def __init__(self, state: State, concurrency: int) -> None:
        self.state = state
        self.concurrency = concurrency
        self.answering: set[str] = set()
        self._errands: set[str] = set()
        self._failed: set[str] = set()
        self._run: Run | None = None
        self._starting = threading.Lock()  # So that a sweep sees no job half started.
        self._only_process = claim_state(state)

    def launch(self, run: Run) -> None:
        self.sweep()
        self._run = run

    def dispatch(self) -> None:
        with self._starting:
            if not (run := self._run):
                return
            questions = self.concurrency - len(self.answering)
            errands = ERRAND_CONCURRENCY - len(self._errands)
            jobs = work.start_work(self.state, questions, errands)
            for position, job in enumerate(jobs):
                try:
                    self._start(run, job)
                except RuntimeError:  # The system has no thread to give: no fault of the jobs.
                    work.put_back(self.state, jobs[position:])
                    raise

    def sweep(self) -> None:
        with self._starting:
            # In this order, since a job notes its failure before it gives up its place.
            running, failed = self.answering | self._errands, set(self._failed)
            for job in work.queued_work(self.state):
                if job.run not in running:
                    keeps_crashing = job.starts > MOST_RECOVERIES
                    work.retry_work(self.state, job, failed=job.run in failed or keeps_crashing)
            self._failed -= failed - running

    def drain(self, seconds: int) -> None:
        self._run = None
        deadline = time.monotonic() + seconds
        while self._is_busy() and time.monotonic() < deadline:
            time.sleep(0.02)

    def leave(self) -> None:
        self._only_process.release()

    def _is_busy(self) -> bool:
        return bool(self._starting.locked() or self.answering or self._errands)

    def _start(self, run: Run, job: Job) -> None:
        places = self.answering if job.is_question else self._errands

        def hold_place() -> None:
            try:
                with suppress(ShuttingDown):
                    if not run(job):
                        self._failed.add(job.run)
            finally:
                places.discard(job.run)
                self.state.work_changed.set()

        places.add(job.run)
        try:
            threading.Thread(target=hold_place, name="job", daemon=True).start()
        except RuntimeError:
            places.discard(job.run)
            raise


def claim_state(state: State) -> FileLock:
    """A second process would run the first one's live jobs again."""
    lock = FileLock(f"{state.url.database}.lock", thread_local=False)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise SetupError(
            "Another datadesk is already running on this SQLite state, which serves only one "
            "process. Stop it, or put STATE_URL on PostgreSQL to run several."
        ) from None
    return lock
