"""The Chat Completions API, which every provider offers."""

from collections.abc import Sequence
from typing import Any

from bot.model import replies
from bot.model.messages import Call, Message, Reply, Usage
from tools.calls.declaration import Declaration
from tools.results import Json

PATH = "/chat/completions"


def write_request(messages: Sequence[Message], tools: Sequence[Declaration], fields: Json) -> Json:
    written = [write_message(message) for message in messages]
    return fields | {"messages": written, "tools": [_write_tool(tool) for tool in tools] or None}


def write_message(message: Message) -> Json:
    if "chat" in message.native:
        return dict(message.native["chat"])
    written: Json = {"role": message.role, "content": message.text}
    if message.role == "tool":
        written["tool_call_id"] = message.call_id
    if message.calls:
        written["content"] = message.text or None
        written["tool_calls"] = [
            {"id": call.id, "type": "function", "function": replies.write_function(call)}
            for call in message.calls
        ]
    return written


def read_reply(body: Any, history: Sequence[Message]) -> Reply:
    """Raises `ValueError` if `body` is not a chat completion."""
    match body:
        case {"choices": [{"message": dict(written)} as choice, *_]}:
            native: Json = replies.encodable(written) | {"role": "assistant"}
        case _:
            raise ValueError("the response holds no message")

    calls = _repair_calls(native, history)
    text = replies.text_of(native.get("content")) or replies.text_of(native.get("refusal"))
    if not isinstance(native.get("content"), str | list | None):
        native["content"] = text
    if not calls and not replies.text_of(native.get("content")).strip():
        native["content"] = text.strip() or replies.NO_TEXT
    return Reply(
        message=Message(role="assistant", text=text, calls=calls, native={"chat": native}),
        text=replies.without_thinking(text),
        usage=replies.read_usage(body) + Usage(model_calls=1),
        cut_off=choice.get("finish_reason") == "length",
    )


def _write_tool(tool: Declaration) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function | ({"strict": True} if tool.strict else {})}


def _repair_calls(native: Json, history: Sequence[Message]) -> list[Call]:
    listed = native.get("tool_calls")
    written = [c for c in listed if isinstance(c, dict)] if isinstance(listed, list) else []
    if not written:
        if listed is not None:  # OpenAI refuses an empty list.
            del native["tool_calls"]
        return []

    native["tool_calls"] = written
    for one in written:
        if not isinstance(one.get("function"), dict):
            one["function"] = {}
    parts = [
        (c.get("id"), c["function"].get("name"), c["function"].get("arguments")) for c in written
    ]
    calls = replies.read_calls(parts, history)
    for one, call in zip(written, calls, strict=True):
        one |= {"id": call.id, "type": "function"}
        one["function"] |= replies.write_function(call)
    return calls
