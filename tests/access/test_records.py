"""The audit log, budgets, retention and forgetting."""

import csv
import io
import json

import pytest

from bot.access.intake import is_only_thanks
from bot.access.retention import expire
from bot.state.database import DAY
from tests.rig import ASKER, FINANCE, OTHER, SALES, SECRET, words
from tests.scripted import calls, held, says

PAY = calls("run_query", sql="SELECT role FROM payroll")


def on_disk(bot):
    return b"".join(path.read_bytes() for path in bot.folder.glob("state.db*")).decode("latin-1")


def test_the_audit_log_says_who_saw_what_and_holds_no_values(bot):
    bot.clock.set(1_900_018_800)
    bot.ask("=Roles?", PAY, says(f"{SECRET} buyer."), channel=FINANCE)
    bot.ask("Roles?", PAY, says("No."), user=OTHER)

    granted, call, question = bot.audit("--view", "PAYROLL")
    assert bot.audit("--view", "`main.payroll`") == [granted, call, question]
    assert (granted["kind"], granted["outcome"]) == ("access", "allowed")
    assert call["sql"] == "SELECT role FROM payroll"
    assert (call["user"], call["channel"], call["rows"], call["outcome"]) == (
        ASKER,
        FINANCE,
        2,
        "ok",
    )
    assert (question["reference"], question["outcome"]) == (call["reference"], "answered")
    assert [e["outcome"] for e in bot.audit("--user", OTHER, "--channel", SALES)] == [
        "missing",
        "unanswered",
    ]
    assert len(bot.audit("--since", "2030-03-17", "--until", "2030/03/17")) == 4
    assert bot.audit("--since", "2030-03-18") == []
    assert "2030-01-31" in bot.cli("audit", "--since", "03/04/2030", code=1).output

    sheet = bot.cli("audit", "--format", "CSV").stdout
    assert "'=Roles?" in [row["detail"] for row in csv.DictReader(io.StringIO(sheet))]
    assert SECRET not in sheet + bot.cli("audit").stdout
    totals = {row["channel"]: row for row in json.loads(bot.cli("usage", "--json").stdout)}
    assert (totals[SALES]["questions"], totals[SALES]["failures"]) == (1, 0)
    assert totals[SALES]["tokens"] > 0


def test_a_person_past_the_rate_limit_is_told_when_to_try_again(rig):
    rig.start(USER_QUESTIONS_PER_MINUTE=2).model.always(says("Yes."))
    replies = [words(rig.ask("Well?", channel=channel)) for channel in (SALES, FINANCE, SALES)]
    assert ["try again in a minute" in reply for reply in replies] == [False, False, True]
    assert "Yes." in words(rig.ask("Well?", user=OTHER))
    rig.clock.advance(60)
    assert "Yes." in words(rig.ask("Well?"))


def test_a_channel_past_its_budget_is_told_when_to_try_again(rig):
    rig.clock.set(1_900_018_800)
    rig.start(CHANNEL_TOKENS_PER_DAY=1).model.always(says("Yes."))
    assert "Yes." in words(rig.ask("Well?"))
    assert "after 2030-03-18 00:00 UTC" in words(rig.ask("Well?"))
    assert "Yes." in words(rig.ask("Well?", channel=FINANCE))
    rig.clock.advance(3_600)
    assert "Yes." in words(rig.ask("Well?"))


def test_conversations_and_the_audit_log_each_expire_in_their_time(bot):
    bot.ask("Roles?", PAY, says(f"{SECRET} buyer."), channel=FINANCE)
    bot.stop()
    with bot.new_parts() as parts:
        expire(parts.state, 30, 365)
        assert SECRET in on_disk(bot)
    bot.clock.advance(31 * DAY)

    bot.start().stop()  # A running bot does this by itself.
    assert SECRET not in on_disk(bot)
    assert len(bot.audit()) == 4
    bot.clock.advance(340 * DAY)
    with bot.new_parts() as parts:
        expire(parts.state, 30, 365)
    assert bot.audit() == []


@pytest.mark.parametrize("whom", ["thread", "link", "user"])
def test_forgetting_leaves_nothing_on_disk_and_causes_no_second_answer(bot, whom):
    thread = bot.ask("PRIVATE question", PAY, says(f"{SECRET} buyer."), channel=FINANCE)[
        "thread_ts"
    ]
    bot.ask("Another question", says("It stays."), user=OTHER)
    link = (
        f"https://example.slack.com/archives/{FINANCE}/p1000000000000001?thread_ts={thread}&cid=C"
    )
    target = {"thread": f"{FINANCE}:{thread}", "link": link, "user": ASKER}[whom]
    bot.stop()

    assert (
        "Forgot 1 question"
        in bot.cli("forget", "--user" if whom == "user" else "--thread", target).stdout
    )
    assert not any(text in on_disk(bot) for text in (SECRET, "PRIVATE", "FROM payroll"))
    assert "It stays." in on_disk(bot)
    assert [e["user"] for e in bot.audit("--view", "payroll")][1:] == [ASKER, ASKER]
    bot.start().slack.redeliver(FINANCE, thread)
    bot.reply(thread, FINANCE)


def test_forgetting_reaches_the_log_of_an_old_direct_message_and_of_a_running_question(bot):
    direct = bot.slack.dm(OTHER)
    bot.reply(old := bot.slack.say(direct, OTHER, "A PRIVATE question"), direct)
    bot.clock.advance(31 * DAY)
    expire(bot.parts.state, 30, 365)
    bot.cli("forget", "--thread", f"{direct}:{old}")

    bot.model.script(query := held(PAY), says("Here."))
    running = bot.mention("Another PRIVATE question", FINANCE)
    assert query.reached.wait(10)
    bot.cli("forget", "--user", ASKER)
    query.release()
    bot.reply(running, FINANCE)
    assert not any(text in str(bot.audit()) for text in ("PRIVATE", "FROM payroll"))


def test_forgetting_a_person_removes_their_quoted_words(bot):
    thread = bot.slack.say(SALES, OTHER, "A PRIVATE remark")
    bot.ask("Is that so?", says("No."), thread=thread)
    bot.stop()
    bot.cli("forget", "--user", OTHER)
    assert "PRIVATE" not in on_disk(bot)


@pytest.mark.parametrize(
    "text", ["thanks", "Thank you so much!", "ok, thx :pray:", "👍", "Merci beaucoup"]
)
def test_thanks_are_no_question(text):
    assert is_only_thanks(text)


@pytest.mark.parametrize(
    "text", ["thanks, and March?", "ok", "yes", "2025", "10:30:00", "?", "party"]
)
def test_short_questions_are_not_thanks(text):
    assert not is_only_thanks(text)
