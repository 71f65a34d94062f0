"""Listeners for events. Each only writes to the state, and Slack is acknowledged after that."""

import logging
import re
from collections.abc import Callable
from typing import Any

from slack_bolt import App, BoltResponse

from bot.slack.office import Office
from bot.slack.text import as_typed
from bot.state.moves import rename_channel
from bot.state.questions import Question, reference
from bot.state.work import owe

log = logging.getLogger(__name__)
FROM_A_PERSON = (None, "thread_broadcast", "file_share")
Payload = dict[str, Any]


def is_chatter(body: Payload) -> bool:
    """A message that no person has just written. Most events are: our own posts and edits."""
    event = body.get("event") or {}
    if event.get("type") not in ("message", "app_mention"):
        return False
    written = event.get("subtype") in FROM_A_PERSON and "edited" not in event
    return not written or bool(event.get("bot_id")) or event.get("user") in (None, "USLACKBOT")


def listen_to_events(app: App, office: Office) -> None:
    own_mention = re.compile(rf"<@{re.escape(office.slack.me['user_id'])}(\|[^>]*)?>[,:]?")

    @app.middleware
    def unless_dropping(body: Payload, next: Callable[[], None]) -> BoltResponse | None:
        if body.get("type") == "app_rate_limited":
            log.error("Slack is dropping events: the app is past its hourly limit")
            return BoltResponse(status=200)
        next()
        return None

    @app.event("app_mention")
    @app.event("message")
    def message(event: Payload, body: Payload) -> None:
        if is_chatter(body):
            return
        channel, kind = event["channel"], event.get("channel_type")
        direct = kind == "im" or channel.startswith("D")
        text, mentions = own_mention.subn("", event.get("text") or "")
        if body.get("is_ext_shared_channel") and not direct:
            office.audiences.saw(channel, outsider=True)
        question = Question(
            id=reference(channel, event["ts"]),
            channel=channel,
            holder=event["user"] if direct else "" if kind == "mpim" else channel,
            thread_ts=event.get("thread_ts") or event["ts"],
            ts=event["ts"],
            user=event["user"],
            text=as_typed(text).strip(),
            asked_at=office.state.now(),
        )
        addressed = direct or mentions > 0 or event["type"] == "app_mention"
        names_others = bool(re.search(r"<(@|!(here|channel|everyone|subteam))", text))
        office.intake.offer(question, addressed=addressed, names_others=names_others)

    @app.event("member_joined_channel")
    def joined(event: Payload) -> None:
        # While we were out of a channel, we heard nothing of who came and went.
        is_us = event["user"] == office.slack.me["user_id"]
        office.audiences.changed(event["channel"], None if is_us else event["user"])

    @app.event("member_left_channel")
    def left(event: Payload) -> None:
        office.audiences.left(event["channel"])

    @app.event("channel_shared")
    @app.event("channel_unshared")
    def sharing_changed(event: Payload) -> None:
        office.audiences.changed(event["channel"])

    @app.event("channel_id_changed")
    def renamed(event: Payload) -> None:
        rename_channel(office.state, event["old_channel_id"], event["new_channel_id"])
        office.audiences.changed(event["new_channel_id"])

    @app.event("user_change")
    def person_changed(event: Payload) -> None:
        office.people.heard(office.directory.read_person(event["user"]))

    @app.event("app_home_opened")
    def home_opened(event: Payload) -> None:
        if event.get("tab") == "home":
            owe(office.state, "publish_home", lane=event["user"], user=event["user"])

    @app.event(re.compile(".*"))
    def anything_else() -> None:
        """Without a listener Slack gets a 404, and sends the event three more times."""
