"""Who is an admin, a guest or an outsider. What Slack says is kept in the shared state."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Protocol

import sqlalchemy as sa
from pydantic import BaseModel

from bot.state.database import State, upsert
from bot.state.tables.people import audience_changes, audiences, people
from bot.state.work import add_work

FRESH_SECONDS = 3_600
MOST_SINGLE_LOOKUPS = 40  # Past this, listing the workspace takes fewer calls.


class Unknown(Exception):
    """The directory could not say."""


class Person(BaseModel, frozen=True):
    id: str
    name: str = ""
    admin: bool = False
    guest: bool = False
    outsider: bool = False
    timezone: str = "UTC"


class ChannelKind(BaseModel, frozen=True):
    group_dm: bool
    external: bool


class Directory(Protocol):
    """Each method raises `Unknown` rather than guess."""

    def person(self, id: str, *, hurry: bool = False) -> Person: ...
    def everyone(self) -> list[Person]: ...
    def room(self, channel: str) -> ChannelKind: ...
    def members(self, channel: str) -> list[str]: ...


class People:
    def __init__(self, state: State, directory: Directory, admin_ids: Collection[str]) -> None:
        self.state = state
        self.directory = directory
        self.admin_ids = admin_ids

    def get(self, id: str, *, max_age: float = FRESH_SECONDS, hurry: bool = False) -> Person:
        if row := self.state.first(_FRESH, person=id, since=self.state.now() - max_age):
            return Person(**row)
        person = self.directory.person(id, hurry=hurry)
        self.save([person])
        return person

    def many(self, ids: Collection[str]) -> list[Person]:
        fresh = people.select().where(people.c.checked_at > self.state.now() - FRESH_SECONDS)
        known = {row["id"]: Person(**row) for row in self.state.read(fresh) if row["id"] in ids}
        if len(ids) - len(known) > MOST_SINGLE_LOOKUPS:
            known |= {person.id: person for person in self._everyone()}
        return [known.get(id) or self.get(id) for id in ids]

    def best_known(self, id: str) -> Person:
        """For a name or a time zone, which are not worth waiting for. Never for access."""
        try:
            return self.get(id, hurry=True)
        except Unknown:
            return Person(id=id)

    def is_admin(self, id: str, *, max_age: float = 0) -> bool:
        """Asks Slack afresh unless told otherwise, so that a demotion counts at once."""
        if self.admin_ids:
            return id in self.admin_ids
        try:
            return self.get(id, max_age=max_age, hurry=True).admin
        except Unknown:
            return False

    def admins(self) -> list[str]:
        return sorted(self.admin_ids or (person.id for person in self._everyone() if person.admin))

    def heard(self, person: Person) -> None:
        """Events can come late and out of order, so only Slack's word now lifts a restriction."""
        was = self.state.first(_FRESH, person=person.id, since=0)
        if was and (was["guest"] > person.guest or was["outsider"] > person.outsider):
            with suppress(Unknown):
                self.get(person.id, max_age=0, hurry=True)
        else:
            self.save([person])

    def save(self, found: Sequence[Person]) -> None:
        rows = [person.model_dump() | {"checked_at": self.state.now()} for person in found]
        kinds = sa.select(people.c.id, people.c.guest, people.c.outsider)
        if len(found) == 1:
            kinds = kinds.where(people.c.id == found[0].id)
        with self.state.begin(lock="people") as connection:
            was = {id: (guest, outsider) for id, guest, outsider in connection.execute(kinds)}
            upsert(connection, people, *rows)
            if any(was[p.id] != (p.guest, p.outsider) for p in found if p.id in was):
                # Members are not stored, so any channel could hold this person.
                every_channel = sa.select(audiences.c.channel)
                connection.execute(
                    audience_changes.insert().from_select(["channel"], every_channel)
                )
                add_work(connection, "review_audiences")

    def _everyone(self) -> list[Person]:
        if everyone := self.directory.everyone():
            self.save(everyone)
        return everyone


_FRESH = people.select().where(
    people.c.id == sa.bindparam("person"), people.c.checked_at > sa.bindparam("since")
)
