"""The queue on PostgreSQL: DBOS shares the owed work among replicas, and recovers it."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, EnqueueOptions
from dbos import error as dbos_error

from bot.jobs.engine import ERRAND_CONCURRENCY, MOST_RECOVERIES, Run
from bot.jobs.replicas import Replica
from bot.state import work
from bot.state.connections import connect
from bot.state.database import State
from bot.state.work import Job
from tools.results import Json

APPLICATION = "datadesk"
APPLICATION_VERSION = "1"  # Pinned, so that new code takes up old code's work.
ENDED = ("SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED")
TIDY_SECONDS = 60


class SharedQueue:
    def __init__(self, state: State, concurrency: int) -> None:
        self.state = state
        self.concurrency = concurrency
        self._replica = Replica(state)
        self.id = self._replica.id
        self._tidied_at = -math.inf
        self._database = connect(state.url)
        self._client = DBOSClient(
            system_database_engine=self._database,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            lazy=True,
        )
        self.answering: set[str] = set()

    def launch(self, run: Run) -> None:
        config: DBOSConfig = {
            "name": APPLICATION,
            "system_database_url": self.state.url.render_as_string(hide_password=False),
            "system_database_engine": self._database,
            "application_version": APPLICATION_VERSION,
            "executor_id": self.id,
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
            with self._place(job) if job.is_question else nullcontext():
                if not run(job):
                    raise RuntimeError("see the log")  # DBOS stores it, so not the real one.

        DBOS.launch()
        DBOS.register_queue(
            "questions", worker_concurrency=self.concurrency, polling_interval_sec=0.4
        )
        DBOS.register_queue("errands", worker_concurrency=ERRAND_CONCURRENCY)

    def drain(self, seconds: int) -> None:
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds)
        self._database.dispose()

    def leave(self) -> None:
        self._replica.leave()

    def dispatch(self) -> None:
        if not (jobs := work.ready_work(self.state)):
            return
        with self._database.begin() as connection:
            for job in jobs:  # DBOS ignores an id that it has, so replicas can all do this.
                self._client.enqueue_in_transaction(connection, _options(job), job.model_dump())
        for queue in set(map(_queue, jobs)):
            self._wake(queue)
        work.mark_queued(self.state, jobs)

    def sweep(self) -> None:
        self._replica.watch()
        self._owe_again()
        if time.monotonic() > self._tidied_at + TIDY_SECONDS:
            self._delete_ended_workflows()
            self._tidied_at = time.monotonic()

    def _owe_again(self) -> None:
        if not (jobs := work.queued_work(self.state)):
            return
        found = DBOS.list_workflows(
            workflow_ids=[job.run for job in jobs], load_input=False, load_output=False
        )
        statuses = {workflow.workflow_id: workflow.status for workflow in found}
        for job in jobs:
            if (status := statuses.get(job.run, "SUCCESS")) in ENDED:
                work.retry_work(self.state, job, failed=status != "SUCCESS")

    def _delete_ended_workflows(self) -> None:
        # A failed workflow is how `sweep` knows that its job failed.
        awaited = {job.run for job in work.queued_work(self.state)}
        while True:
            ended = DBOS.list_workflows(
                status=list(ENDED), limit=500 + len(awaited), load_input=False, load_output=False
            )
            if not (ids := [one.workflow_id for one in ended if one.workflow_id not in awaited]):
                return
            DBOS.delete_workflows(ids)

    @contextmanager
    def _place(self, job: Job) -> Iterator[None]:
        """A question holds one of the queue's places until its workflow returns."""
        self.answering.add(job.run)
        try:
            yield
        finally:
            if len(self.answering) >= self.concurrency:  # The next need not wait for a poll.
                threading.Timer(0.02, self._wake).start()
            self.answering.discard(job.run)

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


def _queue(job: Job) -> str:
    return "questions" if job.is_question else "errands"
