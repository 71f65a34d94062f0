"""Who can read what, a channel's preview, and rules that stop fitting."""

import json

from tests.access.test_audience import add_guest
from tests.rig import ADMIN, ASKER, EMPTY, FINANCE, SALES, SECRET, words
from tests.scripted import calls, says
from tools.errors import ToolError


def who(rig, name):
    return {
        row["channel"]: row for row in json.loads(rig.cli("access", "who", name, "--json").stdout)
    }


def test_who_can_read_a_column(bot):
    bot.cli("allow", FINANCE, "customers", "--where", "country = 'DE'")
    bot.cli("allow", EMPTY, "customers", "--hide", "name")
    bot.cli("allow", ASKER, "customers", "--only", "name")
    add_guest(bot.slack)
    bot.idle()

    assert list(who(bot, "customers")) == [SALES, FINANCE, EMPTY, ASKER]
    found = who(bot, "Customers.NAME")
    assert [row["name"] for row in found.values()] == ["#sales", "#finance", "@Asker"]
    assert (found[SALES]["granted_by"], found[SALES]["paused"]) == (ADMIN, None)
    assert found[FINANCE]["rule"]["where"] == "country = 'DE'"
    assert found[FINANCE]["paused"] == "it has guests"
    assert list(who(bot, "*.pay")) == [FINANCE]

    table, slack = (
        bot.cli("access", "who", "customers.name").output,
        bot.command("who customers.name"),
    )
    for shown, names in ((table, ["#finance", "@Admin"]), (words(slack), [FINANCE, ADMIN])):
        expected = [*names, "country = 'DE'", "paused: it has guests", "that person", "UTC"]
        assert all(one in shown for one in expected) and EMPTY not in shown


def test_a_misspelling_is_not_taken_for_nobody(bot):
    assert "Nobody can read salaries" in bot.cli("access", "who", "salaries").output
    assert 'mean "country"' in bot.cli("access", "who", "customers.contry", code=1).output
    assert 'mean "payroll"' in words(bot.command("who payrol"))


def test_the_review_works_when_slack_does_not(rig):
    rig.slack.fail("conversations.info", "http_500", 99)
    assert [row["name"] for row in who(rig, "orders").values()] == [None, None]
    assert len(rig.slack.calls) == 1


def test_many_channels_are_named_from_one_list(rig, monkeypatch):
    monkeypatch.setattr("bot.slack.directory.MOST_NAMED_SINGLY", 1)
    assert "#finance" in rig.cli("access").output
    assert [call.method for call in rig.slack.calls] == ["conversations.list"]


def test_a_preview_shows_what_the_channel_sees_to_the_admin_alone(bot):
    bot.cli("allow", SALES, "customers", "--where", "country = 'DE'", "--hide", "country")
    for shown in (bot.cli("access", "preview", SALES).output, words(bot.command("preview"))):
        assert "Alder Books" in shown and "5% off" in shown
        assert "Birch" not in shown and "country" not in shown
    assert "5% off" not in words(bot.command("preview CUSTOMERS"))
    assert "no grant named" in words(bot.command("preview payroll"))
    assert SECRET in words(bot.command(f"preview payroll <#{FINANCE}>"))
    assert bot.slack.messages(SALES) == []
    last = bot.audit()[-1]
    assert (last["outcome"], last["user"], last["views"]) == ("previewed", ADMIN, ["payroll"])
    for text in ("preview", "who orders"):
        assert "Only a datadesk admin" in words(bot.command(text, ASKER))


def test_a_rule_that_stops_fitting_closes_its_view_and_the_admins_hear_once(bot, monkeypatch):
    source = bot.parts.grants.source()

    def notices_after(columns):
        view = f"CREATE VIEW customers AS SELECT {columns} FROM raw_customers"
        bot.sql(f"DROP VIEW customers; {view}")
        source.refresh(bot.parts.tools.limits)
        bot.parts.worker.breakages.check()
        bot.idle()
        return [words(message) for message in bot.slack.messages(bot.slack.dm(ADMIN))]

    def down(grants):
        raise ToolError("down", "Cannot reach it.")

    bot.cli("allow", SALES, "customers", "--hide", "name")
    assert notices_after("id, name") == []
    (notice,) = notices_after("id, name AS title")
    assert all(part in notice for part in (f"<#{SALES}>", '"customers" is closed', '"name"'))
    bot.ask("Who?", calls("run_query", sql="SELECT * FROM customers"), says("I cannot."))
    assert "Alder" not in bot.sent_to_model()
    admins = [bot.home(ADMIN), bot.command("access"), bot.command("preview")]
    assert all("is closed" in words(shown) for shown in admins)
    assert "is closed" not in words(bot.command("access", ASKER))

    with monkeypatch.context() as patch:
        patch.setattr(source, "scope", down)
        bot.parts.worker.breakages.check()
    assert len(notices_after("id, name AS title")) == 1
    assert notices_after("id, name")[1].endswith('The grant of "customers" works again.')
    assert len(notices_after("id")) == 3
