"""The one check before any data is read, sent to the model or shown. It fails closed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from bot.access.audience import Audience, Audiences
from bot.access.changes import Access
from bot.access.grants import Grants
from bot.access.names import is_person
from bot.access.people import Unknown
from bot.state.questions import TERMINAL
from tools.sources.scope import Scope

AUDIENCE_WORDS = (("guests", "has guests"), ("external", "is shared with another organisation"))


class AccessDenied(Exception):
    """The message is for the asker. `reason` is for the audit log and the metrics."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Principal(Protocol):
    @property
    def channel(self) -> str:
        """Where the data would be shown."""

    @property
    def holder(self) -> str:
        """Whose grants apply there."""


@dataclass(frozen=True)
class AtTerminal:
    """An operator's own screen has no audience to check."""

    holder: str
    channel: str = TERMINAL


@dataclass(frozen=True)
class Permit:
    scope: Scope
    notes: str

    def covers(self, source: str, views: Iterable[str]) -> bool:
        same_source = source == self.scope.source.name
        return all(same_source and view in self.scope.relations for view in views)


class Gate:
    def __init__(self, grants: Grants, audiences: Audiences) -> None:
        self.grants = grants
        self.audiences = audiences

    def open(self, place: Principal, source: str = "", relied_on: Iterable[str] = ()) -> Permit:
        """What may be read here now. Refuses if any view already relied on no longer may."""
        if not place.holder:
            raise _group_dm()
        in_channel = place.channel == place.holder != TERMINAL
        standing = self.grants.current(place.holder)
        if standing.by_source and in_channel:
            if not (audience := self.audiences.known(place.channel)):
                audience = self._audience(place.channel)
                standing = self.grants.current(place.holder)  # Asking Slack can take a while.
            _require_approved(audience, standing.access)
        if not standing.by_source:
            # A mention does not say what kind of place it is in, and no grant would help a group.
            if in_channel and self.audiences.is_group(place.channel):
                raise _group_dm()
            raise _revoked() if source else _no_grant(place.holder)
        if standing.access.source not in self.grants.sources:
            raise AccessDenied(
                "no_source",
                f'The source "{standing.access.source}" is no longer set up. '
                "An admin can run: datadesk doctor",
            )
        scope = self.grants.sources[standing.access.source].scope(
            standing.by_source[standing.access.source]
        )
        permit = Permit(scope, standing.access.notes)
        if source and (source != scope.source.name or not permit.covers(source, relied_on)):
            raise _revoked()
        return permit

    def check_audience(self, access: Access) -> None:
        _require_approved(self._audience(access.holder), access)

    def _audience(self, channel: str) -> Audience:
        try:
            return self.audiences.of(channel)
        except Unknown:
            raise AccessDenied(
                "unknown_audience",
                "I could not establish who can read this channel, so I am showing no data. "
                "Please try again in a few minutes.",
            ) from None


def _require_approved(audience: Audience, access: Access) -> None:
    if audience.group_dm:
        raise _group_dm()
    if kinds := audience.unapproved(access):
        why = " and ".join(words for kind, words in AUDIENCE_WORDS if kind in kinds)
        raise AccessDenied(
            "audience",
            f"This channel {why}, so data is paused here. "
            f"An admin can allow that audience with: /datadesk audience {' '.join(kinds)}",
        )


def _no_grant(holder: str) -> AccessDenied:
    fix = f"datadesk allow {holder} VIEW"
    if holder == TERMINAL:
        return AccessDenied(
            "no_grant", f"The terminal has no data yet. Pass --channel, or run: {fix}"
        )
    who = "You have no data of your own" if is_person(holder) else "This channel has no data"
    return AccessDenied(
        "no_grant", f"{who} yet. An admin can use /datadesk allow VIEW, or run: {fix}"
    )


def _group_dm() -> AccessDenied:
    return AccessDenied(
        "group_dm", "A group message has no data access. Ask in a channel, or message me alone."
    )


def _revoked() -> AccessDenied:
    return AccessDenied(
        "revoked", "Access here has changed: this relied on data that is no longer granted."
    )
