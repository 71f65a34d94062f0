"""Runs schedules, and notes how each run ended."""

from dataclasses import dataclass

import sqlalchemy as sa

from bot.access.gate import AccessDenied
from bot.access.schedules import RunFailure, Schedules
from bot.agent.tool_runner import ToolRunner
from bot.reports.lateness import RETRY_SECONDS
from bot.reports.occurrence import Misfit, Occurrence, Report
from bot.state.database import State
from bot.state.questions import move_to_thread
from tools.errors import ToolError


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
            return Occurrence(self.tools, found, id, by_hand).run()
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
            schedules.clear_failures(connection, schedule, report.run_state)
            schedules.update(connection, schedule, firing=report.firing)
            waits = report.run_state.waiting_since
            if waits and found.next_run_at and not by_hand:
                soon = min(found.next_run_at, self.state.now() + RETRY_SECONDS)
                schedules.update(connection, schedule, next_run_at=soon)
            ending = "posted" if ts else "waiting" if waits else "checked"
            schedules.audit(connection, found, found.owner, ending)
            if ts:
                move_to_thread(connection, report.question, ts)
            if ts and report.is_base and not by_hand:
                schedules.update(connection, schedule, last_report=report.question.id)


def failed_report(error: AccessDenied | ToolError) -> Report:
    cause = error.reason if isinstance(error, AccessDenied) else error.kind
    if cause in ("down", "absent", "unknown_audience"):
        return Report(failure=RunFailure(why=str(error), kind="passing"))
    if isinstance(error, AccessDenied):
        return Report(failure=RunFailure(why=str(error), kind="denied"))
    misfit = isinstance(error, Misfit)
    return Report(failure=RunFailure(why=str(error), kind="broken", misfit=misfit))


def crashed_report() -> Report:
    return Report(failure=RunFailure(why="Something went wrong on my side.", kind="broken"))
