"""The queue on SQLite, when the machine lets it down."""

import sqlite3
import threading
from contextlib import closing

import pytest

from bot.jobs.engine import MOST_RECOVERIES
from bot.jobs.local_queue import LocalQueue
from bot.state.work import owe


@pytest.fixture
def queue(rig):
    with rig.new_parts() as parts:
        queue = LocalQueue(parts.state, concurrency=4)
        yield queue
        queue.leave()


def test_a_want_of_threads_is_not_held_against_the_jobs(queue, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    ran = []
    queue.launch(lambda job: not ran.append(job))
    for id in ("a", "b"):
        owe(queue.state, "answer", id=id, priority=1)
    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "start", refuse)
        for _ in range(MOST_RECOVERIES + 2):
            queue.state.work_changed.clear()
            with pytest.raises(RuntimeError):
                queue.dispatch()
            assert not queue.state.work_changed.is_set()  # The dispatcher would spin.
            queue.sweep()

    queue.dispatch()
    queue.drain(30)
    assert sorted((job.id, job.attempt, job.starts) for job in ran) == [("a", 1, 0), ("b", 1, 0)]


def test_draining_ends_while_the_dispatcher_still_waits_for_the_state(queue, rig):
    queue.launch(lambda job: True)
    owe(queue.state, "answer", priority=1)
    dispatcher = threading.Thread(target=queue.dispatch)
    with closing(sqlite3.connect(queue.state.url.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        dispatcher.start()
        rig.slack.wait(queue._starting.locked)
        queue.drain(0)
        assert queue._starting.locked()
    dispatcher.join()
    queue.drain(30)
