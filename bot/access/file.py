"""All access as one YAML file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
import yaml

from bot.access.changes import AUDIENCES, Access, Change
from bot.access.grants import MAX_NOTES, Grants
from bot.access.names import split_names
from bot.state.tables.access import holders
from tools.errors import SetupError
from tools.files.user_files import blaming, known_keys, read_bytes
from tools.files.yaml_file import Entries, read_yaml

SHAPE = 'Start it with "channels:", as `datadesk access export` does.'
# To YAML "#sales:" is a comment, and what is indented under it joins the channel above.
_LOST_HEADING = re.compile(rb"^( *)#[^\s#:]+:(?:[ \t\r]*(?:#.*)?\n)+\1 +[^\s#]", re.MULTILINE)
# People write the end of 9999 for "never". In UTC that can be a year too late to print.
_LATEST = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)


def export_access(grants: Grants) -> str:
    channels = {}
    for access in grants.all():
        views = [
            {"name": name, "until": datetime.fromtimestamp(until, UTC).isoformat()}
            if until
            else name
            for name, until in access.views.items()
        ]
        entry = {
            "source": access.source,
            "views": views,
            "audience": access.audience,
            "notes": access.notes,
        }
        channels[access.holder] = {key: value for key, value in entry.items() if value}
    return yaml.safe_dump({"channels": channels}, sort_keys=False, allow_unicode=True)


def apply_access(
    grants: Grants,
    path: Path,
    find_holder: Callable[[str], str],
    by: str,
    *,
    prune: bool,
    dry_run: bool,
) -> dict[str, list[Change]]:
    """All or nothing. Without `prune`, what the file does not mention stays."""
    wanted: dict[str, tuple[Access, Entries]] = {}
    channels = _read_channels(path)
    for typed in channels:
        with blaming(channels, typed):
            if (holder := find_holder(typed)) in wanted:
                raise SetupError(f"{holder} is given twice. Keep one.")
        entry = known_keys(channels.mapping(typed), ["source", "views", "audience", "notes"])
        wanted[holder] = _read_entry(grants, holder, entry), entry

    changes = {}
    with grants.state.begin(lock="access") as connection:
        stored = connection.scalars(sa.select(holders.c.id))
        for holder in sorted({*wanted, *(stored if prune else ())}):
            edit = partial(_as_given, wanted.get(holder), prune, grants.state.now())
            if found := grants.apply(connection, holder, edit, by):
                changes[holder] = found
        if dry_run:
            connection.rollback()
    return changes


def _read_channels(path: Path) -> Entries:
    content = read_bytes(path)
    document = read_yaml(path, content)
    content = content.replace(b"\0", b"")  # So that the search below works on UTF-16 too.
    if lost := _LOST_HEADING.search(content):
        line = content.count(b"\n", 0, lost.start()) + 1
        raise SetupError(f'{path}, line {line}: Put a channel\'s name in quotes, as in "#sales":')
    if not isinstance(document, Entries) or not document:
        raise SetupError(f"{path} is not an access file. {SHAPE}")
    return known_keys(document, ["channels"]).mapping("channels")


def _read_entry(grants: Grants, holder: str, entry: Entries) -> Access:
    standing = grants.of(holder)
    views: dict[str, float | None] = {}
    source = ""
    for typed, until in _views(entry):
        with blaming(entry, "source"):
            source = grants.source(entry.text("source"), holder).name
        # A grant that stands is kept as it is, even if its view is away for the moment.
        known = source == standing.source and typed in standing.views
        with blaming(entry, f"- {typed}" if f"- {typed}" in entry.lines else "views"):
            name = typed if known else grants.sources[source].resolve(typed)
        views[name] = until
    audience = {word.lower() for word in _words(entry, "audience")}
    if audience - set(AUDIENCES):
        raise entry.error("audience", 'The audience can list "guests" and "external".')
    if len(notes := entry.text("notes")) > MAX_NOTES:
        raise entry.error("notes", f"Notes can have at most {MAX_NOTES:,} characters.")
    return Access(
        holder, source if views else "", views, notes, "guests" in audience, "external" in audience
    )


def _views(entry: Entries) -> Iterator[tuple[str, float | None]]:
    for item in _words(entry, "views", nested=True):
        if isinstance(item, str):
            yield item.strip(), None
            continue
        item = known_keys(item, ["name", "until"])
        yield item.text("name"), _until(item)


def _until(item: Entries) -> float:
    try:
        until = datetime.fromisoformat(item.text("until"))
    except ValueError:
        raise item.error("until", '"until" must be a date or time such as 2030-01-31.') from None
    return min(until.replace(tzinfo=until.tzinfo or UTC), _LATEST).timestamp()


def _words(entry: Entries, key: str, *, nested: bool = False) -> list[Any]:
    """A list, or names on one line."""
    value = entry.get(key) or []
    items = split_names(value) if isinstance(value, str) else value
    kinds = (str, Entries) if nested else (str,)
    if not isinstance(items, list) or not all(isinstance(i, kinds) for i in items if i):
        raise entry.error(key, f'"{key}" must be a list of names.')
    return [item for item in items if item]


def _as_given(
    wanted: tuple[Access, Entries] | None, prune: bool, now: float, before: Access
) -> Access:
    """A holder's access once the file is applied. `wanted` is None if the file leaves it out."""
    if wanted is None:
        return Access(before.holder)
    given, entry = wanted
    ended = [name for name, until in given.views.items() if until is not None and until <= now]
    if given.source == before.source:
        before = before.without(ended)
    given = given.without(ended)
    if prune:
        return given
    if given.views:
        with blaming(entry, "source"):
            before.adding(given.source, [])  # Raises if it reads another source.
        before = replace(before, source=given.source, views={**before.views, **given.views})
    if "audience" in entry:
        before = replace(before, guests=given.guests, external=given.external)
    return replace(before, notes=given.notes) if "notes" in entry else before
