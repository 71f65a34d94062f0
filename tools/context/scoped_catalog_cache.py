"""Keeps each scope's catalog, since building one reads every granted view."""

import threading
from typing import cast

from cachetools import LRUCache

from tools.context.descriptions import Descriptions
from tools.context.profiler import Profiler
from tools.context.scoped_catalog import ScopedCatalog
from tools.sources.scope import Scope
from tools.sources.source import Source

CACHED_VIEWS = 30_000  # Over all scopes, each counted as 50 views at least.


class ScopedCatalogCache:
    """Keeps the scoped catalogs of a process. Safe to share between threads."""

    def __init__(
        self,
        *,
        token_budget: int = 6000,
        unprofiled: frozenset[str] = frozenset(),
        profiler: Profiler | None = None,
    ) -> None:
        self._token_budget = token_budget
        self._unprofiled = {name.casefold() for name in unprofiled}
        self._profiler = profiler or Profiler()
        self._lock = threading.Lock()
        self._building = threading.Lock()  # So that a burst of questions builds it once.
        self._kept: LRUCache[Scope, ScopedCatalog] = LRUCache(
            CACHED_VIEWS, lambda kept: min(max(len(kept.names), 50), CACHED_VIEWS)
        )

    def get(self, scope: Scope, descriptions: Descriptions) -> ScopedCatalog:
        """Instant when given the same two objects again."""
        if scoped := self._find(scope, descriptions):
            return scoped
        source = cast(Source, scope.source)
        catalog = source.catalog()
        unprofiled = source.is_billed or source.name.casefold() in self._unprofiled
        profiler = None if unprofiled else self._profiler
        with self._building:
            if scoped := self._find(scope, descriptions):
                return scoped
            scoped = ScopedCatalog(scope, descriptions, catalog, profiler, self._token_budget)
            with self._lock:
                for other, kept in list(self._kept.items()):
                    if other.source is source and kept.source_catalog is not catalog:
                        del self._kept[other]  # It would keep a whole former catalog in memory.
                self._kept[scope] = scoped
            return scoped

    def _find(self, scope: Scope, descriptions: Descriptions) -> ScopedCatalog | None:
        with self._lock:
            kept = self._kept.get(scope)
        return kept if kept and kept.descriptions is descriptions else None

    def close(self) -> None:
        self._profiler.close()
