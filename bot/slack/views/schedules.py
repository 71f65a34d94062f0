"""Confirming, making and managing schedules."""

import calendar
from dataclasses import dataclass

from bot.access.gate import Gate
from bot.access.people import People
from bot.access.schedules import DONE, Action, Schedules
from bot.agent.stored_answers import StoredAnswers
from bot.slack.format import blocks
from bot.slack.format.reply import plan_in_words
from bot.slack.format.text import clip, escape, mention
from bot.slack.views.evidence import chosen_evidence, evidence_choice
from bot.slack.views.interaction import Interaction, done
from bot.state.database import State
from bot.state.questions import earlier_in_thread
from bot.state.work import owe
from tools.errors import SetupError
from tools.plans import Condition, Plan, as_number
from tools.results import Json, Result
from tools.wording import moment

MOST_LISTED = 20
# Each with the last three fields of its cron expression.
DAYS = (
    *((f"Every {day}", f"* * {day[:3].upper()}") for day in calendar.day_name),
    ("Every day", "* * *"),
    ("Every weekday", "* * MON-FRI"),
    ("The first of each month", "1 * *"),
    ("Every hour", "hourly"),
)
SURE = {
    "title": blocks.plain("Delete this schedule?"),
    "text": blocks.plain("It cannot be brought back. Pausing keeps it."),
    "confirm": blocks.plain("Delete"),
    "deny": blocks.plain("Keep"),
}


@dataclass(frozen=True)
class ScheduleViews:
    state: State
    answers: StoredAnswers
    schedules: Schedules
    people: People
    gate: Gate

    def confirm_schedule(self, click: Interaction) -> None:
        id, _, place = click.value.partition(":")
        question, outcome = self.answers.get(id, click.channel)
        if not outcome.proposals or click.user != question.user:
            raise SetupError("Only the person who asked for this schedule can confirm it.")
        plan = outcome.proposals[int(place or 0)].model_copy(update={"grants": outcome.grants})
        self.schedules.create(question, plan, click.user)

    def schedule_form(self, click: Interaction) -> Json:
        question, outcome, _ = self.answers.permitted(click.value, click.channel)
        results = [result for _, result in outcome.shown]
        timezone = self.people.best_known(click.user).timezone
        columns = [
            blocks.option(f"{result.id}: {name}", f"{result.id}:{place}")
            if results[1:]
            else blocks.option(name, str(place))
            for result in results
            for place, name in enumerate(result.columns[:25])
            if result.kinds[place] == "number" or not result.rows
        ]
        tests = [blocks.option(test) for test in ("above", "below", "at least", "at most")]
        alert = [
            blocks.field(
                "Post only when this column",
                "column",
                "static_select",
                optional=True,
                options=columns,
            ),
            blocks.choice("is", "test", tests),
            blocks.field("this number", "value", "plain_text_input", optional=True),
        ]
        parts = [
            *(blocks.code(result.sql) for result in results),
            *evidence_choice("Query to run", outcome),
            blocks.field(
                "Title",
                "title",
                "plain_text_input",
                max_length=150,
                initial_value=clip(question.text, 150),
            ),
            blocks.choice(
                "How often", "days", [blocks.option(label, cron) for label, cron in DAYS]
            ),
            blocks.field(f"At ({timezone})", "time", "timepicker", initial_time="09:00"),
            *(alert if columns else []),
        ]
        kept = {"question": question.id, "timezone": timezone}
        return blocks.modal("Schedule", parts, "Confirm", "save_schedule", **kept)

    def save_schedule(self, form: Interaction) -> Json:
        question, outcome, _ = self.answers.permitted(form.kept["question"])
        inputs = form.inputs
        shown, result = chosen_evidence(outcome, inputs)
        plan = Plan(
            title=inputs["title"],
            sql=result.sql,
            cron=_cron(inputs["days"], inputs["time"]),
            timezone=form.kept["timezone"],
            source=result.source,
            grants=outcome.grants,
            condition=_condition(inputs, result),
            chart=shown.chart,
        )
        thread = [question, *(one for one, _ in earlier_in_thread(self.state, question))]
        wording = "\n".join(one.text for one in thread if one.asked_at <= question.asked_at)
        plan.check(result, wording, self.state.now())
        self.schedules.create(question, plan, form.user)
        return done("Schedule", f"Scheduled.\n{plan_in_words(plan, self.state.now())}")

    def manage_schedule(self, action: Action, click: Interaction) -> None:
        admin = self.people.is_admin(click.user)
        if action in ("resume", "run") and (found := self.schedules.get(click.value)):
            self.gate.open(found, found.plan.grants)  # Or it would only pause.
        self.schedules.act(click.value, action, click.user, admin=admin)
        if click.channel:
            click.tell(DONE[action])
        else:
            owe(self.state, "publish_home", lane=click.user, user=click.user)


def _cron(days: str, time: str) -> str:
    hour, minute = map(int, time.split(":"))
    return f"{minute} * * * *" if days == "hourly" else f"{minute} {hour} {days}"


def _condition(inputs: Json, result: Result) -> Condition | None:
    if not (inputs.get("column") or inputs.get("value")):
        return None
    if not inputs.get("column") or (value := as_number(inputs["value"].strip())) is None:
        raise SetupError("An alert needs a column, and a number written like 1500 or 0.25.")
    id, _, place = inputs["column"].rpartition(":")
    if id not in ("", result.id):
        raise SetupError(f"That column belongs to {id}, and the query to run is {result.id}.")
    return Condition(column=result.columns[int(place)], test=inputs["test"], value=float(value))


def schedule_list(
    store: Schedules, user: str, admin: bool, *, owner: str = "", holder: str = ""
) -> list[Json]:
    parts, schedules = [], store.all(owner, holder)
    for schedule in schedules[:MOST_LISTED]:
        plan, id, due = schedule.plan, schedule.id, schedule.next_run_at
        obstacle = store.obstacle(schedule)
        status = f"Next: {moment(due)}" if due and not obstacle else f"Paused. {obstacle}"
        where = f"in {mention(schedule.holder)}, by {mention(schedule.owner)}"
        toggle = ("Pause", "schedule_pause") if due else ("Resume", "schedule_resume")
        timing = escape(clip(f"{plan.in_words()}. {status}", 300))
        parts.append(blocks.marked(f"{escape(plan.title)} ({where})\n{timing}"))
        if admin or user == schedule.owner:
            delete = blocks.button("Delete", "schedule_delete", id) | {"confirm": SURE}
            run = blocks.button("Run now", "schedule_run", id)
            parts.append(blocks.actions(blocks.button(*toggle, id), run, delete))
    if len(schedules) > MOST_LISTED:
        parts.append(blocks.note("Use /datadesk schedules in a channel for the rest."))
    return parts or [blocks.note("No schedules yet. Use the Schedule button under an answer.")]
