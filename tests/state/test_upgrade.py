"""What the last release left in flight is finished by this code, once."""

from tests.jobs.scenes import Counting, answers, kind, still_working
from tests.process import settle
from tests.rig import SALES, words
from tests.state.release_0003 import load, released  # noqa: F401


def finish(rig):
    model = Counting(rig.model)
    rig.start()
    settle(rig, timeout=60)
    return model


def check_questions(rig, threads):
    replies = {name: answers(rig, ts, channel) for name, (channel, ts) in threads.items()}
    for name in ("q_start", "q_unsent", "q_intended", "q_accepted"):
        assert replies[name] == [f"{name}: done."]
    assert replies["q_queried"] == ["q_queried: done.", "q_waiting: done."]
    assert replies["q_stopped"] == ["Stopped before I had an answer."]
    assert replies["decided"][1:] == ["q_decided: done."]
    assert len(replies["finished"]) == len(replies["undecided"]) == 1
    assert not still_working(rig)


def test_each_question_report_and_notice_in_flight_is_finished_once(rig, released):  # noqa: F811
    model = finish(rig)

    check_questions(rig, released.threads)
    for name in ("q_unsent", "q_intended", "q_accepted", "q_stopped"):
        assert model.calls_for(name) == (0, 0)
    assert words(rig.slack.thread(*released.threads["decided"])).count("approved") == 1
    reports = [words(one) for one in rig.slack.messages(SALES) if kind(one) == "report"]
    for title, times in {"Active": 0, "Reported": 1, "Alert": 1, "Owed": 1, "Posting": 1}.items():
        assert sum(title in report.splitlines()[0] for report in reports) == times, title
    ended = [entry["reference"] for entry in rig.audit() if entry["kind"] == "question"]
    assert len(ended) == len(set(ended)) == 16


def test_it_can_be_upgraded_and_moved_to_postgresql_in_one_go(rig, postgres):
    threads, target = load(rig).threads, postgres.create_database()

    rig.cli("state", "copy", target)
    rig.env["STATE_URL"] = target
    finish(rig)

    check_questions(rig, threads)
