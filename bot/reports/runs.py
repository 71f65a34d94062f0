"""One run of a schedule: its stored SQL through the wall, with no model."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from pydantic import BaseModel

from bot.access.gate import AccessDenied
from bot.access.permit import Reading
from bot.access.schedules import RunFailure, Schedule, Schedules
from bot.agent import history
from bot.agent.composing import in_words
from bot.agent.outcome import Evidence, Outcome, load_outcome
from bot.agent.prompt import today_line
from bot.agent.tool_runner import ToolRunner, query_call
from bot.reports.changes import change
from bot.state.database import State
from bot.state.questions import Question, move_to_thread
from tools.errors import ToolError
from tools.render.chart_data import suggest_chart


class Report(BaseModel):
    """With no outcome and no failure, there was nothing to say."""

    question: Question | None = None  # Stands for the report, so that people can follow up.
    outcome: Outcome | None = None
    firing: bool = False
    failure: RunFailure | None = None


@dataclass(frozen=True)
class Reports:
    state: State
    tools: ToolRunner
    schedules: Schedules

    def exists(self, schedule: str) -> bool:
        return self.schedules.get(schedule) is not None

    def run(self, id: str, schedule: str, by_hand: bool) -> Report:
        found = self.schedules.get(schedule)
        if not found or not (by_hand or found.next_run_at):
            return Report()
        try:
            return run_report(self.tools, found, id, by_hand=by_hand)
        except (AccessDenied, ToolError) as error:
            return failed_report(error)

    def record(
        self,
        connection: sa.Connection,
        report: Report,
        ts: str | None,
        schedule: str,
        by_hand: bool,
    ) -> None:
        """Note how a run ended, in a transaction that holds the lock "schedules"."""
        schedules, failure = self.schedules, report.failure
        if not (found := schedules.load(connection, schedule)):
            return
        if report.outcome and not ts:
            failure = RunFailure(why="Slack refuses my posts in that channel.", kind="denied")
        if failure:
            schedules.failed(connection, found, failure, tell=by_hand)
        elif report.question:
            schedules.update(connection, schedule, failures=0, firing=report.firing)
            schedules.audit(connection, found, found.owner, "posted" if ts else "checked")
            if ts:
                schedules.update(connection, schedule, last_report=report.question.id)
                move_to_thread(connection, report.question, ts)


def failed_report(error: AccessDenied | ToolError) -> Report:
    cause = error.reason if isinstance(error, AccessDenied) else error.kind
    if cause in ("down", "absent", "unknown_audience"):
        return Report(failure=RunFailure(why=str(error), kind="passing"))
    denied = isinstance(error, AccessDenied)
    return Report(failure=RunFailure(why=str(error), kind="denied" if denied else "broken"))


def crashed_report() -> Report:
    return Report(failure=RunFailure(why="Something went wrong on my side.", kind="broken"))


def run_report(tools: ToolRunner, schedule: Schedule, id: str, *, by_hand: bool) -> Report:
    plan, state = schedule.plan, tools.state
    question = Question(
        id=id,
        channel=schedule.channel,
        holder=schedule.holder,
        thread_ts=id,  # Until it is posted.
        ts=id,
        user=schedule.owner,
        text=plan.title,
        asked_at=state.now(),
    )
    tools.open_afresh(question, tools.limits)
    call, purpose = query_call(plan.source, plan.sql, plan.chart), f"schedule {schedule.id}"
    run = tools.run(question, call, tools.limits, relied_on=plan.grants, purpose=purpose, key=id)
    output = run.output
    if not (result := output.result):
        raise ToolError(output.failure or "invalid", output.content["error"])
    result.id = "r1"

    heading, firing = plan.title, schedule.firing
    if plan.condition:
        holds = plan.condition.holds(result)
        if holds in (None, schedule.firing) and not by_hand:
            return Report(question=question, outcome=None, firing=firing)
        firing = firing if holds is None else holds
        heading = {
            True: f"Alert: {plan.title}. Now {plan.condition}.",
            False: f"{'Cleared' if schedule.firing else 'No alert'}: {plan.title}. "
            f"It is not true that {plan.condition}.",
            None: f"{plan.title}: there is no value to test.",
        }[holds]

    last = load_outcome(state, schedule.last_report or "")
    before = last[1].results if last else []
    lines = [heading, in_words(result) if len(result.rows) < 2 else ""]
    if before:
        since = f"Since the last {'post' if plan.condition else 'run'}"
        lines.append(f"{since}: {change(before[0], result)}")
    today = today_line(datetime.fromtimestamp(state.now(), ZoneInfo(plan.timezone)))
    outcome = Outcome(
        status="answered",
        text="\n".join(filter(None, lines)),
        sources=[plan.source],
        readings=[*run.read, *(Reading(**dict(grant)) for grant in plan.grants)],
        runs=[run],
        evidence=[Evidence(id=result.id, chart=output.chart or suggest_chart(result))],
        messages=history.told(f"{today}\n\nRun the scheduled report: {heading}", result),
    )
    return Report(question=question, outcome=outcome, firing=firing)
