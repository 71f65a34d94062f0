"""A job's stored steps, when two processes run it or its code has changed."""

from contextlib import closing

import pytest

from bot.jobs.engine import Engine
from bot.jobs.journal import Journal, Overtaken
from bot.state.database import State
from bot.state.tables.work import steps
from bot.state.work import finish_work, owe, ready_work
from tests.jobs.scenes import Counting, answers, reached


@pytest.fixture(params=["sqlite", "postgresql"])
def engine(request, tmp_path):
    url = f"sqlite:///{tmp_path / 'state.db'}"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").create_database()
    with closing(State(url)) as state:
        owe(state, "answer")
        yield Engine(state, lambda _: None)


def test_of_two_runs_only_the_first_stores_a_step_and_a_later_run_is_given_that(engine):
    (job,) = ready_work(engine.state)
    first, second = Journal(engine, job), Journal(engine, job)

    assert first.step("model", lambda: {"by": "first"}) == {"by": "first"}
    with pytest.raises(Overtaken):
        second.step("model", lambda: {"by": "second"})

    assert Journal(engine, job).step("model", lambda: {"by": "third"}) == {"by": "first"}
    with pytest.raises(LookupError):
        Journal(engine, job).step("tools", dict)


def test_steps_go_with_their_job_and_a_straggler_adds_none(engine):
    (job,) = ready_work(engine.state)
    journal = Journal(engine, job)
    journal.step("brief", dict)

    with engine.state.begin() as connection:
        finish_work(connection, job)

    with pytest.raises(Overtaken):
        journal.step("model", dict)
    assert not engine.state.read(steps.select())


def test_a_run_that_was_overtaken_by_one_that_then_died_is_started_again(bot):
    model = Counting(bot.model)
    gate = model.hold("q_one")
    ts = bot.mention("q_one")
    reached(gate)
    state = bot.parts.state
    reply = {"message": {"role": "assistant", "text": "Theirs."}, "text": "Theirs."}
    theirs = {"position": 4, "name": "model", "output": {"value": reply}}
    state.write(steps.insert(), job=state.first(steps.select())["job"], **theirs)

    gate.release()
    bot.slack.wait(lambda: bot.parts.worker.queue.sweep() or bot.finals(ts))
    bot.idle()

    assert answers(bot, ts) == ["Theirs."]
    assert model.calls_for("q_one") == (1, 1)
