"""The listener for messages. It stores a question, and Slack is acknowledged after that."""

import re
from dataclasses import dataclass

from bot.access.audience import Audiences
from bot.access.intake import Intake
from bot.slack.api import Slack
from bot.slack.format.text import as_typed
from bot.state.questions import Question, reference
from tools.results import Json

MESSAGE_EVENTS = ("message", "app_mention")
FROM_A_PERSON = (None, "thread_broadcast", "file_share")
NAMES_OTHERS = re.compile(r"<(@|!(here|channel|everyone|subteam))")


@dataclass(frozen=True)
class MessageListener:
    slack: Slack
    intake: Intake
    audiences: Audiences

    def hear(self, body: Json) -> None:
        event, me = body["event"], self.slack.me["user_id"]
        if not _is_new_from_a_person(event) or event["user"] == me:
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
        self.intake.offer(
            question, addressed=addressed, names_others=bool(NAMES_OTHERS.search(text))
        )


def _is_new_from_a_person(event: Json) -> bool:
    written = event.get("subtype") in FROM_A_PERSON and "edited" not in event
    return written and not event.get("bot_id") and event.get("user") not in (None, "USLACKBOT")
