"""DBOS as the queue: each owed job becomes a workflow, which DBOS runs, orders and recovers."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowStatus

from bot.jobs.places import Places
from bot.jobs.replicas import OnlyProcess, Replica
from bot.jobs.steps import StepFailed, Steps
from bot.jobs.workflows import APPLICATION, VERSION, open_client
from bot.state.database import State
from bot.state.work import Job, fail_work, finish_work, load_job, owed_work, set_queue

log = logging.getLogger(__name__)
MOST_RECOVERIES = 5
LIVE = ("ENQUEUED", "PENDING")


class Queue:
    def __init__(self, state: State, steps: Steps, places: Places) -> None:
        self.state = state
        self.steps = steps
        self.places = places
        self.replica = OnlyProcess(state) if state.is_sqlite else Replica(state)
        self.owed: list[Job] = []  # On all replicas, as of the last hand-over.
        self.stopped: set[str] = set()
        self._client = open_client(state)
        self._running: set[str] = set()
        self._idle: set[str] = set()

    def launch(
        self, jobs: Mapping[str, Callable[[Job], None]], recurring: Mapping[str, Callable[[], None]]
    ) -> None:
        """`jobs` says what to do for each kind, and `recurring` for each cron expression."""
        config: DBOSConfig = {
            "name": APPLICATION,
            "system_database_url": self.state.url.render_as_string(hide_password=False),
            "system_database_engine": self.state.engine,
            "application_version": str(VERSION),
            "executor_id": self.replica.id,
            "serializer": DBOSPortableJSONSerializer(),
            "use_listen_notify": False,
            "notification_listener_polling_interval_sec": 0.05,  # Shutting down waits for it.
            "log_level": "WARNING",
        }
        DBOS(config=config)
        logging.getLogger("dbos").handlers.clear()  # So that its lines go through our log.
        logging.getLogger("dbos").propagate = True
        for kind, carry_out in jobs.items():
            self._declare_job(kind, carry_out)
        scheduled = {cron: self._declare_recurring(work) for cron, work in recurring.items()}
        DBOS.launch()
        for name, places in self.places.by_queue.items():
            DBOS.register_queue(name, worker_concurrency=places or 1, partition_concurrency=1)
        DBOS.apply_schedules(
            [
                {"schedule_name": workflow.__name__, "workflow_fn": workflow, "schedule": cron}
                for cron, workflow in scheduled.items()
            ]
        )

    def drain(self, seconds: int) -> None:
        """Start nothing more, and let running jobs end. The rest resume after a restart."""
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds)

    def hand_over(self) -> None:
        with self.state.connection("read") as connection:
            owed = owed_work(connection)
        if self.places.assign(owed):
            with self.state.begin(lock="queue") as connection:
                for queue, jobs in self.places.assign(owed_work(connection)).items():
                    for job in jobs:
                        options = _options(job, queue)
                        self._client.enqueue_in_transaction(connection, options, job.run)
                    set_queue(connection, jobs, queue)
                owed = owed_work(connection)
        self.owed, self.stopped = owed, {job.id for job in owed if job.stopped}
        self.wake()

    def wake(self) -> None:
        """Spare waiting jobs the second until DBOS next looks."""
        for queue in {job.queue for job in self.owed if job.queue and job.run not in self._running}:
            DBOS.wake_queue(queue)

    def sweep(self) -> None:
        """See that every owed job has a workflow that will run, and delete the others."""
        with self.state.connection("read") as connection:
            owed = [job for job in owed_work(connection) if job.queue]
        stored = self._client.list_workflows(load_input=False, load_output=False)
        current = {one.workflow_id: one for one in stored if int(one.app_version or 0) >= VERSION}
        live = {id: one for id, one in current.items() if one.status in LIVE}
        for job in owed:
            if job.run in current and job.run not in live:
                self._give_up(job)
        if spent := [one.workflow_id for one in stored if one.workflow_id not in live]:
            self._client.delete_workflows(spent)  # Their steps hold rows.
        # After an upgrade, a restore or `forget`.
        if missing := [job for job in owed if job.run not in current]:
            with self.state.begin(lock="queue") as connection:
                set_queue(connection, missing, None)
        self._recover([one for one in live.values() if one.status == "PENDING"])

    def _recover(self, started: list[WorkflowStatus]) -> None:
        for dead in self.replica.find_dead({str(one.executor_id) for one in started}):
            log.warning("taking over", extra={"replica": dead})
            DBOS.recover_workflows([dead])
        # Ours, but in no thread for two sweeps: DBOS could not write, as on a full disk.
        ours = {one.workflow_id for one in started if one.executor_id == self.replica.id}
        idle = ours - self._running
        if stuck := idle & self._idle:
            self._client.resume_workflows(list(stuck))
        self._idle = idle - stuck

    def _give_up(self, job: Job) -> None:
        about = {"kind": job.kind, "reference": job.id}
        if not job.failed:
            if fail_work(self.state, job):
                log.error("job given up", extra=about)
            return
        with self.state.begin() as connection:
            if finish_work(connection, job):
                log.error("job abandoned", extra=about)

    def _declare_job(self, kind: str, carry_out: Callable[[Job], None]) -> None:
        @DBOS.workflow(name=kind, max_recovery_attempts=MOST_RECOVERIES)
        def workflow(run: str) -> None:
            with self._workflow(kind):
                if job := self.steps.persistently(lambda: load_job(self.state, run)):
                    carry_out(job)

    def _declare_recurring(self, work: Callable[[], None]) -> Callable[[datetime, None], None]:
        def workflow(_due: datetime, _context: None) -> None:
            with self._workflow(work.__name__):
                work()

        workflow.__name__ = work.__name__
        return DBOS.workflow(name=work.__name__)(workflow)

    @contextmanager
    def _workflow(self, kind: str) -> Iterator[None]:
        self._running.add(id := str(DBOS.workflow_id))
        try:
            yield
        except Exception:
            log.exception("job failed", extra={"kind": kind})
            raise StepFailed("see the log") from None
        finally:
            self._running.discard(id)


def _options(job: Job, queue: str) -> EnqueueOptions:
    return {
        "workflow_name": job.kind,
        "workflow_id": job.run,
        "app_version": str(VERSION),
        "queue_name": queue,
        "queue_partition_key": job.lane,
        "priority": job.seq,  # Within a lane, the lowest goes first.
    }
