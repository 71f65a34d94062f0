"""Hands the work that is owed to DBOS, which runs each job to its end through crashes."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TypeVar

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, EnqueueOptions
from dbos import error as dbos_error

from bot.jobs.load import Load
from bot.state import work
from bot.state.connections import connect
from bot.state.database import State
from bot.state.work import Job
from tools.results import Json

log = logging.getLogger(__name__)
Value = TypeVar("Value")

APPLICATION = "datadesk"
APPLICATION_VERSION = "1"  # Pinned, so that new code takes up old code's work.
MOST_RECOVERIES = 5
ERRAND_CONCURRENCY = 32
ENDED = ("SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED")
STATE_DOWN = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)


class Engine:
    def __init__(self, state: State, concurrency: int, pause: Callable[[float], None]) -> None:
        self.state = state
        self.concurrency = concurrency
        self.pause = pause
        self.stopped_jobs: frozenset[str] = frozenset()
        self.load = Load()
        self._database = connect(_jobs_url(state))
        self._client = DBOSClient(
            system_database_engine=self._database,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            lazy=True,
        )
        self._answering: set[str] = set()

    def launch(self, executor_id: str, run: Callable[[Job], None]) -> None:
        config: DBOSConfig = {
            "name": APPLICATION,
            "system_database_url": _jobs_url(self.state).render_as_string(hide_password=False),
            "system_database_engine": self._database,
            "application_version": APPLICATION_VERSION,
            "executor_id": executor_id,
            "serializer": DBOSPortableJSONSerializer(),
            "use_listen_notify": False,
            "notification_listener_polling_interval_sec": 0.05,  # Shutting down waits for it.
            "log_level": "WARNING",
        }
        DBOS(config=config)
        logging.getLogger("dbos").handlers.clear()  # So that its lines go through our log.
        logging.getLogger("dbos").propagate = True

        @DBOS.workflow(name="job", max_recovery_attempts=MOST_RECOVERIES)
        def workflow(fields: Json) -> None:
            job = Job(**fields)
            with self._place(job) if _queue(job) == "questions" else nullcontext():
                try:
                    run(job)
                except Exception:
                    log.exception("job failed", extra={"kind": job.kind, "reference": job.id})
                    # DBOS stores the message, and the real one can quote a row.
                    raise RuntimeError("see the log") from None

        self.stopped_jobs = work.stopped_work(self.state)
        DBOS.launch()
        DBOS.register_queue(
            "questions", worker_concurrency=self.concurrency, polling_interval_sec=0.4
        )
        DBOS.register_queue("errands", worker_concurrency=ERRAND_CONCURRENCY)

    def drain(self, seconds: int) -> None:
        """Take on nothing more, and let running jobs end. The rest resume after a restart."""
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds)
        self._database.dispose()

    def persistently(self, action: Callable[[], Value]) -> Value:
        """Wait out a restart of the state database. The action must be safe to repeat."""
        while True:
            try:
                return action()
            except STATE_DOWN:
                log.warning("state database unavailable")
                self.pause(1)

    def dispatch(self) -> None:
        self.stopped_jobs = work.stopped_work(self.state)
        if not (jobs := work.ready_work(self.state)):
            return
        with self._database.begin() as connection:
            for job in jobs:  # DBOS ignores an id that it has, so replicas can all do this.
                self._client.enqueue_in_transaction(connection, _options(job), job.model_dump())
        for queue in set(map(_queue, jobs)):
            self._wake(queue)
        work.mark_queued(self.state, jobs)

    def sweep(self) -> None:
        """Owe again each job whose workflow has ended, or is gone, without striking it off."""
        if not (jobs := work.queued_work(self.state)):
            return
        found = DBOS.list_workflows(
            workflow_ids=[job.run for job in jobs], load_input=False, load_output=False
        )
        statuses = {workflow.workflow_id: workflow.status for workflow in found}
        for job in jobs:
            if (status := statuses.get(job.run, "SUCCESS")) in ENDED:
                work.retry_work(self.state, job, failed=status != "SUCCESS")

    def delete_ended_workflows(self) -> None:
        # A failed workflow is how `sweep` knows that its job failed.
        awaited = {job.run for job in work.queued_work(self.state)}
        while True:
            ended = DBOS.list_workflows(
                status=list(ENDED), limit=500 + len(awaited), load_input=False, load_output=False
            )
            if not (ids := [one.workflow_id for one in ended if one.workflow_id not in awaited]):
                return
            DBOS.delete_workflows(ids)

    def sample_load(self) -> None:
        self.load.sample(len(self._answering))

    @contextmanager
    def _place(self, job: Job) -> Iterator[None]:
        """A question holds one of the queue's places until its workflow returns."""
        self._answering.add(job.run)
        try:
            yield
        finally:
            if len(self._answering) >= self.concurrency:  # The next need not wait for a poll.
                threading.Timer(0.02, self._wake).start()
            self._answering.discard(job.run)

    def _wake(self, queue: str = "questions") -> None:
        with suppress(dbos_error.DBOSException):  # It has shut down.
            DBOS.wake_queue(queue)


def _options(job: Job) -> EnqueueOptions:
    return {
        "workflow_name": "job",
        "workflow_id": job.run,
        "app_version": APPLICATION_VERSION,
        "queue_name": _queue(job),
        "priority": job.priority or 1,
    }


def _jobs_url(state: State) -> sa.URL:
    """On SQLite a file of its own, so that the two do not wait for each other's writes."""
    return state.url.set(database=f"{state.url.database}-jobs") if state.is_sqlite else state.url


def _queue(job: Job) -> str:
    return "questions" if job.priority else "errands"
