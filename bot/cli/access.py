"""Commands that show and change who may read what."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from bot.access.changes import Access, Change, opening_to, with_expiry
from bot.access.file import apply_access, export_access
from bot.access.names import split_names
from bot.cli.arguments import ListsByDefault, find_holder, source_option
from bot.cli.output import as_json_option, print_json, print_table, say
from bot.cli.wiring import Parts
from bot.state.questions import TERMINAL
from tools.errors import SetupError
from tools.results import Json
from tools.wording import listing, moment


@click.command()
@click.argument("channel")
@click.argument("views", nargs=-1, required=True, metavar="VIEW...")
@source_option
@click.pass_obj
def allow(parts: Parts, channel: str, views: tuple[str, ...], source: str) -> None:
    """Let CHANNEL read views, tables or patterns such as 'sales.*'.

    CHANNEL is a channel's ID or name, a member ID for that person's direct messages, or
    "terminal" for `datadesk ask`.
    """
    holder = find_holder(parts, channel)
    edit = parts.grants.allowing(holder, _names(views), source)
    _report(holder, parts.grants.change(holder, edit, TERMINAL))


@click.command()
@click.argument("channel")
@click.argument("views", nargs=-1, metavar="VIEW...")
@click.option("--all", "everything", is_flag=True, help="Revoke every view.")
@click.pass_obj
def revoke(parts: Parts, channel: str, views: tuple[str, ...], everything: bool) -> None:
    """Take views away from CHANNEL. It counts at once, in running questions too."""
    holder = find_holder(parts, channel)
    names = list(parts.grants.of(holder).views) if everything else _names(views)
    changes = parts.grants.change(holder, parts.grants.revoking(holder, names), TERMINAL)
    _report(holder, changes)
    if still := parts.grants.still_readable(holder, changes):
        say(f"A pattern still grants {listing(still)}.")


@click.command()
@click.argument("channel")
@click.argument("source")
@click.pass_obj
def switch(parts: Parts, channel: str, source: str) -> None:
    """Keep CHANNEL's grants, and read them from SOURCE."""
    holder = find_holder(parts, channel)
    _report(holder, parts.grants.change(holder, parts.grants.switching(holder, source), TERMINAL))


@click.command()
@click.argument("channel")
@click.argument("kinds", nargs=-1, required=True, metavar="guests|external|members")
@click.pass_obj
def audience(parts: Parts, channel: str, kinds: tuple[str, ...]) -> None:
    """Show data in CHANNEL although it has guests or is shared; or, with "members", stop."""
    holder = find_holder(parts, channel)
    edit = opening_to(split_names(" ".join(kinds)))
    _report(holder, parts.grants.change(holder, edit, TERMINAL))


@click.command("grants-sql")
@click.argument("channel", required=False)
@source_option
@click.option("--login", default="", metavar="NAME", help="The login's name.")
@click.pass_obj
def grants_sql(parts: Parts, channel: str | None, source: str, login: str) -> None:
    """Print SQL for a login that reads only CHANNEL's grants, or all grants on a source."""
    holder = find_holder(parts, channel) if channel else ""
    chosen = parts.grants.source(source, holder)
    everyone = [parts.grants.of(holder)] if holder else parts.grants.all()
    names = frozenset(name for one in everyone if one.source == chosen.name for name in one.views)
    if not names:
        raise SetupError("Nothing is granted there yet. First run: datadesk allow CHANNEL VIEW")
    click.echo(chosen.grants_sql(names, login or f"datadesk_{holder.lower() or chosen.name}"))


@click.group(cls=ListsByDefault)
def access() -> None:
    """List grants (the default: `datadesk access [CHANNEL]`), or keep them in a file."""


@access.command("list")
@click.argument("channel", required=False)
@click.option("--view", default="", metavar="NAME", help="Only those who can read this view.")
@as_json_option
@click.pass_obj
def list_access(parts: Parts, channel: str | None, view: str, as_json: bool) -> None:
    """List grants."""
    found = parts.grants.readers(view) if view else parts.grants.all()
    if view and not found:
        parts.grants.spelt(view)  # A misspelt name must not pass for "nobody can read it".
    if channel:
        holder = find_holder(parts, channel)
        found = [one for one in found if one.holder == holder]
    if as_json:
        print_json([_as_json(one) for one in found])
        return
    rows = [
        (one.holder, one.source, ", ".join(with_expiry(one)), ", ".join(one.audience), one.notes)
        for one in found
    ]
    print_table(["Channel", "Source", "Views", "Also shown to", "Notes"], rows, "No grants.")


@access.command()
@click.pass_obj
def export(parts: Parts) -> None:
    """Print all access as YAML."""
    click.echo(export_access(parts.grants), nl=False)


@access.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show the difference and change nothing.")
@click.option("--prune", is_flag=True, help="Also remove whatever the file does not list.")
@click.pass_obj
def apply(parts: Parts, file: Path, dry_run: bool, prune: bool) -> None:
    """Make access match FILE, all or nothing."""
    find = partial(find_holder, parts)
    changes = apply_access(parts.grants, file, find, TERMINAL, prune=prune, dry_run=dry_run)
    for holder, its_changes in changes.items():
        _report(holder, its_changes)
    if not changes:
        say("Nothing to change.")
    else:
        say("Dry run: nothing changed." if dry_run else "Applied.")


def _as_json(one: Access) -> Json:
    return {
        "channel": one.holder,
        "source": one.source,
        "views": list(one.views),
        "expires": {name: moment(until) for name, until in one.views.items() if until},
        "audience": one.audience,
        "notes": one.notes,
    }


def _names(arguments: Sequence[str]) -> list[str]:
    """The shell has split at spaces already, so a space that is left belongs to a name."""
    names = []
    for argument in arguments:
        if set(argument) & set(",;`'“‘\n"):
            names += split_names(argument)
        elif argument.strip():
            names.append(argument.strip())
    if not names:
        raise SetupError("Name at least one view.")
    return names


def _report(holder: str, changes: Sequence[Change]) -> None:
    for change in changes:
        say(f"{holder}: {change.in_words()}")
    if not changes:
        say(f"{holder}: that was already so.")
