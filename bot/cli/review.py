"""`datadesk access`: who can read what, and the access file."""

import sys
from functools import partial
from pathlib import Path

import click

from bot.access.changes import Access, Holding
from bot.access.file import AccessPlan, apply_plan, export_access, plan_access
from bot.access.review import closed_views, readers, targets
from bot.access.wording import SELF_MATCHING, terms
from bot.cli.arguments import ListsByDefault, find_holder
from bot.cli.output import as_json_option, print_json, print_table, say
from bot.cli.wiring import Parts
from bot.state.questions import TERMINAL
from tools.results import Json
from tools.wording import moment


@click.group(cls=ListsByDefault)
def access() -> None:
    """List grants (the default: `datadesk access [CHANNEL]`), or keep them in a file."""


@access.command("list")
@click.argument("channel", required=False)
@click.option("--view", default="", metavar="NAME", help="Only those who can read this view.")
@as_json_option
@click.pass_obj
def list_access(parts: Parts, channel: str | None, view: str, as_json: bool) -> None:
    """List grants, each with the rule that is in force."""
    found = parts.grants.all()
    if view:
        reading = {one.access.holder for one in readers(parts.grants, targets(parts.grants, view))}
        found = [one for one in found if one.holder in reading]
    if channel:
        holder = find_holder(parts, channel)
        found = [one for one in found if one.holder == holder]
    if as_json:
        print_json([_access_as_json(parts, one) for one in found])
        return
    rows = []
    for one in found:
        closed = closed_views(parts.grants, one)
        lines = [
            (*key, _rule_in_words(holdings, closed.get(key, "")))
            for key, holdings in one.by_view().items()
        ]
        for place, line in enumerate(lines or [("", "", "")]):
            notes = "" if place else one.notes
            rows.append((one.holder, *line, ", ".join(one.audience), notes))
    print_table(["Channel", "Source", "View", "Rule", "Also shown to", "Notes"], rows, "No grants.")


@access.command()
@click.pass_obj
def export(parts: Parts) -> None:
    """Print all access as YAML."""
    click.echo(export_access(parts.grants), nl=False)


@access.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show the difference and change nothing.")
@click.option("--prune", is_flag=True, help="Also remove whatever the file does not list.")
@click.option("--yes", is_flag=True, help="Do not ask before widening access.")
@click.pass_obj
def apply(parts: Parts, file: Path, dry_run: bool, prune: bool, yes: bool) -> None:
    """Make access match FILE, all or nothing.

    It first shows what would widen and what would narrow. At a terminal, it asks before widening.
    """
    plan = plan_access(parts.grants, file, partial(find_holder, parts), str, prune=prune)
    if not plan.after.holders and not plan.role_changes:
        say("Nothing to change.")
        return
    _show(plan)
    if dry_run:
        say("Dry run: nothing changed.")
        return
    if plan.widens and not yes and _has_a_person():
        click.confirm("Apply this?", abort=True)
    apply_plan(parts.grants, plan, TERMINAL)
    say("Applied.")


def _has_a_person() -> bool:
    return sys.stdin.isatty()


def _show(plan: AccessPlan) -> None:
    groups: dict[str, list[str]] = {"Widens": [], "Narrows": [], "Also": list(plan.role_changes)}
    for holder, changes in plan.changes.items():
        for change in changes:
            group = "Widens" if change.widens else "Narrows" if change.narrows else "Also"
            groups[group].append(f"{holder}: {change.for_admins()}")
    for heading, lines in groups.items():
        if lines:
            say("\n  ".join([f"{heading}:", *lines]))


def _rule_in_words(holdings: list[Holding], closed: str) -> str:
    remarks = [terms(holdings), SELF_MATCHING * holdings[0].is_pattern, closed]
    return "; ".join(filter(None, remarks))


def _access_as_json(parts: Parts, one: Access) -> Json:
    closed = closed_views(parts.grants, one)
    return {
        "channel": one.holder,
        "source": ", ".join(one.sources),
        "views": list(one.views),
        "expires": {name: moment(until) for name, until in one.views.items() if until},
        "audience": one.audience,
        "notes": one.notes,
        "roles": one.roles,
        "grants": [
            _grant_as_json(holdings[0], closed.get(key, ""))
            for key, holdings in one.by_view().items()
        ],
    }


def _grant_as_json(holding: Holding, closed: str) -> Json:
    return {
        **holding.grant.model_dump(mode="json"),
        "role": holding.role or None,
        "until": holding.until and moment(holding.until),
        "granted_by": holding.by or None,
        "granted_at": holding.at and moment(holding.at),
        "closed": closed or None,
    }
