"""Turns what someone gives to `datadesk demo --database` into a database's URL."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click
from sqlalchemy import URL

from tools.errors import SetupError

TEXT_SUFFIXES = (".csv", ".tsv")


def database_url(given: Sequence[str], folder: Path) -> str:
    if len(given) == 1 and "://" in given[0]:
        return given[0]
    paths = [Path(one).expanduser().resolve() for one in given]
    if not all(path.exists() for path in paths):
        raise SetupError("--database takes one URL, or files that exist. Check the path.")
    try:
        files = [file for path in paths for file in _files_at(path)]
        if files and all(map(_is_text, files)):
            return _url("duckdb", _import(files, folder / "files.duckdb"))
        if len(files) == 1 and (engine := _engine_of(files[0])):
            return _url(engine, files[0])
    except OSError as error:
        raise SetupError(f"Cannot open {error.filename}: {error.strerror}.") from None
    raise SetupError("--database takes one URL, one SQLite or DuckDB file, or any CSV files.")


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # macOS leaves a hidden "._sales.csv" beside each file that it copies to a shared disk.
    return sorted(file for file in path.glob("[!.]*") if file.is_file() and _is_text(file))


def _is_text(path: Path) -> bool:
    return path.suffix.lower() in TEXT_SUFFIXES


def _engine_of(path: Path) -> str | None:
    with path.open("rb") as file:
        start = file.read(16)
    if start.startswith(b"SQLite format"):
        return "sqlite"
    return "duckdb" if b"DUCK" in start else None


def _url(engine: str, path: Path) -> str:
    return URL.create(engine, database=str(path)).render_as_string()


def _import(files: Sequence[Path], target: Path) -> Path:
    """Copied into tables, because the connection that answers questions can open no file."""
    try:
        import duckdb
    except ImportError:
        raise SetupError("CSV files need the extra \"duckdb\": pip install '.[duckdb]'") from None
    from bot.demo.csv_table import import_csv

    with closing(duckdb.connect(str(target))) as database:
        for file in files:
            for warning in import_csv(database, file, target.with_suffix(".scratch")):
                click.echo(warning, err=True)
    return target
