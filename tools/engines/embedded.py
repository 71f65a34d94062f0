"""Engines that read a file. They run in worker processes, which can be capped and killed."""

import json
import os
import select
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, cast

from sqlalchemy import make_url

from tools.catalog import STATE_PREFIX, Catalog, Naming, Routines
from tools.engines.base import CATALOG_LIMITS, Engine, Target, caps, timed_out
from tools.engines.failures import too_large
from tools.errors import SetupError, ToolError, cancelled
from tools.relations import Column, ForeignKey, Relation
from tools.results import QueryLimits
from tools.values import Rows

_KEPT_VARIABLES = ("TZ", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "TMPDIR")
_START = "import sys; sys.path[:] = sys.argv[2:]; import {} as w; w.main(sys.argv[1])"
_LARGE_REPLY = 4_000_000


class Worker:
    def __init__(self, module: str, path: Path) -> None:
        root = str(Path(__file__).parents[2])
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-ISB",
                "-c",
                _START.format(module),
                path,
                root,
                *filter(None, sys.path),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
            start_new_session=True,  # Ctrl-C is for the bot, which lets running queries end.
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: object, limits: QueryLimits) -> bytearray:
        """Gives the reply, or nothing if the worker died."""
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        deadline = time.monotonic() + limits.seconds
        pipe = select.poll()
        pipe.register(self._process.stdout, select.POLLIN)
        reply = bytearray()
        while not reply.endswith(b"\n"):
            if pipe.poll(100):
                chunk = os.read(self._process.stdout.fileno(), 65536)
                if not chunk:
                    return bytearray()
                reply += chunk
            elif limits.cancelled():
                raise cancelled()
            elif time.monotonic() > deadline:
                raise timed_out(limits)
        return reply

    def kill(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError), self._process:  # Closes the pipes, and waits.
            pass


class Embedded(Engine):
    worker_module: ClassVar[str]

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self.path = _file(target.url.database or "")
        if target.url.host or target.url.database in (None, "", ":memory:"):
            scheme = target.url.get_backend_name()
            raise SetupError(
                f"{target.setting} must name a file, as in {scheme}:///relative/path "
                f"or {scheme}:////absolute/path."
            )
        if self._is_state():
            raise SetupError(f"{target.setting} is the bot's own state, which cannot be a source.")
        self._idle: list[Worker] = []
        self._workers: set[Worker] = set()
        self._lock = threading.Lock()

    def catalog(self) -> Catalog:
        found = self._ask("catalog", [], CATALOG_LIMITS)
        if any(r["table"] == f"{STATE_PREFIX}version" for r in found["relations"]):
            raise self.target.down("the file holds a bot's own state, which cannot be a source")
        naming = Naming(self.syntax, ["main"])
        relations = [
            naming.relation(
                r["schema"],
                r["table"],
                r["kind"],
                (Column(*column) for column in r["columns"]),
                r["description"],
                r["primary_key"],
                (
                    ForeignKey(tuple(own), naming.name(r["schema"], table), tuple(theirs))
                    for own, table, theirs in r["foreign_keys"]
                ),
            )
            for r in found["relations"]
        ]
        return naming.catalog(relations, found.get("database", ""), self.read_routines(found))

    def read_routines(self, found: dict[str, Any]) -> Routines:
        return Routines()

    def stamp(self) -> object:
        return self._ask("stamp", [], CATALOG_LIMITS)

    def run(self, sql: str, relations: list[Relation], limits: QueryLimits) -> Rows:
        names = [(relation.schema, relation.table) for relation in relations]
        arguments = [sql, names, caps(limits), [f.lower() for f in self.target.extra_functions]]
        return cast(Rows, self._ask("query", arguments, limits))

    def grants_sql(self, catalog: Catalog, relations: list[Relation], login: str) -> str:
        return f"-- {self.label} has no logins. datadesk opens the file read-only.\n"

    def close(self) -> None:
        with self._lock:
            idle, self._idle, self._workers = self._idle, [], set()
        for worker in idle:
            worker.kill()

    def _ask(self, operation: str, arguments: list[Any], limits: QueryLimits) -> Any:
        if not self.path.is_file():
            raise self.target.down(f"there is no file {self.path.name}")
        worker = self._take()
        line = bytearray()
        try:
            line = worker.ask([operation, arguments], limits)
        finally:
            # A fresh worker gives back the memory that a large result took.
            self._release(worker, keep=0 < len(line) < _LARGE_REPLY)
        if not line:
            raise too_large() if operation == "query" else self.target.down("its reader stopped")
        reply = json.loads(line)
        if "value" in reply:
            return reply["value"]
        if reply["kind"] == "down" or operation != "query":
            raise self.target.down(reply["message"])
        raise ToolError(reply["kind"], reply["message"])

    def _take(self) -> Worker:
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).alive:
                    return worker
                self._workers.discard(worker)
                worker.kill()
            worker = Worker(self.worker_module, self.path)
            self._workers.add(worker)
            return worker

    def _release(self, worker: Worker, keep: bool) -> None:
        with self._lock:
            if keep and worker in self._workers:
                self._idle.append(worker)
                return
            self._workers.discard(worker)
        worker.kill()

    def _is_state(self) -> bool:
        if not (self.target.state_url or "").startswith("sqlite"):
            return False
        state = _file(make_url(self.target.state_url or "").database or "")
        return any(
            self.path.resolve() == file.resolve()
            or (self.path.exists() and file.exists() and self.path.samefile(file))
            for file in (state, Path(f"{state}-jobs"))
        )


def _file(database: str) -> Path:
    return Path(database.removeprefix("file:")).expanduser().absolute()
