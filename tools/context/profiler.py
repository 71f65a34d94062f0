"""Keeps profiles cached, and reads them in the background so that no question hangs on one."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cachetools import LRUCache

from tools.context.profile import MAX_VALUE_CHARACTERS, Profile, read_profile
from tools.errors import Failure, ToolError
from tools.results import QueryLimits
from tools.sources.relations import Column, Relation
from tools.sources.scope import Scope

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 1.0  # The longest that a question waits. A view's first try gets half of it.
SLOW_SECONDS = 5.0  # For its second try, which no question waits on.
DELAY_SECONDS = 0.2  # Work that nobody waits on lets the question reach the model first.
LIFETIME_SECONDS = 1800  # One that is in use is read again from half this age.
RETRY_SECONDS = 30  # After the database was down.
REST_SECONDS = 6 * 3600  # After a view was too slow twice.
MAX_WAITING = 200
CACHE_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class _Entry:
    columns: tuple[Column, ...]
    profile: Profile
    refresh_at: float
    expires_at: float

    def size(self) -> int:
        return 200 + sum(len(value) + 20 for few in self.profile.values.values() for value in few)


@dataclass(eq=False)
class _Job:
    scope: Scope
    relation: Relation
    awaited_until: float  # No question waits for it past this moment.
    slow: bool = False


class Profiler:
    """Reads profiles in the background, one query at a time for each source."""

    def __init__(
        self, patience: float = PATIENCE_SECONDS, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._patience = patience
        self._clock = clock  # Ages the cache.
        self._changed = threading.Condition()
        self._cache: LRUCache[tuple[str, str], _Entry] = LRUCache(CACHE_CHARACTERS, _Entry.size)
        self._jobs: dict[tuple[str, str], _Job] = {}
        self._queues: dict[str, deque[_Job]] = {}  # A source is here while its thread runs.
        self._closed = False

    def profiles(self, scope: Scope, names: Sequence[str], *, wait: bool) -> dict[str, Profile]:
        """What is known of these granted views. What is missing or ageing is read next."""
        relations = [scope.relations[name] for name in names]
        with self._changed:
            jobs = []
            for relation in relations:
                entry = self._entry(scope, relation)
                if entry is None or entry.refresh_at <= self._clock():
                    job = self._request(scope, relation, wait and entry is None)
                    jobs += [job] if job and entry is None else []
            while wait and jobs and not self._closed:
                seconds = max(job.awaited_until for job in jobs) - time.monotonic()
                if seconds <= 0:
                    break
                self._changed.wait(seconds)
            entries = {relation.name: self._entry(scope, relation) for relation in relations}
            return {name: entry.profile for name, entry in entries.items() if entry}

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _entry(self, scope: Scope, relation: Relation) -> _Entry | None:
        entry = self._cache.get((scope.source.name, relation.name))
        if entry and entry.expires_at > self._clock() and entry.columns == relation.columns:
            return entry
        return None

    def _request(self, scope: Scope, relation: Relation, awaited: bool) -> _Job | None:
        source = scope.source.name
        if job := self._jobs.get((source, relation.name)):
            return job
        if self._closed or len(self._queues.get(source, ())) >= MAX_WAITING:
            return None
        if source not in self._queues:
            thread = threading.Timer(0 if awaited else DELAY_SECONDS, self._work, [source])
            thread.name, thread.daemon = "profile", True
            thread.start()
        job = _Job(scope, relation, time.monotonic() + self._patience)
        self._jobs[source, relation.name] = job
        self._queues.setdefault(source, deque()).append(job)
        return job

    def _work(self, source: str) -> None:
        while job := self._next(source):
            profile, failure = Profile(), None
            try:
                profile = self._read(job)
            except ToolError as error:
                failure = error.kind
                log.debug("No profile of %s: %s", job.relation.name, failure)
            except Exception:  # This thread must outlive a fault, or its source's queue stalls.
                log.exception("Profiling %s failed", job.relation.name)
            with self._changed:
                job.awaited_until = 0
                if failure == "cancelled" or (failure == "timeout" and not job.slow):
                    job.slow = True
                    self._queues[source].append(job)
                else:
                    self._store(source, job.relation, profile, failure)
                self._changed.notify_all()

    def _store(
        self, source: str, relation: Relation, profile: Profile, failure: Failure | None
    ) -> None:
        refresh, lifetime = LIFETIME_SECONDS // 2, LIFETIME_SECONDS
        if failure == "timeout":
            refresh = lifetime = REST_SECONDS
        elif failure == "down":
            refresh = RETRY_SECONDS
        key, now = (source, relation.name), self._clock()
        self._cache[key] = _Entry(relation.columns, profile, now + refresh, now + lifetime)
        del self._jobs[key]

    def _next(self, source: str) -> _Job | None:
        with self._changed:
            queue = self._queues[source]
            if self._closed or not queue:
                del self._queues[source]
                return None
            job = next((job for job in queue if not job.slow), queue[0])
            queue.remove(job)
            return job

    def _read(self, job: _Job) -> Profile:
        deadline = time.monotonic() + (SLOW_SECONDS if job.slow else self._patience / 2)

        def cancelled() -> bool:
            with self._changed:  # A slow view gives way to one that a question may be waiting on.
                queue = self._queues[job.scope.source.name]
                return self._closed or (job.slow and any(not other.slow for other in queue))

        def limits(rows: int) -> QueryLimits:
            seconds = deadline - time.monotonic()
            if seconds <= 0:
                raise ToolError("timeout", "Profiling took too long.")
            return QueryLimits(
                rows=rows,
                seconds=seconds,
                bytes=1_000_000,
                cell_characters=2 * MAX_VALUE_CHARACTERS,
                cancelled=cancelled,
            )

        return read_profile(job.scope, job.relation, limits)
