"""The job that posts one occurrence of a schedule, once."""

from dataclasses import dataclass

from bot.access.gate import AccessDenied
from bot.access.schedules import Schedule, Schedules
from bot.agent.outcome import Outcome
from bot.agent.stored_answers import StoredAnswers
from bot.agent.tool_runner import ToolRunner
from bot.jobs.answering import owe_files
from bot.jobs.engine import Engine
from bot.jobs.journal import Journal
from bot.reports.runs import Report, run_report
from bot.slack.format.reply import final_reply
from bot.slack.outbound.poster import Destination, Draft, Poster
from bot.state.database import insert_new
from bot.state.questions import move_to_thread, reference
from bot.state.tables.questions import questions
from bot.state.work import Job, finish_work
from tools.errors import ToolError
from tools.results import Json


@dataclass(frozen=True)
class Reporting:
    tools: ToolRunner
    answers: StoredAnswers
    schedules: Schedules
    poster: Poster
    engine: Engine

    def run(self, job: Job) -> None:
        if job.attempt > 1:
            ran: Json = {"why": "Something went wrong on my side.", "pause": False}
        else:
            ran = Journal(self.engine, job).step("report", lambda: self._query(job))
        self.engine.persistently(lambda: self._conclude(job, ran))

    def _query(self, job: Job) -> Json:
        schedule, by_hand = self._schedule(job), job.arguments["by_hand"]
        if not schedule or not (by_hand or schedule.next_run_at):
            return {}
        try:
            report = run_report(self.tools, schedule, reference(job.id), by_hand=by_hand)
        except (AccessDenied, ToolError) as error:
            return _failure(error)
        return {"report": report.model_dump(mode="json")}

    def _conclude(self, job: Job, ran: Json) -> None:
        schedule, schedules = self._schedule(job), self.schedules
        report = Report(**ran["report"]) if schedule and "report" in ran else None
        ts = None
        if report and report.outcome:
            try:
                if not (ts := self._post(report, report.outcome)):
                    ran = {"why": "Slack refuses my posts in that channel.", "pause": True}
            except (AccessDenied, ToolError) as error:
                ran = _failure(error)
        with self.answers.state.begin(lock="schedules") as connection:
            if not finish_work(connection, job) or not schedule:
                return
            if "why" in ran:
                awaited = job.arguments["by_hand"]
                schedules.failed(connection, schedule, ran["why"], pause=ran["pause"], tell=awaited)
            elif report:
                schedules.update(connection, schedule.id, failures=0, firing=report.firing)
                schedules.audit(connection, schedule, schedule.owner, "posted" if ts else "checked")
                if ts and report.outcome:
                    schedules.update(connection, schedule.id, last_report=report.question.id)
                    move_to_thread(connection, report.question, ts)
                    owe_files(connection, report.question, report.outcome)

    def _post(self, report: Report, outcome: Outcome) -> str | None:
        question = report.question

        def compose(_: bool) -> Draft:
            self.answers.check(question, outcome)
            stored = question.model_dump() | {"outcome": outcome.model_dump(mode="json")}
            with self.answers.state.begin() as connection:
                insert_new(connection, questions, stored)
            return final_reply(question, outcome)

        destination = Destination(
            f"report:{question.id}", question.channel, None, "datadesk_report"
        )
        return self.poster.post(destination, compose)

    def _schedule(self, job: Job) -> Schedule | None:
        return self.schedules.get(job.arguments["schedule"])


def _failure(error: AccessDenied | ToolError) -> Json:
    """A refusal pauses at once. A failure may pass, and so may not knowing the audience."""
    pause = isinstance(error, AccessDenied) and error.reason != "unknown_audience"
    return {"why": str(error), "pause": pause}
