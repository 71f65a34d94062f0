"""Access from the terminal, and as a file."""

import json
import re

import pytest

from bot.access.names import holder_id
from tests.rig import ASKER, EMPTY, FINANCE, SALES


def granted(rig, *arguments):
    listed = json.loads(rig.cli("access", "--json", *arguments).stdout)
    return {row["channel"]: row["views"] for row in listed}


def apply(rig, content, *flags, code=0):
    path = rig.folder / "access.yml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return rig.cli("access", "apply", path, *flags, code=code).output


def test_allow_and_revoke_take_names_as_typed_and_need_no_slack(rig):
    rig.sql('CREATE VIEW "Order Lines" AS SELECT 1')
    channel = "C0123ABCD"
    rig.cli("allow", channel.lower(), "ORDERS,", "`customers`", "order lines")
    assert granted(rig, channel) == {channel: ["Order Lines", "customers", "orders"]}
    rig.sql("DROP VIEW customers")
    rig.cli("revoke", f"<#{channel}|empty>", "Customers", "“Order Lines”")
    assert granted(rig, channel) == {channel: ["orders"]}
    rig.cli("revoke", channel, "--all")
    assert granted(rig, channel) == {}
    assert rig.slack.calls == []


def test_a_channels_name_is_looked_up(rig):
    rig.cli("allow", "#Empty", "orders")
    rig.slack.add_channel("C9GENERAL", "general", [ASKER])
    rig.cli("allow", "GENERAL", "orders")
    assert granted(rig, "empty") == {EMPTY: ["orders"]}
    assert granted(rig, "C9GENERAL") == {"C9GENERAL": ["orders"]}
    assert "no channel" in rig.cli("allow", "#nowhere", "orders", code=1).output


@pytest.mark.parametrize("name", ["GENERAL", "CUSTOMERS", "DATA", "UX", "g2m", "d2c"])
def test_a_name_that_looks_like_an_id_is_looked_up_too(rig, name):
    rig.slack.add_channel("C9NAMED", name.lower(), [ASKER])
    assert rig.cli("audience", name, "guests").output.startswith("C9NAMED: set")
    assert apply(rig, f"channels: {{{name}: {{notes: Net.}}}}").startswith("C9NAMED: set")


@pytest.mark.parametrize("token", [True, False])
def test_an_id_with_no_digit_works_and_is_said_to_be_taken_for_one(rig, token):
    rig.env["SLACK_BOT_TOKEN"] *= token
    result = rig.cli("audience", "CBKXQRTZE", "guests")
    assert result.stdout.startswith("CBKXQRTZE: set")
    assert "taking it for an ID" in result.stderr


@pytest.mark.parametrize(
    ("link", "holder"),
    [
        (f"https://example.slack.com/archives/{EMPTY}/p1900000000000100", EMPTY),
        (f"https://app.slack.com/client/T0123ABCD/{EMPTY}", EMPTY),
        (f"https://example.slack.com/team/{ASKER}", ASKER),
    ],
)
def test_a_link_stands_for_its_channel_or_person(link, holder):
    assert holder_id(link) == holder


def test_one_wrong_name_grants_nothing(rig):
    assert '"payroll"' in rig.cli("allow", EMPTY, "orders", "payrol", code=1).output
    assert granted(rig, EMPTY) == {}


def test_a_second_source_is_refused_with_the_way_to_switch(rig):
    rig.env["DATABASE_URL_EU"] = rig.env["DATABASE_URL"]
    refusal = rig.cli("allow", SALES, "payroll", "--source", "EU", code=1).output
    assert f"datadesk switch {SALES} eu" in refusal
    rig.cli("switch", SALES, "eu")
    (row,) = json.loads(rig.cli("access", SALES, "--json").stdout)
    assert (row["source"], row["views"]) == ("eu", ["customers", "orders"])


def test_who_can_read_a_view_counts_patterns(rig):
    rig.cli("allow", ASKER, "main.*", "payroll")
    assert "still grants payroll" in rig.cli("revoke", ASKER, "payroll").stdout
    assert list(granted(rig, "--view", "Payroll")) == [FINANCE, ASKER]
    assert granted(rig, "--view", "salaries") == {}
    assert 'Did you mean "payroll"' in rig.cli("access", "--view", "payrol", code=1).output


