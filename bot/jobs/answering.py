"""The job that gives one question its one final reply."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from bot.agent.answerer import Answerer
from bot.agent.outcome import Outcome, crashed
from bot.agent.steps import Caller
from bot.agent.stored_answers import StoredAnswers
from bot.jobs.engine import Engine
from bot.jobs.journal import Journal
from bot.jobs.metrics import Metrics
from bot.slack.inbound.background import BackgroundReader
from bot.slack.outbound.progress import Progress, ProgressLimiter
from bot.slack.outbound.replies import ReplySender, owe_files
from bot.state.questions import Question, load_question
from bot.state.work import Job, finish_work
from tools.results import Json

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DurableCaller(Caller):
    journal: Journal
    question: Question

    def checkpoint(self, name: str, work: Callable[[], Json]) -> Json:
        return self.journal.step(name, work)

    def stopped(self) -> bool:
        return self.question.id in self.journal.engine.stopped_jobs


@dataclass(frozen=True)
class Answering:
    answerer: Answerer
    answers: StoredAnswers
    backgrounds: BackgroundReader
    replies: ReplySender
    limiter: ProgressLimiter
    engine: Engine
    metrics: Metrics

    def run(self, job: Job) -> None:
        stored = self.engine.persistently(lambda: load_question(self.answers.state, job.id))
        if stored is None:
            raise LookupError("the question is gone")
        question, saved = stored
        progress = Progress(self.limiter, self.answers.gate, question)
        shown, ts = None, None
        try:
            if saved and job.attempt <= 2:  # Only its delivery was cut short.
                outcome = Outcome(**saved)
            elif job.attempt == 1:
                outcome = self._work_out(job, question, progress)
            else:  # It kept crashing, perhaps taking the process along.
                outcome = crashed()
            progress.let_land()
            shown, ts = self.engine.persistently(lambda: self._deliver(job, question, outcome))
        finally:
            progress.end(shown, ts)

    def _work_out(self, job: Job, question: Question, progress: Progress) -> Outcome:
        caller = DurableCaller(Journal(self.engine, job), question)
        try:
            background = self.engine.persistently(lambda: self.backgrounds.read(question))
            return self.answerer.answer(question, background, caller, progress)
        except Exception:
            log.exception("question crashed", extra={"reference": question.id})
            return crashed()

    def _deliver(
        self, job: Job, question: Question, outcome: Outcome
    ) -> tuple[Outcome, str | None]:
        """Needs no step: the poster and `finish_work` each act once, however often this runs."""
        state = self.answers.state
        shown, ts = self.replies.send_answer(question, outcome)
        with state.begin() as connection:
            if first_time := finish_work(connection, job):
                self.answers.record(connection, question, shown)
                if ts:
                    owe_files(connection, question, shown)
        if first_time:
            seconds = round(state.now() - question.asked_at, 3)
            self.metrics.count(shown, seconds)
            fields = {"status": shown.status, "reason": shown.reason, "delivered": bool(ts)}
            spent = {"seconds": seconds, "tokens": shown.usage.total_tokens}
            log.info("question ended", extra={"reference": question.id} | fields | spent)
        return shown, ts
