"""A regular check for what a change at a source has broken. The admins hear of each once."""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from bot.access.changes import Access
from bot.access.grants import NO_RULE, Grants, in_force
from bot.state.database import insert_new
from bot.state.tables.access import breakages
from bot.state.work import add_work
from tools.errors import ToolError


@dataclass(frozen=True)
class Breakage:
    holder: str
    source: str
    fingerprint: str  # The same for as long as the same thing is broken.
    message: str | None  # For admins only. None if it cannot be told now whether it is broken.


def check_for_breakages(grants: Grants) -> None:
    """One that was mended is forgotten, so that the admins hear if it breaks again."""
    found = {
        (one.holder, one.source, one.fingerprint): one
        for access in grants.all()
        for find in KINDS
        for one in find(grants, access)
    }
    with grants.state.begin(lock="breakages") as connection:
        for key in {tuple(row) for row in connection.execute(breakages.select())} - found.keys():
            connection.execute(breakages.delete().where(sa.tuple_(*breakages.c) == key))
        new: dict[str, list[str]] = {}
        for key, one in found.items():
            row = dict(zip(breakages.c.keys(), key, strict=True))
            if one.message and insert_new(connection, breakages, row):
                new.setdefault(one.holder, []).append(one.message)
        for holder, messages in new.items():
            add_work(connection, "tell_of_breakage", holder=holder, messages=messages)


def rules_that_do_not_fit(grants: Grants, access: Access) -> Iterator[Breakage]:
    for name, granted in in_force(access).items():
        if not (ruled := sorted((one for one in granted if one.rule != NO_RULE), key=str)):
            continue
        try:
            scope = grants.sources[name].scope(granted)
        except (KeyError, ToolError):
            scope = None
        for grant in ruled:
            if not scope or grant.view not in scope.relations:
                message = scope.broken.get(grant.view) if scope else None
                yield Breakage(access.holder, name, grant.fingerprint, message)


KINDS = (rules_that_do_not_fit,)
