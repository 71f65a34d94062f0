"""What one person sees of the workspace at this moment."""

import copy

from bot.demo.page import text
from bot.demo.slack import StandIn
from bot.demo.slack.blocks import objects
from bot.demo.slack.records import Channel
from tools.results import Json

HOME = "home"
GUEST = "U0GUEST"


def names_in(slack: StandIn) -> dict[str, str]:
    with slack.lock:
        users = {user.id: f"@{user.name}" for user in slack.users.values()}
        return users | {c.id: f"#{c.name}" for c in slack.channels.values() if c.kind != "im"}


def person(slack: StandIn, user: str) -> Json:
    with slack.lock:
        slack.dm(user)
        channels = [c for c in slack.channels.values() if user in c.members and not c.archived]
        return {
            "id": user,
            "name": slack.users[user].name,
            "role": "Admin" if slack.users[user].admin else "Member",
            "channels": [
                {"id": c.id, "name": c.name, "kind": c.kind, "posts": len(c.top) + len(c.parents)}
                for c in channels
            ],
        }


def screen(slack: StandIn, user: str, place: str, thread_ts: str) -> Json:
    """`place` is a channel's id or "home"."""
    with slack.lock:
        channel = slack.channels.get(place)
        seen: Json = {
            "home": slack.home(user) if place == HOME else None,
            "modal": slack.modal(user),
            "messages": [],
            "thread": [],
            "audience": None,
        }
        if channel and user in channel.members:
            seen["messages"] = _messages(slack, user, channel, slack.messages(place), None)
            if channel.kind != "im":
                seen["audience"] = {"guest": GUEST in channel.members, "share": channel.shared}
            if parent := channel.top.get(thread_ts):
                posted = [parent, *slack.thread(place, thread_ts)]
                seen["thread"] = _messages(slack, user, channel, posted, thread_ts)
    names = names_in(slack)
    return {**_with_nodes(seen, names), "names": names}


def _messages(
    slack: StandIn, user: str, channel: Channel, posted: list[Json], thread_ts: str | None
) -> list[Json]:
    private = [
        message
        for message in slack.ephemerals(user)
        if message["channel"] == channel.id and message.get("thread_ts") == thread_ts
    ]
    return [
        {**message, "status": slack.status(channel.id, message["ts"])}
        for message in sorted(posted + private, key=lambda message: message["ts"])
    ]


def _with_nodes(seen: Json, names: text.Names) -> Json:
    """A copy in which each text also has its tree."""
    seen = copy.deepcopy(seen)
    for item in objects(seen):
        kind = item.get("type")
        if kind == "mrkdwn" or (kind == "message" and "blocks" not in item):
            item["nodes"] = text.mrkdwn(item["text"], names)
        elif kind == "markdown":
            item["nodes"] = text.markdown(item["text"], names)
        elif kind == "plain_text":
            item["nodes"] = [text.plain(item["text"], item.get("emoji", True))]
        elif kind == "emoji":
            item["nodes"] = [text.emoji(item["name"])]
    return seen
