"""Under load the threads share one core, and afterwards they are let go."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

from bot.jobs import load as load_module
from bot.jobs.load import FEW_QUESTIONS, Load

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores on Linux"
)


@pytest.fixture
def machine(monkeypatch):
    """`busy` lets a second pass, with that share of a core used and that many questions."""
    clock = SimpleNamespace(cpu=0, wall=0)
    time = SimpleNamespace(process_time=lambda: clock.cpu, monotonic=lambda: clock.wall)
    monkeypatch.setattr(load_module, "time", time)
    questions = []
    load = Load(questions)

    def busy(share, count):
        clock.cpu, clock.wall, questions[:] = clock.cpu + share, clock.wall + 1, range(count)
        load.sample()

    with ThreadPoolExecutor(1) as thread:

        def within(action):
            return thread.submit(action).result()

        within(int)
        yield SimpleNamespace(load=load, busy=busy, within=within)
    load.relax()


def cores():
    return os.sched_getaffinity(threading.get_native_id())


def test_threads_are_gathered_only_while_many_questions_fill_a_core(machine):
    given = os.sched_getaffinity(os.getpid())
    for share, count in ((1, FEW_QUESTIONS), (0.5, 200)):
        machine.busy(1, 200)
        assert len(machine.within(cores)) == 1
        assert os.sched_getaffinity(os.getpid()) == given

        machine.busy(share, count)
        assert machine.within(cores) == given


def test_a_reader_process_started_meanwhile_may_use_every_core(machine, rig):
    before = set(psutil.Process().children())
    machine.busy(1, 200)
    with rig.new_parts() as parts:
        assert "orders" in machine.within(parts.sources["default"].catalog)
        (reader,) = set(psutil.Process().children()) - before
        assert set(reader.cpu_affinity()) == os.sched_getaffinity(os.getpid())
