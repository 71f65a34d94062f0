"""What each channel or person may read. Slack, the commands and the access file all use this."""

import math
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import sqlalchemy as sa

from bot.access.audit import Entry, record
from bot.access.changes import Access, Change, Edit, differences
from bot.state.database import Row, State, upsert
from bot.state.tables.access import holders
from bot.state.work import add_work
from tools.errors import SetupError, ToolError
from tools.sources.grants import Grant
from tools.sources.source import Source
from tools.wording import listing, source_setting

MAX_NOTES = 2_000


@dataclass(frozen=True)
class CachedAccess:
    """An `Access` that is good until its revision changes or its next grant expires."""

    access: Access
    by_source: Mapping[str, frozenset[Grant]]
    revision: str
    good_until: float


class Grants:
    def __init__(self, state: State, sources: Mapping[str, Source]) -> None:
        self.state = state
        self.sources = sources
        self._cache: dict[str, CachedAccess] = {}

    def current(self, holder: str) -> CachedAccess:
        """The grants at this moment. Only the revision is read unless something has changed."""
        row = self.state.first(_REVISION, holder=holder)
        if row is None:
            return CachedAccess(Access(holder), {}, "", math.inf)
        known = self._cache.get(holder)
        if not known or known.revision != row["revision"] or known.good_until <= self.state.now():
            with self.state.connection("read") as connection:
                access = self.load(connection, holder)
            expiry = min(filter(None, access.views.values()), default=math.inf)
            grants = frozenset(Grant(source=access.source, view=view) for view in access.views)
            known = CachedAccess(
                access, {access.source: grants} if grants else {}, row["revision"], expiry
            )
            self._cache[holder] = known
        return known

    def of(self, holder: str) -> Access:
        return self.current(holder).access

    def all(self) -> list[Access]:
        found = map(self._unexpired, self.state.read(holders.select().order_by(holders.c.id)))
        return [access for access in found if access != Access(access.holder)]

    def readers(self, typed: str) -> list[Access]:
        """Who can read a view, by name or through a pattern, in any source."""
        found = []
        for access in self.all():
            if source := self.sources.get(access.source):
                try:
                    source.scope_of(frozenset(access.views)).find(typed)
                    found.append(access)
                except ToolError as error:
                    if error.kind != "missing":
                        raise
        return found

    def spelt(self, typed: str) -> str:
        """A view's name, as the first source that has it spells it."""
        error = SetupError("No database is set up. Set DATABASE_URL.")
        for source in self.sources.values():
            try:
                return source.resolve(typed)
            except SetupError as missing:
                error = missing
        raise error

    def source(self, name: str = "", holder: str = "") -> Source:
        """The source of that name; with none, the holder's own, or else the only or default one."""
        name = name.strip().lower().replace("-", "_") or self.of(holder).source
        name = name or (next(iter(self.sources)) if len(self.sources) == 1 else "default")
        if name not in self.sources:
            others = f", or name one of: {', '.join(self.sources)}" if self.sources else ""
            raise SetupError(f'There is no source "{name}". Set {source_setting(name)}{others}.')
        return self.sources[name]

    def allowing(self, holder: str, typed: Sequence[str], source_name: str = "") -> Edit:
        source = self.source(source_name, holder)
        self.of(holder).adding(source.name, [])  # The wrong source is the more useful error.
        names = [source.resolve(name) for name in typed]
        return lambda access: access.adding(source.name, names)

    def revoking(self, holder: str, typed: Sequence[str]) -> Edit:
        names = [self._granted_as(self.of(holder), name) for name in typed]
        return lambda access: access.without(names)

    def switching(self, holder: str, source_name: str) -> Edit:
        """Keep the grants, which must all exist there, and read them from another source."""
        source = self.source(source_name)
        names = {name: source.resolve(name) for name in self.of(holder).views}
        return lambda access: replace(
            access,
            source=source.name,
            views={names[name]: until for name, until in access.views.items() if name in names},
        )

    def still_readable(self, holder: str, changes: Iterable[Change]) -> list[str]:
        """Of the views just revoked, those that a pattern still grants."""
        names = [name for change in changes if change.what == "revoked" for name in change.views]
        standing = self.current(holder)
        source = self.sources.get(standing.access.source)
        if not source or not any("*" in name for name in standing.access.views):
            return []
        return [name for name in names if name in source.scope_of(standing.access.views).relations]

    def change(self, holder: str, edit: Edit, by: str, *, announce: bool = False) -> list[Change]:
        with self.state.begin(lock="access") as connection:
            changes = self.apply(connection, holder, edit, by)
            if changes and announce:
                words = [str(change) for change in changes]
                add_work(connection, "announce", lane=holder, holder=holder, by=by, changes=words)
        return changes

    def apply(self, connection: sa.Connection, holder: str, edit: Edit, by: str) -> list[Change]:
        """Make and audit a change, inside a transaction that holds the lock "access"."""
        before = self.load(connection, holder)
        after = edit(before)
        if len(after.notes) > MAX_NOTES:
            raise SetupError(f"Notes can have at most {MAX_NOTES:,} characters. Shorten them.")
        changes = differences(before, after)
        if changes:
            row = asdict(after) | {"revision": uuid.uuid4().hex}
            upsert(connection, holders, {"id": row.pop("holder")} | row)
        for change in changes:
            entry = Entry(
                at=self.state.now(),
                kind="access",
                channel=holder,
                user=by,
                outcome=change.what,
                source=before.source if change.what == "revoked" else after.source,
                views=change.views,
                detail=change.detail,
            )
            record(connection, entry)
        return changes

    def load(self, connection: sa.Connection, holder: str) -> Access:
        row = connection.execute(holders.select().where(holders.c.id == holder)).mappings().first()
        return self._unexpired(row) if row else Access(holder)

    def _unexpired(self, row: Row) -> Access:
        now = self.state.now()
        views = {k: until for k, until in sorted(row["views"].items()) if (until or math.inf) > now}
        source = row["source"] if views else ""
        return Access(row["id"], source, views, row["notes"], row["guests"], row["external"])

    def _granted_as(self, access: Access, typed: str) -> str:
        # The database is asked last: revoking must work when it is down or the view is gone.
        if typed in access.views:
            return typed
        plain = _plain(typed)
        if len(alike := [name for name in access.views if _plain(name) == plain]) == 1:
            return alike[0]
        try:
            if (name := self.source(access.source).resolve(typed)) in access.views:
                return name
        except (SetupError, ToolError):
            pass
        raise SetupError(
            f'{access.holder} has no grant named "{typed}". It has: {listing(access.views)}. '
            "A view that is granted by a pattern goes when the pattern is revoked."
        )


def _plain(name: str) -> str:
    return name.lower().translate(dict.fromkeys(map(ord, '"`[]')))


_REVISION = sa.select(holders.c.revision).where(holders.c.id == sa.bindparam("holder"))
