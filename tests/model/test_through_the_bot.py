"""Providers' quirks, from a question in Slack to its reply."""

import json

import pytest

from tests.scripted import ScriptedModel, calls, fails, says

COUNT = calls("run_query", sql="SELECT count(*) FROM orders")
AS_TEXT = json.dumps({"name": "run_query", "arguments": {"sql": "SELECT count(*) FROM orders"}})


@pytest.mark.parametrize(
    "turns",
    [
        [says(AS_TEXT), COUNT, says("There are 3.")],
        [says(f"I will count them now.<tool_call>{AS_TEXT}"), COUNT, says("There are 3.")],
        [COUNT, says("<reasoning>Say it.</reasoning>There are 3.")],
    ],
)
def test_only_the_answer_is_posted(bot, turns):
    assert bot.ask("How many?", *turns)["text"].startswith("There are 3.")


def test_model_that_keeps_calling_still_sums_up(bot):
    bot.model.always(lambda body: COUNT if "tools" in body else says("There are 3."))
    assert "There are 3." in bot.ask("How many?")["text"]


def test_thread_with_a_model_that_needs_the_responses_api(rig):
    with ScriptedModel(fails(400, "For tools, use /v1/responses."), responses=True) as openai:
        openai.script(COUNT, says("There are 3."), says("Still 3."))
        bot = rig.start(MODEL_BASE_URL=openai.url)
        first = bot.ask("How many?")
        second = bot.ask("And now?", thread=first["thread_ts"])
    assert first["text"].startswith("There are 3.") and second["text"].startswith("Still 3.")
    kinds = [item.get("type") for item in openai.requests[-1]["input"]]
    assert (kinds.count("reasoning"), openai.refusals) == (2, [])


def test_setting_forces_the_api(rig):
    with ScriptedModel(says("Hello."), responses=True) as openai:
        rig.start(MODEL_BASE_URL=openai.url, MODEL_API="Responses").ask("How many?")
    assert openai.targets == ["POST /v1/responses"]
