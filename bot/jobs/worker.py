"""Everything that a running bot does in the background: the jobs, and the chores that recur."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bot.access.gate import AccessDenied
from bot.access.retention import expire
from bot.agent.answerer import Answerer
from bot.agent.stored_answers import StoredAnswers
from bot.jobs.answering import Answering
from bot.jobs.engine import STATE_DOWN, Engine, Queue
from bot.jobs.journal import Overtaken
from bot.jobs.load import SAMPLE_SECONDS, Load
from bot.jobs.local_queue import LocalQueue
from bot.jobs.metrics import Metrics
from bot.jobs.reporting import Reporting
from bot.reports.runs import Reports
from bot.slack.api import ShuttingDown, SlackRefused
from bot.slack.inbound.background import BackgroundReader
from bot.slack.outbound.files import Files
from bot.slack.outbound.notices import Notices
from bot.slack.outbound.progress import ProgressLimiter, Style
from bot.slack.outbound.replies import ReplySender
from bot.slack.views.home import Home
from bot.state.database import State
from bot.state.work import Job, finish_work, stopped_work
from tools.errors import SetupError, ToolError

log = logging.getLogger(__name__)
MOST_ATTEMPTS = 5


@dataclass(frozen=True)
class WorkerOptions:
    concurrency: int
    progress_style: Style
    retention_days: float
    audit_retention_days: float
    shutdown_seconds: int


class Worker:
    def __init__(
        self,
        answerer: Answerer,
        answers: StoredAnswers,
        backgrounds: BackgroundReader,
        notices: Notices,
        files: Files,
        home: Home,
        options: WorkerOptions,
    ) -> None:
        self.options = options
        self.state = state = answers.state
        self.notices, self.files, self.home = notices, files, home
        self.slack, self.schedules, poster = files.slack, notices.schedules, notices.poster
        self.intake, self.audiences = backgrounds.intake, backgrounds.audiences
        self.queue = _queue_for(state, options.concurrency)
        self.engine = Engine(state, self.slack.pause)
        self.load = Load(self.queue.answering)
        self.metrics = Metrics(state)
        self.limiter = ProgressLimiter(poster, options.progress_style, self.load.give_way)
        replies = ReplySender(answers, poster, notices.people)
        self.answering = Answering(
            answerer, answers, backgrounds, replies, self.limiter, self.engine, self.metrics
        )
        self.reporting = Reporting(
            Reports(state, answerer.tools, self.schedules), replies, self.engine
        )
        self._stopping = threading.Event()
        self._chores: list[threading.Thread] = []

    def start(self) -> None:
        self.engine.stopped_jobs = stopped_work(self.state)
        self.queue.launch(self._run)
        days = self.options.retention_days, self.options.audit_retention_days
        self._repeat(self._dispatch, 1, woken_by=self.state.work_changed)
        self._repeat(self.queue.sweep, 2)
        self._repeat(self.load.sample, SAMPLE_SECONDS)
        self._repeat(self.limiter.tidy, 3)
        self._repeat(self.schedules.owe_due_runs, 1)
        self._repeat(partial(expire, self.state, *days), 3_600)

    def stop(self) -> None:
        self._stopping.set()
        self.state.work_changed.set()
        for chore in self._chores:
            chore.join(1)
        self.load.relax()  # No more samples are coming, so nothing may wait for one.
        self.queue.drain(self.options.shutdown_seconds)
        deadline = time.monotonic() + 2
        while self.limiter.is_closing_any() and time.monotonic() < deadline:
            time.sleep(0.02)
        self.slack.closed.set()
        self.queue.leave()

    def _dispatch(self) -> None:
        """In a burst, acknowledging goes first: Slack sends again whatever takes three seconds."""
        deadline = time.monotonic() + 3
        while len(self.intake.offering) > 2 and time.monotonic() < deadline:
            time.sleep(0.02)  # Two are one question, which Slack sends as two events.
        self.engine.stopped_jobs = stopped_work(self.state)
        self.queue.dispatch()

    def _run(self, job: Job) -> bool:
        try:
            with suppress(Overtaken):  # If the job is still owed, the sweep starts it again.
                self._carry_out(job)
        except Exception:
            log.exception("job failed", extra={"kind": job.kind, "reference": job.id})
            return False
        return True

    def _carry_out(self, job: Job) -> None:
        if job.attempt > MOST_ATTEMPTS:
            log.error("job abandoned", extra={"kind": job.kind, "reference": job.id})
            self._finish(job)
        elif job.kind == "answer":
            self.answering.run(job)
        elif job.kind == "report":
            self.reporting.run(job)
        else:
            self._run_errand(job)

    def _run_errand(self, job: Job) -> None:
        try:
            self.engine.persistently(lambda: self._errand(job)(**job.arguments))
        except (AccessDenied, SlackRefused, SetupError, ToolError) as error:  # It would fail again.
            log.info("errand dropped", extra={"kind": job.kind, "cause": type(error).__name__})
        self._finish(job)

    def _errand(self, job: Job) -> Callable[..., None]:
        notices, files = replace(self.notices, key=job.id), self.files
        errands: dict[str, Callable[..., None]] = {
            "announce": notices.announce,
            "tell_of_pause": notices.tell_of_pause,
            "tell_of_request": notices.tell_of_request,
            "tell_of_decision": notices.tell_of_decision,
            "tell_of_schedule": notices.tell_of_schedule,
            "tell_of_choice": notices.tell_of_choice,
            "tell_owner": notices.tell_owner,
            "attach_answer": files.attach_answer,
            "attach_chart": files.attach_chart,
            "attach_csv": files.attach_csv,
            "publish_home": self.home.publish,
            "review_audiences": self.audiences.review,
        }
        return errands[job.kind]

    def _finish(self, job: Job) -> None:
        def finish() -> None:
            with self.state.begin() as connection:
                finish_work(connection, job)

        self.engine.persistently(finish)

    def _repeat(
        self, chore: Callable[[], None], seconds: float, woken_by: threading.Event | None = None
    ) -> None:
        def loop() -> None:
            while not self._stopping.is_set():
                if woken_by:
                    woken_by.clear()
                try:
                    chore()
                except ShuttingDown:
                    return
                except STATE_DOWN:
                    log.warning("state database unavailable")
                except Exception:
                    log.exception("chore failed")
                if not self._stopping.is_set():
                    (woken_by or self._stopping).wait(seconds)

        self._chores.append(threading.Thread(target=loop, name="chore", daemon=True))
        self._chores[-1].start()


def _queue_for(state: State, concurrency: int) -> Queue:
    if state.is_sqlite:
        return LocalQueue(state, concurrency)
    from bot.jobs.shared_queue import SharedQueue  # DBOS is slow to import.

    return SharedQueue(state, concurrency)
