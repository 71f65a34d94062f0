"""The stand-in's records, and its errors."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Any, Literal

from tools.results import Json

Kind = Literal["channel", "group", "im", "mpim"]
# What the names of scopes and of events call each kind.
FAMILIES = {"channel": "channels", "group": "groups", "im": "im", "mpim": "mpim"}


class ApiError(Exception):
    """Slack's `{ok: false}`: an error code, and the other fields of that reply."""

    def __init__(self, error: str, **details: Any) -> None:
        super().__init__(f"{error}: {details}" if details else error)
        self.error = error
        self.details = details


class NotAcknowledged(Exception):
    """The app failed a delivery, or was too late with it."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(f"The app did not acknowledge: {detail}.")
        self.reason = reason


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(5).upper()


@dataclass
class User:
    id: str
    name: str
    team: str
    admin: bool = False
    guest: bool = False
    bot: bool = False
    tz: str = "UTC"
    deleted: bool = False

    def as_json(self) -> Json:
        return {
            "id": self.id,
            "team_id": self.team,
            "name": self.name.lower().replace(" ", "."),
            "real_name": self.name,
            "profile": {"real_name": self.name, "display_name": self.name, "team": self.team},
            "tz": self.tz,
            "deleted": self.deleted,
            "is_admin": self.admin,
            "is_owner": False,
            "is_bot": self.bot,
            "is_restricted": self.guest,
            "is_ultra_restricted": False,
            "is_stranger": False,  # Even for an outsider, who shares a channel with the bot.
        }


@dataclass
class Channel:
    id: str
    name: str
    kind: Kind
    members: dict[str, None]  # An ordered set.
    shared: bool = False
    archived: bool = False
    # Messages are replaced, never changed, so one that was handed out stays as it was.
    top: dict[str, Json] = field(default_factory=dict)
    replies: dict[str, dict[str, Json]] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)

    def messages_with(self, ts: str) -> dict[str, Json]:
        """The thread's replies if `ts` is one of them, or else the top-level messages."""
        return self.replies[self.parents[ts]] if ts in self.parents else self.top

    def find(self, ts: str) -> Json | None:
        return self.messages_with(ts).get(ts)

    def root(self, ts: str | None) -> str | None:
        """The thread that a reply to `ts` lands in; none if that message is gone."""
        return self.parents.get(ts, ts) if ts and self.find(ts) else None

    def scope(self, verb: str) -> str:
        return f"{FAMILIES[self.kind]}:{verb}"


@dataclass
class File:
    id: str
    name: str
    length: int
    alt_text: str = ""
    title: str = ""
    content: bytes = field(default=b"", repr=False)
    thread_ts: str | None = None
    completed: float | None = None


@dataclass(frozen=True)
class Call:
    method: str
    args: Json
    error: str | None
    injected: bool = False  # The error was asked for with `fail`.
    detail: str = ""
    time: float = field(default_factory=time.time)  # The clock of a message's `ts`.


@dataclass(frozen=True)
class Delivery:
    type: str
    retry: int
    acked: bool
    seconds: float


@dataclass
class ResponseUrl:
    user: str
    channel: str
    source: Json | None  # The message that was clicked.
    uses: int = 0
    issued: float = field(default_factory=time.monotonic)


@dataclass
class Trigger:
    user: str
    used: bool = False
    issued: float = field(default_factory=time.monotonic)
