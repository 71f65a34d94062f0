"""`datadesk schedules`."""

import click

from bot.access.schedules import DONE, Action
from bot.cli.arguments import ListsByDefault, find_holder
from bot.cli.output import as_json_option, print_json, print_table, say
from bot.cli.wiring import Parts
from bot.state.questions import TERMINAL
from tools.wording import moment


@click.group(cls=ListsByDefault)
def schedules() -> None:
    """List reports and alerts (the default), or pause, resume, run or delete one."""


@schedules.command("list")
@click.argument("channel", required=False)
@as_json_option
@click.pass_obj
def list_schedules(parts: Parts, channel: str | None, as_json: bool) -> None:
    """List reports and alerts."""
    rows = [
        {
            "id": one.id,
            "channel": one.holder,
            "owner": one.owner,
            "title": one.plan.title,
            "timing": one.plan.in_words(),
            "next": moment(one.next_run_at) if one.next_run_at and not obstacle else None,
            "paused": obstacle,
            "sql": one.plan.sql,
        }
        for one in parts.schedules.all(holder=find_holder(parts, channel) if channel else "")
        for obstacle in [parts.schedules.obstacle(one)]
    ]
    if as_json:
        print_json(rows)
    else:
        columns = [name for name in next(iter(rows), {}) if name != "sql"]
        print_table(columns, ([row[name] for name in columns] for row in rows), "No schedules.")


def _add_command(action: Action) -> None:
    @schedules.command(action, help=f"{action.capitalize()} the schedule with this ID.")
    @click.argument("id")
    @click.pass_obj
    def command(parts: Parts, id: str) -> None:
        parts.schedules.act(id.strip().lower(), action, TERMINAL, admin=True)
        say(DONE[action])


for _action in DONE:
    _add_command(_action)
