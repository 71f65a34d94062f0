"""What people do in the workspace, other than use the app's controls."""

import time
from collections.abc import Iterable
from typing import Any

from bot.demo.slack.records import Channel, File, Kind, User, new_id
from bot.demo.slack.uploads import describe
from bot.demo.slack.workspace import Workspace
from tools.results import Json

OTHER_TEAM = "T0OTHER"


class UserActions(Workspace):
    def __init__(self, manifest: Json) -> None:
        super().__init__(manifest)
        self._events: dict[tuple[str, str], list[Json]] = {}

    def add_user(
        self,
        id: str,
        name: str = "",
        admin: bool = False,
        guest: bool = False,
        team: str | None = None,
        tz: str = "UTC",
    ) -> None:
        with self.lock:
            self.users[id] = User(id, name or id, team or self.team_id, admin, guest, tz=tz)

    def add_channel(
        self,
        id: str,
        name: str,
        members: Iterable[str] = (),
        kind: Kind = "channel",
        shared: bool = False,
        bot: bool = True,
    ) -> None:
        """A member who was not added yet becomes an ordinary user."""
        people = list(members)
        with self.lock:
            for user in people:
                if user not in self.users:
                    self.add_user(user)
            everyone = dict.fromkeys([*people, self.bot_user_id] if bot else people)
            self.channels[id] = Channel(id, name, kind, everyone, shared)
            if kind == "im" and bot:
                self.direct[people[0]] = id

    def update_user(
        self, id: str, admin: bool | None = None, guest: bool | None = None, quietly: bool = False
    ) -> None:
        user = self.users[id]
        user.admin = user.admin if admin is None else admin
        user.guest = user.guest if guest is None else guest
        if not quietly:
            self.emit({"type": "user_change", "user": user.as_json()})

    def join(self, channel: str, user: str, quietly: bool = False) -> None:
        with self.lock:
            self.channels[channel].members[self.users[user].id] = None
            if not quietly:
                self._emit_membership("member_joined_channel", channel, user)

    def leave(self, channel: str, user: str, quietly: bool = False) -> None:
        with self.lock:
            if not quietly:
                self._emit_membership("member_left_channel", channel, user)
            del self.channels[channel].members[user]

    def share(self, channel: str, new_id: str | None = None, quietly: bool = False) -> None:
        """Share with another organisation, which can give a private channel a new id."""
        with self.lock:
            place = self.channels[channel]
            place.shared = True
            events = []
            if new_id:
                place.id = new_id
                self.channels[new_id] = self.channels.pop(channel)
                for stored in (place.top, *place.replies.values()):
                    stored |= {ts: {**message, "channel": new_id} for ts, message in stored.items()}
                ids = {"old_channel_id": channel, "new_channel_id": new_id}
                events.append({"type": "channel_id_changed", **ids})
            events.append(
                {"type": "channel_shared", "channel": place.id, "connected_team_id": OTHER_TEAM}
            )
            for event in [] if quietly else events:
                self.emit(event, place)

    def unshare(self, channel: str) -> None:
        self.channels[channel].shared = False
        event = {"type": "channel_unshared", "channel": channel, "is_ext_shared": False}
        self.emit({**event, "previously_connected_team_id": OTHER_TEAM}, self.channels[channel])

    def archive(self, channel: str) -> None:
        place = self.channels[channel]
        place.archived = True
        self.emit({"type": f"{place.kind}_archive", "channel": channel}, place)

    def say(
        self, channel: str, user: str, text: str, thread_ts: str | None = None, **fields: Any
    ) -> str:
        """Post `text`, which is in Slack's own form: `<@UBOT> is 1 &lt; 2?`"""
        with self.lock:
            place = self.channels[channel]
            if place.archived:
                raise ValueError(f"Nobody can write in {channel}: it is archived.")
            if thread_ts and not place.root(thread_ts):
                raise ValueError(f"{channel} has no message {thread_ts} to reply to.")
            if place.kind == "im" and (
                not self.has_tab("messages_tab") or self.has_tab("messages_tab_read_only")
            ):
                raise ValueError("The manifest does not let people write to the app.")
            message = self.compose(place, user, thread_ts, {"text": text, **fields})
            self._events[channel, message["ts"]] = self.store(place, message)
            return str(message["ts"])

    def upload(self, name: str, content: bytes) -> Json:
        """A person's file, for the `files` of a message."""
        file = File(new_id("F"), name, len(content), title=name, content=content)
        file.completed = time.monotonic()
        self.uploads[file.id] = file
        return describe(self, file)

    def delete_file(self, id: str) -> None:
        del self.uploads[id]
        self.emit({"type": "file_deleted", "file_id": id})

    def redeliver(self, channel: str, ts: str) -> None:
        for payload in self._events[channel, ts]:
            self.send_event(payload, first_retry=1)

    def edit(self, channel: str, ts: str, text: str) -> None:
        with self.lock:
            place = self.channels[channel]
            message = place.messages_with(ts)[ts]
            edited = {"user": message["user"], "ts": self.next_ts()}
            self.replace(place, {**message, "text": text, "edited": edited})

    def delete(self, channel: str, ts: str) -> None:
        with self.lock:
            self.remove(self.channels[channel], ts)

    def open_home(self, user: str) -> None:
        event: Json = {"type": "app_home_opened", "user": user, "channel": self.dm(user)}
        shown = {"view": self.homes[user]} if user in self.homes else {}
        self.emit({**event, "tab": "home", **shown})

    def _emit_membership(self, name: str, channel: str, user: str) -> None:
        place = self.channels[channel]
        event = {"type": name, "user": user, "channel": channel, "team": self.users[user].team}
        self.emit({**event, "channel_type": "C" if place.kind == "channel" else "G"}, place)


def pasted_table(rows: Iterable[Iterable[str]]) -> Json:
    """One of a message's `attachments`, as Slack makes it of cells from a spreadsheet."""
    cells = [[{"type": "raw_text", "text": cell} for cell in row] for row in rows]
    return {"fallback": "[no preview available]", "blocks": [{"type": "table", "rows": cells}]}
