"""Who goes next, who is turned away, who can stop a question, and a job that fails."""

import pytest

from bot.slack.format.reply import final_reply
from bot.state.work import queued_work
from tests.jobs.scenes import Counting, answers, reached
from tests.process import put_state_on
from tests.rig import ADMIN, ASKER, FINANCE, OTHER, SALES, words
from tests.scripted import says


@pytest.fixture(params=["sqlite", "postgresql"])
def rig(rig, request):
    """Each has a queue of its own."""
    if request.param == "postgresql":
        put_state_on(rig, request.getfixturevalue("postgres"))
    return rig


def test_a_quiet_channel_passes_a_busy_one_which_is_told_when_it_is_full(rig):
    model = Counting(rig.model)
    rig.start(MAX_CONCURRENT_QUESTIONS=1, MAX_BACKLOG=4)
    gate = model.hold("q_busy0")
    busy = [rig.mention("q_busy0")]
    reached(gate)
    for number in (1, 2, 3):
        rig.clock.set(1_900_000_000)  # However slowly this runs, they are asked together.
        busy.append(rig.mention(f"q_busy{number}"))
        rig.slack.settle()

    extra = rig.mention("q_extra")
    assert "already has 4 questions waiting" in words(rig.slack.wait(lambda: rig.finals(extra)))

    rig.clock.set(1_900_000_000)
    rig.mention("q_quiet", FINANCE)
    rig.slack.settle()
    if not rig.parts.state.is_sqlite:  # DBOS chooses among those that it has been given.
        rig.slack.wait(lambda: len(queued_work(rig.parts.state)) == 5)
    gate.release()
    rig.idle()

    started = [name for name, call in model.asked if call == 1]
    assert started == ["q_busy0", "q_quiet", "q_busy1", "q_busy2", "q_busy3"]
    assert [answers(rig, ts) for ts in busy] == [[f"q_busy{n}: done."] for n in range(4)]


def test_only_the_asker_or_an_admin_can_stop_a_question_and_the_thread_goes_on(bot):
    model = Counting(bot.model)
    for stopper in (ASKER, ADMIN):
        gate = model.hold("q_slow", call=1)
        ts = bot.mention("q_slow")
        reached(gate)
        (progress,) = bot.slack.wait(lambda: bot.slack.thread(SALES, ts))  # noqa: B023
        bot.mention("q_next", thread=ts)

        bot.slack.click(OTHER, progress, "stop")
        assert "Only the asker or an admin" in words(bot.slack.ephemerals(OTHER)[-1])
        assert answers(bot, ts) == []

        bot.slack.click(stopper, progress, "stop")
        bot.idle()
        assert answers(bot, ts) == ["Stopped before I had an answer.", "q_next: done."]
        assert words(bot.slack.thread(SALES, ts)[0]) == "Stopped."

    bot.slack.click(ASKER, progress, "stop")
    assert "already ended" in words(bot.slack.ephemerals(ASKER)[-1])


def test_an_answer_that_cannot_be_laid_out_ends_with_a_failure_reply(bot, monkeypatch):
    def lay_out(question, outcome, verifier):
        if outcome.by_model:
            raise RuntimeError("A fault in the layout.")
        return final_reply(question, outcome, verifier)

    monkeypatch.setattr("bot.slack.outbound.replies.final_reply", lay_out)
    bot.model.script(says("Hello."))
    ts = bot.mention("How many?")
    bot.slack.wait(lambda: bot.parts.worker.queue.sweep() or bot.finals(ts))

    assert bot.reply(ts)["text"].startswith("Something went wrong on my side")
    assert len(bot.model.requests) == 1
    assert not any(b"in the layout" in file.read_bytes() for file in bot.folder.glob("state.db*"))
