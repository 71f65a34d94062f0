"""A named database: its catalog, its scopes and its capped connections."""

import logging
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import TypeVar

from cachetools import LRUCache
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from tools.engines import DRIVERS, MODULES
from tools.engines.base import Engine, Target
from tools.engines.values import Rows
from tools.errors import SetupError, ToolError
from tools.results import QueryLimits
from tools.sources import grant_names
from tools.sources.catalog import Catalog
from tools.sources.catalog_cache import CatalogCache
from tools.sources.connection_limit import ConnectionLimit
from tools.sources.grants import Grant
from tools.sources.relations import Relation
from tools.sources.scope import Scope
from tools.wording import source_setting

log = logging.getLogger(__name__)

T = TypeVar("T")


@dataclass(frozen=True)
class SourceOptions:
    connections: int = 4  # Queries wait for a place.
    extra_functions: frozenset[str] = frozenset()
    allow_untested: bool = False  # The opt-in for warehouses.
    state_url: str | None = None  # The bot's own state, which can never be granted.


class Source:
    """Safe to share between threads. It first connects when it is first used."""

    def __init__(self, name: str, url: str, options: SourceOptions = SourceOptions()) -> None:
        self._engine = _open(name, url, options)
        self.name = name
        self.label = self._engine.label
        self.dialect = self._engine.syntax.dialect
        self._options = options
        self._places = ConnectionLimit(options.connections)
        self._catalogs = CatalogCache(
            partial(self._ask, self._engine.catalog),
            partial(self._ask, self._engine.stamp),
            self._engine.refresh_seconds,
        )
        self._scopes: LRUCache[frozenset[Grant], Scope] = LRUCache(512)
        self._scoped: Catalog | None = None
        self._lock = threading.Lock()

    def catalog(self) -> Mapping[str, Relation]:
        """Everything that can be granted."""
        return self._catalogs.get().relations

    def resolve(self, typed: str) -> str:
        """The grant to store for a name or a pattern, as a person typed it."""
        for look in (self._catalogs.get, self._catalogs.refresh):
            try:
                catalog = look()
            except ToolError as error:
                raise SetupError(str(error)) from None
            found = grant_names.spellings(typed, catalog.relations, catalog)
            if len(found) == 1:
                return found[0]
        raise grant_names.refusal(typed, found, catalog, self.name)

    def scope_of(self, views: Iterable[str]) -> Scope:
        """These views whole, with no rule."""
        return self.scope(frozenset(Grant(source=self.name, view=view) for view in views))

    def scope(self, grants: frozenset[Grant]) -> Scope:
        """The same object until the grants or the catalog change."""
        catalog = self._catalogs.get()
        with self._lock:
            if catalog is not self._scoped:
                self._scopes.clear()
                self._scoped = catalog
            scope = self._scopes.get(grants)
            if scope is None:
                scope = Scope(self, catalog, grants, self._options.extra_functions)
                self._scopes[grants] = scope
            return scope

    def run(self, sql: str, relations: list[Relation], limits: QueryLimits) -> tuple[Rows, float]:
        """The database's own layer, with no guard before it. Ask through `Scope.query`."""
        with self._places.take(limits.cancelled), self._plain_failures():
            started = time.monotonic()
            return self._engine.run(sql, relations, limits), time.monotonic() - started

    def warnings(self) -> list[str]:
        """What makes the database's own layer weaker than it should be."""
        return [f'Source "{self.name}": {text}' for text in self._ask(self._engine.warnings)]

    def grants_sql(self, grants: frozenset[str], login: str) -> str:
        """SQL that makes a login which can read these grants and nothing else."""
        if not re.fullmatch(r"[A-Za-z_][\w-]{0,31}", login, re.ASCII):
            raise SetupError("A login's name has up to 32 letters, digits, dashes or underscores.")
        catalog = self._catalogs.refresh()
        relations = list(grant_names.covered(grants, catalog).values())
        return self._engine.grants_sql(catalog, relations, login)

    def close(self) -> None:
        self._engine.close()

    def _ask(self, question: Callable[[], T]) -> T:
        with self._places.take(), self._plain_failures():
            return question()

    @contextmanager
    def _plain_failures(self) -> Iterator[None]:
        """Lets nothing out but a ToolError with no password in it."""
        target = self._engine.target
        try:
            yield
        except ToolError as error:
            if error.kind == "missing":
                self._catalogs.expire()
            raise ToolError(error.kind, target.scrub(str(error))[:1000]) from None
        except Exception as error:
            log.error('Source "%s" failed: %s', self.name, target.scrub(repr(error)))
            raise target.down("it failed in a way that the log describes") from None


def _open(name: str, address: str, options: SourceOptions) -> Engine:
    setting = source_setting(name)
    url = _parse(address, setting)
    scheme = url.get_backend_name().lower()
    if scheme not in MODULES:
        raise SetupError(f'{setting}: "{scheme}" is not one of {", ".join(MODULES)}.')
    module = MODULES[scheme]
    if module in DRIVERS and find_spec(DRIVERS[module]) is None:
        raise SetupError(
            f"{setting} needs the driver {DRIVERS[module]}. "
            f"Install the extra datadesk[{module}]: in its folder, pip install '.[{module}]'"
        )
    engine: type[Engine] = import_module(f"tools.engines.{module}").ENGINE
    if not engine.tested and not options.allow_untested:
        raise SetupError(
            f"{setting}: datadesk was never run against a real {engine.label}, and relies there "
            "on a login that can read only what you mean to share. "
            "To accept that, set ALLOW_UNTESTED_ENGINES=true."
        )
    if options.connections < 1:
        raise SetupError("A source needs at least one connection.")
    return engine(
        Target(name, setting, url, options.connections, options.state_url, options.extra_functions)
    )


def _parse(address: str, setting: str) -> URL:
    try:
        url = make_url(address.strip())
    except (ArgumentError, ValueError):  # Their messages can quote the password.
        url = None
    if url is None or "@" in (url.host or "") or (url.password and "@" in (url.database or "")):
        raise SetupError(
            f"{setting} is not a database URL, such as postgresql://user:password@host/database "
            "or sqlite:///shop.db. In a password, write @ as %40 and / as %2F."
        )
    return url