def test_grants_sql_covers_a_channel_or_a_source(rig, postgres):
    rig.env["DATABASE_URL_PG"] = url = postgres.create_database()
    views = ("CREATE VIEW a AS SELECT 1", "CREATE VIEW b AS SELECT 2", "CREATE VIEW c AS SELECT 3")
    postgres.execute(url.rpartition("/")[2], *views)
    rig.cli("allow", EMPTY, "a", "--source", "pg")
    rig.cli("allow", ASKER, "b", "--source", "pg")

    def readable(*arguments):
        lines = rig.cli("grants-sql", *arguments).stdout.replace('"', "").splitlines()
        return [
            v for v in "abc" if any(line.startswith("GRANT") and f".{v}" in line for line in lines)
        ]

    assert (readable(EMPTY), readable("--source", "pg")) == (["a"], ["a", "b"])


def test_the_file_round_trips(rig):
    apply(
        rig,
        f"""channels:
          {EMPTY}:
            views: [orders, {{name: payroll, until: 2099-01-31}},
              {{name: customers, until: 2001-01-01}}]
            audience: [guests]
            notes: "Totals: net, in €.\\nno"
        """,
    )
    exported = rig.cli("access", "export").stdout
    assert "2099-01-31" in exported
    assert granted(rig, EMPTY) == {EMPTY: ["orders", "payroll"]}
    assert "Nothing to change" in apply(rig, exported, "--prune")

    rig.env["STATE_URL"] += "-other"
    apply(rig, exported)
    assert rig.cli("access", "export").stdout == exported


def test_a_grant_can_last_to_the_end_of_the_calendar(rig):
    view = "{name: orders, until: '9999-12-31T23:59:59-05:00'}"
    assert "until 9999-12-31 23:59 UTC" in apply(rig, f"channels: {{{EMPTY}: {{views: [{view}]}}}}")
    assert "Nothing to change" in apply(rig, rig.cli("access", "export").stdout)


def test_only_prune_removes_and_a_dry_run_only_shows(rig):
    file, before = f"channels:\n  {SALES}:\n    views: [payroll]", (granted(rig), rig.audit())
    shown = apply(rig, file, "--dry-run", "--prune")
    assert (
        f"{SALES}: revoked customers, orders\n{SALES}: allowed payroll\n{FINANCE}: revoked" in shown
    )
    assert (granted(rig), rig.audit()) == before

    apply(rig, file)
    assert granted(rig) == before[0] | {SALES: ["customers", "orders", "payroll"]}
    apply(rig, file.replace("payroll", "{name: orders, until: 2001-01-01}"))
    assert granted(rig)[SALES] == ["customers", "payroll"]
    apply(rig, file, "--prune")
    assert granted(rig) == {SALES: ["payroll"]}


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff#\r\nChannels:\r\n  {EMPTY.lower()}:\r\n    Views: Orders, customers".encode(),
        "channels:\n  '#empty':\n    views:\n    - orders\n    -\n    - customers".encode("utf-16"),
    ],
)
def test_the_file_as_people_save_it(rig, content):
    apply(rig, content)
    assert granted(rig, EMPTY) == {EMPTY: ["customers", "orders"]}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("    views:\n    - orders\n    - payrol", 'line 7: .*"payroll"'),
        ("    veiws: [orders]", 'line 5: .*Did you mean "views"'),
        ("    source: eu\n    views: [orders]", "line 5: .*datadesk switch"),
        ("    source: us\n    views: [orders]", "line 5: .*DATABASE_URL_US"),
        ("    audience: [everyone]", 'line 5: .*"guests"'),
        ("    views: [{name: orders, until: 1/2/2030}]", "line 5: .*2030-01-31"),
        ("\tviews: [orders]", "line 5: .*not valid YAML"),
        (f"  {EMPTY.lower()}:", "line 5: .*twice"),
        ("    views: [orders]\n    views: [payroll]", "line 6: .*twice"),
        ("    notes: a\n  #finance:  # Theirs\r\n\n    audience: [guests]", "line 6: .*in quotes"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_nothing_is_applied(rig, mistake, message):
    rig.env["DATABASE_URL_EU"] = rig.env["DATABASE_URL"]
    before = granted(rig)
    file = f"channels:\n  {EMPTY}:\n    views: [orders]\n  {SALES}:\n{mistake}"
    assert re.search(message, apply(rig, file, code=1))
    assert granted(rig) == before
