"""The job that gives one question its one final reply."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from bot.access.names import is_person
from bot.agent.answerer import Answerer
from bot.agent.outcome import Outcome, ToolRun, crashed, load_outcome
from bot.agent.prompt import Background
from bot.agent.steps import AccessCheck, Caller
from bot.jobs.engine import Engine
from bot.jobs.journal import Journal
from bot.jobs.metrics import Metrics
from bot.slack.format.reply import final_reply, was_shortened
from bot.slack.office import Office
from bot.slack.outbound.poster import Destination, Draft
from bot.slack.outbound.progress import Progress, ProgressLimiter
from bot.state.questions import Question, earlier_in_thread, load_question, require_mentions
from bot.state.work import Job, add_work, finish_work
from tools.results import Json

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FromSlack(Caller):
    office: Office
    journal: Journal
    question: Question
    progress: Progress

    def checkpoint(self, name: str, work: Callable[[], Json]) -> Json:
        if name == "model":  # After a restart, `background` is not called again.
            self.progress.start()
        return self.journal.step(name, work)

    def stopped(self) -> bool:
        return self.question.id in self.journal.engine.stopped_jobs

    def show(self, runs: Sequence[ToolRun], check: AccessCheck) -> None:
        self.progress.show(runs, check)

    def background(self) -> Background:
        office, question = self.office, self.question
        if not office.grants.standing(question.holder).names:
            return Background()
        if not question.is_bare:
            self.progress.start()
        asker = office.people.best_known(question.user)
        office.audiences.saw(question.channel, guest=asker.guest, outsider=asker.outsider)
        if question.ts == question.thread_ts or question.holder != question.channel:
            return Background(timezone=asker.timezone)

        asked = [
            one.ts
            for one, outcome in earlier_in_thread(office.state, question)
            if outcome["messages"]
        ]
        remarks = []
        if not asked or office.intake.others_talk(question):
            since = max(asked, key=float, default="0")
            remarks = office.directory.remarks(
                question.channel, question.thread_ts, since, question.ts
            )
        if not asked and any(is_person(one.user) and one.user != question.user for one in remarks):
            with office.state.begin() as connection:
                require_mentions(connection, question.channel, question.thread_ts)
        return Background(timezone=asker.timezone, remarks=remarks)


@dataclass(frozen=True)
class Answering:
    answerer: Answerer
    office: Office
    limiter: ProgressLimiter
    engine: Engine
    metrics: Metrics

    def run(self, job: Job) -> None:
        stored = self.engine.persistently(lambda: load_question(self.office.state, job.id))
        if stored is None:
            raise LookupError("the question is gone")
        question, saved = stored
        progress = Progress(self.limiter, question)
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
        caller = FromSlack(self.office, Journal(self.engine, job), question, progress)
        try:
            return self.answerer.answer(question, caller)
        except Exception:
            log.exception("question crashed", extra={"reference": question.id})
            return crashed()

    def _deliver(
        self, job: Job, question: Question, outcome: Outcome
    ) -> tuple[Outcome, str | None]:
        """Needs no step: the poster and `finish_work` each act once, however often this runs."""
        state, shown, with_blocks = self.office.state, None, True

        def compose(blocks_are_tried: bool) -> Draft:
            nonlocal shown, with_blocks
            shown, with_blocks = self.answerer.release(question, outcome), blocks_are_tried
            verifier = shown.verified_by
            if is_person(verifier):
                verifier = self.office.people.best_known(verifier).name or verifier
            return final_reply(question, shown, verifier)

        destination = Destination(
            f"answer:{question.id}",
            question.channel,
            question.thread_ts,
            "datadesk_answer",
            {"question_ts": question.ts},
        )
        ts = self.office.poster.post(destination, compose)
        if shown is None:  # It was posted before a restart.
            shown = (load_outcome(state, question.id) or (question, outcome))[1]
        with state.begin() as connection:
            if first_time := finish_work(connection, job):
                self.answerer.record(connection, question, shown)
                if ts:
                    owe_files(connection, question, shown, with_blocks=with_blocks)
        if first_time:
            seconds = round(state.now() - question.asked_at, 3)
            self.metrics.count(shown, seconds)
            fields = {"status": shown.status, "reason": shown.reason, "delivered": bool(ts)}
            spent = {"seconds": seconds, "tokens": shown.usage.total_tokens}
            log.info("question ended", extra={"reference": question.id} | fields | spent)
        return shown, ts


def owe_files(
    connection: sa.Connection, question: Question, outcome: Outcome, *, with_blocks: bool = True
) -> None:
    if was_shortened(outcome, with_blocks=with_blocks):
        add_work(connection, "attach_answer", question=question.id)
    if outcome.charted and outcome.has_answer:
        add_work(connection, "attach_chart", question=question.id)
