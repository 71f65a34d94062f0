"""A state database that is mute, behind a pooler, or out of disk."""

import json
import logging
import math
import signal

import pytest
import requests
import sqlalchemy as sa

from bot.cli.logs import OneLine
from bot.state.database import State
from tests.jobs.scenes import Counting, answers, reached, still_working
from tests.process import Process, put_state_on, settle
from tests.proxy import Proxy
from tests.rig import SALES
from tests.servers import PgBouncer


def health(rig):
    response = requests.get(f"{rig.url}/healthz")
    return response.status_code, response.text


@pytest.fixture
def proxy(rig, postgres):
    put_state_on(rig, postgres)
    proxy = rig.running.enter_context(Proxy(postgres.port))
    rig.env["STATE_URL"] = proxy.url(rig.env["STATE_URL"])
    return proxy


@pytest.mark.parametrize("socket", [False, pytest.param(True, marks=pytest.mark.long)])
def test_a_mute_state_acknowledges_nothing_shows_in_health_and_loses_nothing(rig, proxy, socket):
    thinking = Counting(rig.model).hold("q_thinking")
    rig.slack.retry_delays, rig.slack.ack_seconds = [0.3] * 200, 1
    threads = {"q_thinking": rig.start(socket, STATE_TIMEOUT_SECONDS=1).mention("q_thinking")}
    reached(thinking)
    rig.slack.wait(lambda: rig.slack.thread(SALES, threads["q_thinking"]))
    rig.slack.settle()
    assert health(rig) == (200, "ok\n")

    with proxy.muted():
        before = len(rig.slack.deliveries)
        threads["q_meanwhile"] = rig.mention("q_meanwhile")
        rig.slack.wait(lambda: len(rig.slack.deliveries) >= before + 2)
        assert not any(delivery.acked for delivery in rig.slack.deliveries[before:])
        thinking.release()
        rig.slack.wait(lambda: health(rig) == (503, "the state database does not answer\n"))
        assert "datadesk_backlog NaN" in requests.get(f"{rig.url}/metrics").text
        assert requests.get(f"{rig.url}/livez").status_code == 200
        proxy.freeze()  # The connections of that time never speak again.
    settle(rig, timeout=60)

    for name, ts in threads.items():
        assert answers(rig, ts) == [f"{name}: done."]
    assert health(rig) == (200, "ok\n")
    assert not still_working(rig)


def test_a_socket_that_stays_down_shows_in_health_and_metrics(rig):
    rig.start(socket=True).slack.wait(lambda: health(rig) == (200, "ok\n"))
    rig.slack.fail("apps.connections.open", "http_500", math.inf)
    rig.slack.drop_sockets(warn=False)

    rig.slack.wait(lambda: health(rig) == (503, "not receiving from Slack\n"), 30)
    assert "datadesk_receiving 0.0" in requests.get(f"{rig.url}/metrics").text


def test_a_lock_held_by_a_connection_that_went_silent_is_let_go(rig, proxy):
    state = State(rig.env["STATE_URL"], timeout=0.3)
    rig.callback(state.close)

    with (
        pytest.raises(sa.exc.OperationalError, match=r"no answer within 0\.3 s"),
        state.begin(lock="intake") as connection,
    ):
        proxy.freeze()
        connection.execute(sa.select(1))

    with rig.new_parts() as parts, parts.state.begin(lock="intake"):
        pass


def test_a_bulk_statement_may_outlast_the_timeout_and_the_next_may_not(postgres):
    state, slow = State(postgres.create_database(), timeout=0.2), sa.text("SELECT pg_sleep(0.4)")
    state.engine.dispose()  # So that both get the same connection.

    with state.begin(bulk=True) as connection:
        connection.execute(slow)
    with pytest.raises(sa.exc.OperationalError), state.begin() as connection:
        connection.execute(slow)
    state.close()


@pytest.mark.long
@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_replicas_work_through_pgbouncer_and_take_over_only_from_the_dead(rig, postgres, mode):
    model, pooler = Counting(rig.model), rig.enter_context(PgBouncer(postgres, mode))
    put_state_on(rig, pooler)
    dying = Process(rig).ready()
    gate = model.hold("q_held")
    threads = {"q_held": rig.mention("q_held")}
    reached(gate)
    survivor = Process(rig).ready()

    threads |= {f"q_{number}": rig.mention(f"q_{number}") for number in range(20)}
    rig.slack.wait(lambda: sum(map(bool, map(rig.finals, threads.values()))) == 20, timeout=60)
    assert not survivor.events("taking over")
    dying.kill()
    settle(rig)

    for name, ts in threads.items():
        assert answers(rig, ts) == [f"{name}: done."]


@pytest.mark.long
def test_a_frozen_replica_loses_its_question_and_does_not_answer_it_again(rig, postgres):
    gate = Counting(rig.model).hold("q_frozen")
    put_state_on(rig, postgres)
    frozen = Process(rig, STATE_TIMEOUT_SECONDS=1).ready()
    ts = rig.mention("q_frozen")
    reached(gate)
    rig.slack.request_urls = []
    Process(rig).ready()

    frozen.signal(signal.SIGSTOP)
    rig.slack.wait(lambda: rig.finals(ts), timeout=60)
    gate.release()
    frozen.signal(signal.SIGCONT)
    frozen.signal(signal.SIGTERM)
    frozen.wait()

    assert answers(rig, ts) == ["q_frozen: done."]


def test_a_full_disk_is_logged_with_its_cause_and_shows_in_health(bot, caplog):
    Counting(bot.model)
    bot.slack.retry_delays = [0.2] * 100
    with bot.parts.state.begin() as connection:  # SQLite then fails as it does on a full disk.
        free = connection.exec_driver_sql("PRAGMA freelist_count").scalar()
        connection.exec_driver_sql(f"CREATE TABLE ballast AS SELECT zeroblob({free * 4096})")
        connection.exec_driver_sql("PRAGMA max_page_count = 1")

    ts = bot.mention("q_full " + "x" * 10_000)
    bot.slack.wait(lambda: "listener failed" in caplog.text)

    assert health(bot) == (503, "the state database cannot write to its disk\n")
    lines = OneLine(bot.parts.settings.model_copy(update={"log_format": "json"}))
    logged = [json.loads(lines.format(r)) for r in caplog.records if r.levelno == logging.ERROR]
    assert "database or disk is full" in [entry.get("cause") for entry in logged]
    bot.parts.state.write(sa.text("PRAGMA max_page_count = 1000000"))
    assert bot.reply(ts)["text"].startswith("q_full: done.")
