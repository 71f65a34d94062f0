"""One holder's access as a value, and the changes between two such values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from tools.errors import SetupError
from tools.wording import listing, moment

AUDIENCES = ("guests", "external")


@dataclass(frozen=True)
class Access:
    holder: str
    source: str = ""
    views: Mapping[str, float | None] = field(default_factory=dict)  # With when each expires.
    notes: str = ""
    guests: bool = False  # Data may be shown although guests are here.
    external: bool = False  # The same, for other organisations.

    @property
    def audience(self) -> list[str]:
        return [kind for kind in AUDIENCES if getattr(self, kind)]

    def adding(self, source: str, names: Iterable[str], until: float | None = None) -> "Access":
        if self.views and source != self.source:
            raise SetupError(
                f'{self.holder} reads the source "{self.source}", and can read only one. To move '
                f'it to "{source}", revoke its views first, or run: '
                f"datadesk switch {self.holder} {source}"
            )
        views = dict(self.views)
        for name in names:  # A new grant never shortens one that stands.
            standing = views.get(name, 0)
            views[name] = None if until is None or standing is None else max(standing, until)
        return replace(self, source=source, views=views)

    def without(self, names: Iterable[str]) -> "Access":
        gone = set(names)
        return replace(self, views={k: v for k, v in self.views.items() if k not in gone})


@dataclass(frozen=True)
class Change:
    what: str  # "allowed", "revoked" or "set".
    views: list[str]
    detail: str = ""

    def __str__(self) -> str:
        return self.in_words(most=30)

    def in_words(self, most: int | None = None) -> str:
        """Names every view, or only the first `most`."""
        views = listing(self.views, most or len(self.views)) if self.views else ""
        return " ".join(filter(None, (self.what, views, self.detail)))


Edit = Callable[[Access], Access]


def opening_to(typed: Iterable[str]) -> Edit:
    words = {word.lower() for word in typed}
    if words == {"members"}:
        return lambda access: replace(access, guests=False, external=False)
    if not words or words - set(AUDIENCES):
        raise SetupError("Say who may be shown data: guests, external, or only members.")
    return lambda access: replace(
        access,
        guests=access.guests or "guests" in words,
        external=access.external or "external" in words,
    )


def differences(before: Access, after: Access) -> list[Change]:
    kept = before.views if before.source == after.source else {}
    changes = []
    if revoked := [name for name in before.views if name not in kept or name not in after.views]:
        changes.append(Change("revoked", revoked))
    new = {name: until for name, until in after.views.items() if kept.get(name, 0) != until}
    for until in dict.fromkeys(new.values()):
        names = [name for name in new if new[name] == until]
        changes.append(Change("allowed", names, f"until {moment(until)}" if until else ""))
    if before.notes != after.notes:
        changes.append(Change("set", [], "the notes for the model"))
    for audience, was, now in (
        ("guests", before.guests, after.guests),
        ("other organisations", before.external, after.external),
    ):
        if was != now:
            changes.append(Change("set", [], f"data {'shown' if now else 'closed'} to {audience}"))
    return changes


def with_expiry(access: Access) -> list[str]:
    return [
        f"{name} (until {moment(until)})" if until else name for name, until in access.views.items()
    ]
