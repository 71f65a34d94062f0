"""The Chat Completions API's forms. Only what a provider would refuse to get back is repaired."""

import json
import math
import re
from collections.abc import Sequence
from itertools import count
from typing import Any

from bot.model.messages import Call, Message, Reply, Usage
from tools.calls.declaration import Declaration
from tools.results import Json

NO_TEXT = "(no answer)"  # Providers refuse an assistant message that has neither text nor calls.
SURROGATE = re.compile("[\ud800-\udfff]")
MARKUP = re.compile(r"<(think|thinking|tool_call)>.*?(?:</\1>|\Z)", re.DOTALL)


def write_message(message: Message) -> Json:
    if "chat" in message.native:
        return dict(message.native["chat"])
    written: Json = {"role": message.role, "content": message.text}
    if message.role == "tool":
        written["tool_call_id"] = message.call_id
    if message.calls:
        written["content"] = message.text or None
        written["tool_calls"] = [
            {"id": call.id, "type": "function", "function": _function(call)}
            for call in message.calls
        ]
    return written


def write_tool(tool: Declaration) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function | ({"strict": True} if tool.strict else {})}


def read_reply(body: Json, history: Sequence[Message]) -> Reply:
    """Raises `ValueError` if `body` is not a chat completion."""
    match body:
        case {"choices": [{"message": dict(written)} as choice, *_]}:
            message: Json = _encodable(written) | {"role": "assistant"}
        case _:
            raise ValueError("the response holds no message")

    calls = _repair_calls(message, history)
    content = _text_of(message.get("content")) or _text_of(message.get("refusal"))
    if not isinstance(message.get("content"), str | list | None):
        message["content"] = content
    if not calls and not _text_of(message.get("content")).strip():
        message["content"] = content.strip() or NO_TEXT
    return Reply(
        message=Message(role="assistant", text=content, calls=calls, native={"chat": message}),
        text=_without_markup(content),
        usage=read_usage(body) + Usage(model_calls=1),
        cut_off=choice.get("finish_reason") == "length",
    )


def read_usage(body: Any) -> Usage:
    prompt = _tokens(body, "usage", "prompt_tokens")
    completion = _tokens(body, "usage", "completion_tokens")
    return Usage(
        prompt_tokens=prompt,
        cached_tokens=_tokens(body, "usage", "prompt_tokens_details", "cached_tokens"),
        completion_tokens=completion,
        # Gemini counts thinking in the total alone.
        total_tokens=max(_tokens(body, "usage", "total_tokens"), prompt + completion),
    )


def _tokens(value: Any, *path: str) -> int:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return int(value) if isinstance(value, int | float) and 0 < value < 2**31 else 0


def _repair_calls(message: Json, history: Sequence[Message]) -> list[Call]:
    listed = message.get("tool_calls")
    written = [c for c in listed if isinstance(c, dict)] if isinstance(listed, list) else []
    if not written:
        if listed is not None:  # OpenAI refuses an empty list.
            del message["tool_calls"]
        return []

    message["tool_calls"] = written
    used = {call.id for earlier in history for call in earlier.calls}
    taken = used | {str(call.get("id")) for call in written}
    # Nine letters or digits is the one form that every provider accepts.
    fresh_ids = (fresh for n in count(1) if (fresh := f"call{n:05}") not in taken)
    calls = []
    for call in written:
        if not isinstance(call.get("id"), str) or not call["id"].strip() or call["id"] in used:
            call["id"] = next(fresh_ids)
        used.add(call["id"])
        function = call["function"] if isinstance(call.get("function"), dict) else {}
        name = str(function.get("name") or "")
        arguments = _written_arguments(function.get("arguments"))
        call["type"] = "function"
        calls.append(Call(id=call["id"], name=name, arguments=arguments))
        call["function"] = function | _function(calls[-1])
    return calls


def _function(call: Call) -> Json:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name[:64]) or "unnamed"
    return {"name": name, "arguments": _replayable(call.arguments)}


def _written_arguments(arguments: Any) -> str:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return "{}" if text.strip() in ("", "null") else text


def _replayable(arguments: str) -> str:
    """Arguments that are not a JSON object would fail every later request of the thread."""
    try:
        parsed = json.loads(arguments)
        sound = isinstance(parsed, dict) and _encodable(parsed) == parsed
    except (ValueError, RecursionError):
        sound = False
    return arguments if sound else "{}"


def _encodable(value: Any, depth: int = 0) -> Any:
    """A copy that is strict JSON in UTF-8."""
    if depth > 64:
        raise ValueError("the message is nested too deeply")
    match value:
        case str():
            return SURROGATE.sub("\ufffd", value)
        case float() if not math.isfinite(value):
            return None
        case list():
            return [_encodable(item, depth + 1) for item in value]
        case dict():
            return {_encodable(key): _encodable(item, depth + 1) for key, item in value.items()}
    return value


def _text_of(content: Any) -> str:
    match content:
        case str():
            return content
        case list():
            return "".join(_text_of(part) for part in content)
        case {"type": "text", "text": str(text)}:
            return text
    return ""


def _without_markup(content: str) -> str:
    # Some chat templates open the thinking themselves, so only its end is in the content.
    return MARKUP.sub("", content).rpartition("</think>")[2].strip()
