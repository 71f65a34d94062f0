"""One run of a schedule: its stored SQL through the wall, with no model."""

from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from bot.access.schedules import Schedule
from bot.agent import history
from bot.agent.answerer import in_words
from bot.agent.outcome import Outcome, ToolRun, load_outcome
from bot.agent.prompt import today_line
from bot.agent.tool_runner import ToolRunner, query_call
from bot.reports.changes import change
from bot.state.questions import Question
from tools.errors import ToolError
from tools.render.chart_data import suggest_chart


class Report(BaseModel):
    question: Question  # Stands for the report in its thread, so that people can follow up.
    outcome: Outcome | None  # None if there is nothing to say.
    firing: bool


def run_report(tools: ToolRunner, schedule: Schedule, id: str, *, by_hand: bool) -> Report:
    """Raises `AccessDenied` if the channel may no longer see it, and `ToolError` if it fails."""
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
    call, purpose = query_call(plan.sql, plan.chart), f"schedule {schedule.id}"
    output = tools.run(
        question, call, plan.source, tools.limits, relied_on=plan.views, purpose=purpose, key=id
    )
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
        runs=[ToolRun(call=call, output=output)],
        messages=history.told(f"{today}\n\nRun the scheduled report: {heading}", result),
    )
    return Report(question=question, outcome=outcome, firing=firing)
