import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.model.chat import read_reply, write_message
from bot.model.messages import Call, Message
from tests.scripted import check_request

QUESTION = {"role": "user", "content": "How many?"}


def read(history=(), usage=None, **message):
    return read_reply({"choices": [{"message": message}], "usage": usage}, history)


def call(id="a", arguments="{}", name="run_query", **extra):
    function = {"name": name, "arguments": arguments}
    return {"id": id, "type": "function", "function": function, **extra}


def thread(message, ids):
    results = [{"role": "tool", "tool_call_id": id, "content": "{}"} for id in ids]
    return [QUESTION, message, *(results or [QUESTION])]


def test_sound_message_goes_back_as_it_came():
    signed = call(arguments='{ "sql":"é" }', index=0, extra_content={"google": {"sig": "x"}})
    message = {
        "role": "assistant",
        "content": "<think>Hm.</think>",
        "reasoning_content": "Count.",
        "reasoning_details": [{"data": 1.5}],
        "tool_calls": [signed, call("b", index=0)],
    }
    assert json.dumps(write_message(read(**message).message)) == json.dumps(message)


def test_message_from_another_api_is_built_from_its_plain_fields():
    made = Call(id="a", name="run query", arguments="{")
    message = Message(role="assistant", calls=[made], native={"responses": [{"id": "rs_1"}]})
    assert write_message(message) == asking(call(name="run_query")) | {"content": None}


def test_only_empty_and_repeated_ids_are_replaced():
    history = [read(tool_calls=[call("old"), call("call00001")]).message]
    reply = read(history, tool_calls=[call(id) for id in ("a", "a", "", None, "old", "call00002")])
    ids = ["a", "call00003", "call00004", "call00005", "call00006", "call00002"]
    assert (
        [c.id for c in reply.calls]
        == [c["id"] for c in write_message(reply.message)["tool_calls"]]
        == ids
    )


@pytest.mark.parametrize(
    ("written", "for_the_tool", "replayed"),
    [
        ("", "{}", "{}"),
        (None, "{}", "{}"),
        ("null", "{}", "{}"),
        ({"sql": "x"}, '{"sql": "x"}', '{"sql": "x"}'),
        ('{"sql": "SEL', '{"sql": "SEL', "{}"),
        ("[1]", "[1]", "{}"),
        ('{"n": NaN}', '{"n": NaN}', "{}"),
        ('{"sql": "\\ud83d"}', '{"sql": "\\ud83d"}', "{}"),
        pytest.param("[" * 5000, "[" * 5000, "{}", id="deep"),
    ],
)
def test_arguments_are_replayed_as_a_json_object(written, for_the_tool, replayed):
    reply = read(tool_calls=[call(arguments=written)])
    assert reply.calls[0].arguments == for_the_tool
    assert write_message(reply.message)["tool_calls"][0]["function"]["arguments"] == replayed


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ({"content": "<think>\nHm.</think>\n\nFour."}, "Four."),
        ({"content": "Hm.</think>Four."}, "Four."),
        ({"content": "<think>Hm, and"}, ""),
        ({"content": "<reasoning>Hm.</reasoning>Four."}, "Four."),
        ({"content": "<thought>Hm.</thought>Four."}, "Four."),
        ({"content": "Hm.</thinking>Four."}, "Four."),
        ({"content": "3 < 4 <b>"}, "3 < 4 <b>"),
        ({"content": [{"type": "thinking"}, {"type": "text", "text": "Four."}]}, "Four."),
        ({"content": None, "refusal": "No."}, "No."),
        ({"content": None, "reasoning": "Hm."}, ""),
        ({"content": "a\ud83d"}, "a\ufffd"),
    ],
)
def test_text_is_what_people_should_read(message, text):
    assert read(**message).text == text


@pytest.mark.parametrize(
    ("usage", "total"),
    [
        (None, 0),
        ({"prompt_tokens": 5, "completion_tokens": 2, "prompt_tokens_details": None}, 7),
        ({"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 90}, 90),
        ({"prompt_tokens": -5, "completion_tokens": "many", "total_tokens": float("nan")}, 0),
    ],
)
def test_usage_can_be_partial(usage, total):
    assert read(usage=usage, content="Hi.").usage.total_tokens == total


odd_text = st.text('a "{}\\\ud83d', max_size=4)
anything = st.recursive(
    st.none() | st.booleans() | st.floats() | odd_text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(odd_text, inner, max_size=2),
    max_leaves=3,
)


def some_of(**fields):
    return st.fixed_dictionaries({}, optional=fields)


any_call = some_of(id=anything, function=some_of(name=anything, arguments=anything) | anything)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(some_of(content=anything, other=anything, tool_calls=st.lists(any_call) | anything))
def test_any_message_can_be_sent_back(message):
    reply = read(**message)
    sent = thread(write_message(reply.message), [c.id for c in reply.calls])
    check_request({"model": "m", "messages": sent})
    json.dumps(reply.model_dump(), ensure_ascii=False, allow_nan=False).encode()


def asking(*calls):
    return {"role": "assistant", "tool_calls": list(calls)}


@pytest.mark.parametrize(
    ("request_body", "refusal"),
    [
        ({"messages": thread(asking(call("a"), call("b")), ["a"])}, "without a result"),
        ({"messages": thread(asking(call("a")), ["b"])}, "answers no call"),
        ({"messages": thread(asking(call("a"), call("a")), ["a"])}, "repeated"),
        ({"messages": thread(asking(call(arguments="{")), ["a"])}, "Expecting"),
        ({"messages": [*thread(asking(call()), ["a"]), QUESTION]}, "after a tool"),
        ({"messages": thread({"role": "assistant", "content": " "}, [])}, "empty assistant"),
        ({"messages": [QUESTION], "venice_parameters": {}}, "unknown keys"),
    ],
)
def test_scripted_model_refuses_what_providers_refuse(request_body, refusal):
    with pytest.raises(ValueError, match=refusal):
        check_request({"model": "m"} | request_body)
