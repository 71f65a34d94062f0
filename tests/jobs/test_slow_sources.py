"""One source that is slow or down holds up neither another source nor the bot's health."""

import requests

from tests.jobs.scenes import Counting, answers
from tests.process import put_source_on
from tests.proxy import Proxy
from tests.rig import ASKER, FINANCE, SALES, words


def test_questions_that_wait_for_one_source_leave_their_places_to_another(rig, postgres):
    Counting(rig.model)
    shop = rig.env["DATABASE_URL"]
    put_source_on(rig, postgres)
    rig.env["DATABASE_URL_SHOP"] = shop
    rig.slack.add_channel("C4SHOP", "shop", [ASKER])
    rig.cli("allow", "C4SHOP", "orders", "--source", "shop")
    rig.start(MAX_CONCURRENT_QUESTIONS=2).ask("q_first")

    with postgres.connect(rig.env["DATABASE_URL"].rpartition("/")[2]) as other, other.transaction():
        other.execute("CREATE OR REPLACE VIEW orders AS SELECT generate_series(1, 3) AS id")
        slow = [(channel, rig.mention("q_slow", channel)) for channel in (SALES, FINANCE) * 2]
        for place in slow:
            rig.slack.wait(lambda at=place: "for the database" in words(rig.slack.thread(*at)), 20)
        healthy = rig.mention("q_healthy", "C4SHOP")

        assert rig.slack.wait(lambda: answers(rig, healthy, "C4SHOP")) == ["q_healthy: done."]
        assert not any(answers(rig, ts, channel) for channel, ts in slow)
    rig.idle()

    assert [answers(rig, ts, channel) for channel, ts in slow] == [["q_slow: done."]] * 4


def test_a_source_that_is_down_is_named_by_health_which_stays_good(rig, postgres):
    put_source_on(rig, postgres)
    with Proxy(postgres.port) as gone:
        rig.env["DATABASE_URL"] = gone.url(rig.env["DATABASE_URL"])

    rig.start().slack.wait(lambda: rig.parts.sources["default"].down_since)

    health = requests.get(f"{rig.url}/healthz")
    assert (health.status_code, health.text) == (200, "ok\nsource default is down\n")
    assert 'datadesk_source_down{source="default"} 1.0' in requests.get(f"{rig.url}/metrics").text
