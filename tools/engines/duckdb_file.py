"""A DuckDB file that stays open between queries, but is locked only during one.

Opening a file costs far more than a small query, and DuckDB's lock keeps every writer out. That
lock is POSIX's, which belongs to the process, so it can be dropped and taken again from here.
"""

import fcntl
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import duckdb

from tools.engines.failures import BEING_WRITTEN
from tools.errors import ToolError

Connection = duckdb.DuckDBPyConnection

SETTINGS: dict[str, Any] = {
    "memory_limit": "1GB",
    "threads": 2,
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
}
LOCK_SETTINGS = "SET enable_external_access = false; SET lock_configuration = true"

_HEADER_BYTES = 3 * 4096  # Every checkpoint changes them, however coarse the file's clock is.
_STRING = r"'(?:[^']|'')*'"
# DuckDB writes a view's SQL out itself, so a file is named in one of these ways.
_READER = re.compile(rf"\b(?:read_\w+|parquet_scan)\((?:[\w.]+\(|\[)?((?:{_STRING}(?:, )?)+)")
_AS_TABLE = re.compile(r"""["']([^"']+\.(?:parquet|[ct]sv|(?:nd)?jsonl?)(?:\.\w+)?)["']""", re.I)


class DuckDBFile:
    def __init__(self, path: str) -> None:
        self.name = ""  # The database's.
        self.reads_files = False  # Whether any of its views does.
        self.described: dict[str, str] = {}  # Columns by relation, until the file changes.
        self._path = Path(path)
        self._open: tuple[BinaryIO, Connection] | None = None
        self._identity: object = None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A new connection, to the file as it is now."""
        try:
            if not (self._open and self._lock(self._open[0]) == self._identity):
                self.close()
                self._open = self._connect()
        except (OSError, duckdb.Error) as error:
            self.close()
            locked = isinstance(error, BlockingIOError) or "Could not set lock" in str(error)
            raise ToolError("down", BEING_WRITTEN if locked else "DuckDB cannot open it") from None
        file, database = self._open
        try:
            with closing(database.cursor()) as connection:
                yield connection
        finally:
            fcntl.lockf(file, fcntl.LOCK_UN)

    def close(self) -> None:
        self.described.clear()
        if self._open:
            for part in reversed(self._open):
                part.close()
        self._open = None

    def _connect(self) -> tuple[BinaryIO, Connection]:
        with ExitStack() as undo:
            file = undo.enter_context(self._path.open("rb"))
            self._identity = self._lock(file)
            database = duckdb.connect(self._path, read_only=True, config=SETTINGS)
            undo.callback(database.close)
            self.name = database.execute("SELECT system.main.current_database()").fetchall()[0][0]
            self._allow_files_of_views(database)
            database.execute(LOCK_SETTINGS)
            undo.pop_all()
        return file, database

    def _lock(self, file: BinaryIO) -> object:
        """Gives something that changes whenever the file is written or replaced."""
        fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        stats = [os.fstat(file.fileno()), self._path.stat()]
        with suppress(FileNotFoundError):
            stats.append(Path(f"{self._path}.wal").stat())
        header = os.pread(file.fileno(), _HEADER_BYTES, 0)
        return header, [(stat.st_ino, stat.st_mtime_ns, stat.st_size) for stat in stats]

    def _allow_files_of_views(self, database: Connection) -> None:
        """No other file can be read. A statement that names even these is refused earlier."""
        listing = "SELECT sql FROM system.main.duckdb_views() WHERE NOT internal"
        named = set()
        for (sql,) in database.execute(listing).fetchall():
            strings = re.findall(_STRING, " ".join(_READER.findall(sql)))
            named |= {*(text[1:-1].replace("''", "'") for text in strings), *_AS_TABLE.findall(sql)}
        self.reads_files = bool(named)
        if not named:
            return
        # A relative path is tried in the working folder, then beside the database.
        home = str(self._path.parent)
        paths = sorted({*named, *(str(Path(home, name)) for name in named)})
        folders = [re.sub(r"[^/]*[*?\[].*", "", path) or "." for path in paths]
        database.execute("SET GLOBAL file_search_path = ?", [home])
        database.execute("SET allowed_paths = ?", [paths])
        database.execute("SET allowed_directories = ?", [folders])
