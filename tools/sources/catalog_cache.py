"""Keeps a source's catalog fresh without holding up questions."""

import logging
import threading
import time
from collections.abc import Callable

from tools.errors import ToolError
from tools.sources.catalog import Catalog

log = logging.getLogger(__name__)


class CatalogCache:
    """Asks for a cheap stamp of the schema now and then, and reloads when the stamp has moved."""

    PATIENCE = 0.3  # How long questions wait for a refresh before they go on with what is known.

    def __init__(
        self, load: Callable[[], Catalog], stamp: Callable[[], object], seconds: float
    ) -> None:
        self._load = load
        self._read_stamp = stamp  # Gives None if the engine has no such thing.
        self._seconds = self._pause = seconds
        self._catalog: Catalog | None = None
        self._stamp: object = None
        self._failure: ToolError | None = None
        self._checked = float("-inf")
        self._loading = threading.Lock()
        self._starting = threading.Lock()
        self._refresher: threading.Thread | None = None
        self._patience_ends = 0.0

    def get(self) -> Catalog:
        if self._catalog is None:
            return self.refresh()
        with self._starting:
            now = time.monotonic()
            running = self._refresher is not None and self._refresher.is_alive()
            if not running and now - self._checked > self._pause:
                self._refresher = threading.Thread(target=self._refresh_quietly, daemon=True)
                self._refresher.start()
                self._patience_ends = now + self.PATIENCE
        if self._refresher is not None:
            self._refresher.join(max(0, self._patience_ends - now))
        return self._catalog

    def refresh(self) -> Catalog:
        asked, first = time.monotonic(), self._catalog is None
        with self._loading:
            # Callers that queued up behind a first load share its outcome.
            if not first or self._checked < asked:
                self._look()
            if self._failure or self._catalog is None:
                raise ToolError("down", str(self._failure))
            return self._catalog

    def expire(self) -> None:
        self._checked = float("-inf")

    def _look(self) -> None:
        started = time.monotonic()
        try:
            stamp = self._read_stamp()
            if stamp is None or stamp != self._stamp:
                catalog = self._load()
                if catalog != self._catalog:  # An unchanged catalog keeps its scopes.
                    self._catalog = catalog
            self._stamp, self._failure = stamp, None
        except ToolError as error:
            self._failure = error
        finally:
            self._checked = time.monotonic()
            # A catalog that is slow to read is read less often.
            self._pause = max(self._seconds, min(60, 5 * (self._checked - started)))

    def _refresh_quietly(self) -> None:
        try:
            self.refresh()
        except ToolError as error:
            log.warning("The catalog was not refreshed: %s", error)
