"""OpenAI's Responses API, with nothing stored at the provider: each request holds the thread."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bot.model import replies
from bot.model.messages import Message, Reply, Usage
from tools.calls.declaration import Declaration
from tools.results import Json

PATH = "/responses"


def write_request(messages: Sequence[Message], tools: Sequence[Declaration], fields: Json) -> Json:
    system = [message.text for message in messages if message.role == "system"]
    return _renamed(fields) | {
        "store": fields.get("store") or False,  # Left out, it has the rows kept for 30 days.
        "instructions": "\n\n".join(system) or None,
        "input": [item for m in messages if m.role != "system" for item in _items(m)],
        # Left out, `strict` can make optional arguments required.
        "tools": [{"type": "function", **asdict(tool)} for tool in tools] or None,
    }


def read_reply(body: Any, history: Sequence[Message]) -> Reply:
    """Raises `ValueError` if `body` is not a finished response."""
    match body:
        case {"output": list(output)} if body.get("status") in ("completed", "incomplete", None):
            items = [item for item in replies.encodable(output) if isinstance(item, dict)]
        case _:
            raise ValueError("the response holds no finished output")

    written = [item for item in items if item.get("type") == "function_call"]
    parts = [(one.get("call_id"), one.get("name"), one.get("arguments")) for one in written]
    calls = replies.read_calls(parts, history)
    for one, call in zip(written, calls, strict=True):
        one |= {"call_id": call.id} | replies.write_function(call)

    said = [item for item in items if item.get("type") == "message"]
    answer = _text([item for item in said if item.get("phase") != "commentary"])
    native = {"responses": items} if _can_go_back(items) else {}
    return Reply(
        message=Message(role="assistant", text=_text(said), calls=calls, native=native),
        text=replies.without_thinking(answer),
        usage=replies.read_usage(body) + Usage(model_calls=1),
        cut_off=body.get("status") == "incomplete",
    )


def _renamed(fields: Json) -> Json:
    """MODEL_EXTRA_BODY may use the chat API's names, since the API can be chosen for it."""
    fields = dict(fields)
    for chat_name in ("max_completion_tokens", "max_tokens"):
        if (most := fields.pop(chat_name, None)) is not None:
            fields.setdefault("max_output_tokens", most)
    nested = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}
    for chat_name, (outer, inner) in nested.items():
        if (value := fields.pop(chat_name, None)) is not None:
            fields[outer] = {inner: value} | (fields.get(outer) or {})
    return fields


def _items(message: Message) -> list[Json]:
    if "responses" in message.native:
        return list(message.native["responses"])
    if message.role == "tool":
        return [
            {"type": "function_call_output", "call_id": message.call_id, "output": message.text}
        ]
    calls = [
        {"type": "function_call", "call_id": call.id, **replies.write_function(call)}
        for call in message.calls
    ]
    if calls and not message.text.strip():
        return calls
    return [{"role": message.role, "content": message.text or replies.NO_TEXT}, *calls]


def _text(items: list[Json]) -> str:
    return "\n\n".join(filter(None, (replies.text_of(item.get("content")) for item in items)))


def _can_go_back(items: list[Json]) -> bool:
    """Reasoning is refused if nothing follows it, or if it is only an id: none is stored."""
    reasoning = [item for item in items if item.get("type") == "reasoning"]
    ends_well = bool(items) and items[-1].get("type") in ("message", "function_call")
    return ends_well and all(item.get("encrypted_content") for item in reasoning)
