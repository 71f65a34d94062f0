"""One run of a schedule: its stored SQL through the wall, with no model."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from bot.access import audit
from bot.access.schedules import Schedule
from bot.agent import history
from bot.agent.answerer import in_words
from bot.agent.outcome import Outcome, ToolRun, load_outcome
from bot.agent.prompt import today_line
from bot.agent.question_run import Means, tool_entry
from bot.model.messages import Call
from bot.reports.changes import change
from bot.state.questions import Question
from tools.calls.dispatch import run_tool
from tools.errors import ToolError
from tools.render.chart_data import suggest_chart


class Report(BaseModel):
    question: Question  # Stands for the report in its thread, so that people can follow up.
    outcome: Outcome | None  # None if there is nothing to say.
    firing: bool


def run_report(means: Means, schedule: Schedule, id: str, *, by_hand: bool) -> Report:
    """Raises `AccessDenied` if the channel may no longer see it, and `ToolError` if it fails."""
    plan, state = schedule.plan, means.state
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
    scope = means.gate.open(schedule, plan.source, plan.views).scope
    arguments = json.dumps(plan.model_dump(mode="json", include={"sql", "chart"}))
    output = run_tool("run_query", arguments, means.context.catalog(scope), means.query_limits)
    with state.begin() as connection:
        entry = tool_entry(question, state.now(), plan.source, f"schedule {schedule.id}", output)
        audit.record(connection, entry, key=id)
    if not (result := output.result):
        raise ToolError(output.failure or "invalid", output.summary)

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
    output.chart = output.chart or suggest_chart(result)
    outcome = Outcome(
        status="answered",
        text="\n".join(filter(None, lines)),
        source=plan.source,
        views=sorted({*plan.views, *result.views}),
        runs=[
            ToolRun(call=Call(id="report", name="run_query", arguments=arguments), output=output)
        ],
        messages=history.told(f"{today}\n\nRun the scheduled report: {heading}", result),
    )
    return Report(question=question, outcome=outcome, firing=firing)
