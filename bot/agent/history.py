"""The earlier questions of a thread, as far as they may still be shown and as far as they fit."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from bot.access.gate import Permit
from bot.agent.outcome import Outcome
from bot.model.messages import Message
from tools.results import Result

CHARACTERS_PER_TOKEN = 3
LEFT_OUT = json.dumps({"note": "This result is no longer shown. Call again if you need it."})


@dataclass(frozen=True)
class Turn:
    question: str
    outcome: Outcome


def permitted(turns: Sequence[Turn], permit: Permit) -> list[Turn]:
    """A turn goes whole when a view behind it does: its SQL and its answer can quote that view."""
    return [
        turn
        for turn in turns
        if turn.outcome.messages and permit.covers(turn.outcome.source, turn.outcome.views)
    ]


def recall(turns: Sequence[Turn], permit: Permit, tokens: int) -> list[Message]:
    """The turns as messages. To fit, old results go first, and then whole old questions."""
    exchanges = []
    for outcome in (turn.outcome for turn in turns):
        outdated = {
            run.call.id
            for run in outcome.runs
            if not permit.covers(outcome.source, run.output.listed)
        }
        exchanges.append([_without_result(m, outdated) for m in outcome.messages])

    sizes = [_size(exchange) for exchange in exchanges]
    room = tokens * CHARACTERS_PER_TOKEN
    for position, exchange in enumerate(exchanges):
        if sum(sizes) > room:
            exchanges[position] = [_without_result(message) for message in exchange]
            sizes[position] = _size(exchanges[position])
    while sum(sizes) > room:
        del sizes[0], exchanges[0]
    return [message for exchange in exchanges for message in exchange]


def told(question: str, result: Result) -> list[Message]:
    """An exchange for a query that ran with no model, so that a follow-up knows of it."""
    rows = json.dumps(result.model_dump(include={"columns", "rows", "truncated"}))
    return [
        Message(role="user", text=question),
        Message(role="assistant", text=f"I ran:\n{result.sql}\n\nThe result was:\n{rows}"),
    ]


def _without_result(message: Message, ids: set[str] | None = None) -> Message:
    if message.role == "tool" and (ids is None or message.call_id in ids):
        return Message(role="tool", call_id=message.call_id, text=LEFT_OUT)
    return message


def _size(messages: list[Message]) -> int:
    sent = [message.native or message.model_dump(exclude_defaults=True) for message in messages]
    return len(json.dumps(sent, ensure_ascii=False))
