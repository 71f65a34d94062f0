"""The listener for messages. It stores a question, and Slack is acknowledged after that."""

import re
from dataclasses import dataclass

from bot.access.audience import Audiences
from bot.access.intake import Intake
from bot.slack.directory import SlackDirectory
from bot.slack.format.text import as_typed
from bot.state.questions import Question, reference
from tools.results import Json

MESSAGE_EVENTS = ("message", "app_mention")
FROM_A_PERSON = (None, "thread_broadcast", "file_share")
SYSTEM_USERS = ("USLACKBOT", "USLACK")
NAMES_OTHERS = re.compile(r"<(@|!(here|channel|everyone|subteam))")


@dataclass(frozen=True)
class MessageListener:
    directory: SlackDirectory
    intake: Intake
    audiences: Audiences

    def hear(self, body: Json) -> None:
        event, me = body["event"], self.directory.slack.me["user_id"]
        if not _is_newly_written(event) or event.get("user") in (None, me, *SYSTEM_USERS):
            return
        channel, kind = event["channel"], event.get("channel_type")
        direct = kind == "im" or channel.startswith("D")
        text, mentions = re.subn(rf"<@{re.escape(me)}(\|[^>]*)?>[,:]?", "", event.get("text") or "")
        if body.get("is_ext_shared_channel") and not direct:
            self.audiences.saw(channel, outsider=True)
        question = Question(
            id=reference(channel, event["ts"]),
            channel=channel,
            holder=event["user"] if direct else "" if kind == "mpim" else channel,
            thread_ts=event.get("thread_ts") or event["ts"],
            ts=event["ts"],
            user=event["user"],
            text=as_typed(text).strip(),
            asked_at=self.intake.state.now(),
        )
        addressed = direct or mentions > 0 or event["type"] == "app_mention"
        # A person who posts through an app has a `bot_id` too. Only Slack can tell them apart.
        may_ask = addressed or question.ts != question.thread_ts
        if event.get("bot_id") and (not may_ask or self.directory.is_bot(event["user"])):
            return
        self.intake.offer(
            question, addressed=addressed, names_others=bool(NAMES_OTHERS.search(text))
        )


def _is_newly_written(event: Json) -> bool:
    return event.get("subtype") in FROM_A_PERSON and "edited" not in event
