"""The list of work that is owed. It is written with whatever causes it, so neither is lost."""

import uuid
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from bot.state.database import State, insert_new
from bot.state.tables.work import steps, work
from tools.results import Json


class Job(BaseModel):
    id: str
    kind: str
    arguments: Json
    channel: str
    priority: int | None
    run: str
    attempt: int
    starts: int = 0

    @property
    def is_question(self) -> bool:
        """The rest are errands, which have places of their own."""
        return self.priority is not None


def add_work(
    connection: sa.Connection,
    kind: str,
    *,
    id: str = "",
    channel: str = "",
    lane: str = "",
    priority: int | None = None,
    **arguments: Any,
) -> None:
    """Owe a job. One whose id is already owed is not added again."""
    run = uuid.uuid4().hex
    row = {"id": id or run, "kind": kind, "arguments": arguments, "channel": channel}
    insert_new(connection, work, row | {"lane": lane or run, "priority": priority, "run": run})
    connection.info["work"] = "added"


def owe(state: State, kind: str, **arguments: Any) -> None:
    """`add_work` in a transaction of its own."""
    with state.begin() as connection:
        add_work(connection, kind, **arguments)


def finish_work(connection: sa.Connection, job: Job) -> bool:
    """Strike a job off. False if that was already done, by an earlier run of it."""
    connection.info["work"] = "finished"
    return connection.execute(_FINISH, {"run": job.run}).rowcount == 1


def ready_work(state: State) -> list[Job]:
    """The jobs that are first in their lane, and that the queue does not have yet."""
    return [Job(**row) for row in state.read(_READY)]


def mark_queued(state: State, jobs: list[Job]) -> None:
    state.write(work.update().where(work.c.run.in_([job.run for job in jobs])).values(queued=True))


def start_work(state: State, questions: int, errands: int) -> list[Job]:
    """Mark as started, and return, up to so many ready jobs of each sort, the most urgent first."""
    jobs = [
        *(Job(**row) for row in state.read(_NEXT_QUESTIONS, most=questions)),
        *(Job(**row) for row in state.read(_NEXT_ERRANDS, most=errands)),
    ]
    if jobs:
        started = work.update().where(work.c.id.in_([job.id for job in jobs]))
        state.write(started.values(queued=True, starts=work.c.starts + 1))
    return jobs


def put_back(state: State, jobs: list[Job]) -> None:
    """Undo `start_work`, for jobs that could not be started after all."""
    unstarted = work.update().where(work.c.run.in_([job.run for job in jobs]))
    state.write(unstarted.values(queued=False, starts=work.c.starts - 1))


def queued_work(state: State) -> list[Job]:
    return [Job(**row) for row in state.read(_QUEUED)]


def retry_work(state: State, job: Job, *, failed: bool) -> None:
    again: Json = {"run": uuid.uuid4().hex, "queued": False}
    if failed:
        again |= {"attempt": job.attempt + 1, "starts": 0}
    state.write(work.update().where(work.c.run == job.run).values(again))
    state.work_changed.set()


def load_steps(state: State, job: Job) -> dict[int, tuple[str, Json]]:
    return {row["position"]: (row["name"], row["output"]) for row in state.read(_STEPS, job=job.id)}


def save_step(state: State, job: Job, step: Json) -> bool:
    """False if that position is taken, or the job is no longer owed."""
    try:
        state.write(_SAVE_STEP, job=job.id, **step)
    except sa.exc.IntegrityError:
        return False
    return True


def stop_work(state: State, id: str) -> bool:
    stopped = state.write(work.update().where(work.c.id == id).values(stopped=True))
    state.work_changed.set()
    return bool(stopped)


def stopped_work(state: State) -> frozenset[str]:
    return frozenset(row["id"] for row in state.read(_STOPPED))


def count_questions_owed(state: State) -> int:
    count = sa.select(sa.func.count().label("n")).where(work.c.kind == "answer")
    return int(state.read(count)[0]["n"])


_earlier = work.alias()
_FIRST = ~sa.exists().where(_earlier.c.lane == work.c.lane, _earlier.c.seq < work.c.seq)
_ready = work.select().where(~work.c.queued, _FIRST)
# In one order for all replicas, whose transactions could otherwise deadlock.
_READY = _ready.order_by(work.c.seq)
_next = _ready.order_by(work.c.priority, work.c.seq).limit(sa.bindparam("most"))
_NEXT_QUESTIONS = _next.where(work.c.priority.is_not(None))
_NEXT_ERRANDS = _next.where(work.c.priority.is_(None))
_QUEUED = work.select().where(work.c.queued)
_STOPPED = sa.select(work.c.id).where(work.c.stopped)
_FINISH = work.delete().where(work.c.run == sa.bindparam("run"))
_STEPS = steps.select().where(steps.c.job == sa.bindparam("job"))
_SAVE_STEP = steps.insert()
