import sqlite3
from contextlib import closing

import duckdb
import pytest
from sqlalchemy import make_url

from bot.demo.own_data import database_url
from tools.errors import SetupError
from tools.results import QueryLimits
from tools.sources.source import Source


def total(given, folder):
    with closing(Source("default", database_url(given, folder))) as source:
        scope = source.scope_of(frozenset(source.catalog()))
        return scope.query("SELECT sum(n) FROM my_sales", QueryLimits()).rows


def imported(folder, content, query="FROM sales"):
    (folder / "sales.csv").write_bytes(content.encode())
    url = make_url(database_url([str(folder / "sales.csv")], folder))
    with closing(duckdb.connect(url.database)) as database:
        return database.execute(query).fetchall()


@pytest.mark.parametrize("engine", [sqlite3, duckdb])
def test_a_database_file_is_known_by_its_content(tmp_path, engine):
    with closing(engine.connect(str(tmp_path / "made.db"))) as database:
        database.execute("CREATE TABLE my_sales AS SELECT 3 AS n")
    path = (tmp_path / "made.db").rename(tmp_path / "own data 100%41.db")
    assert total([str(path)], tmp_path) == [[3]]


def test_a_folder_of_csv_files_becomes_a_source(tmp_path):
    (tmp_path / "My Sales.CSV").write_text("who,n\na,1\nb,2\n")
    (tmp_path / "._My Sales.CSV").write_bytes(b"\0\5\x16\7")
    (tmp_path / "old.csv").mkdir()
    assert total([str(tmp_path)], tmp_path) == [[3]]


def test_it_says_how_a_file_was_read(tmp_path, capsys):
    assert imported(tmp_path, "Sales\nwho;n\na;1,5\nb;1,5", "SELECT sum(n) FROM sales") == [(3,)]
    assert "2 rows of who (text), n (number)" in capsys.readouterr().err


def test_any_other_file_is_refused(tmp_path):
    (tmp_path / "sales.pdf").write_bytes(b"%PDF")
    with pytest.raises(SetupError, match="SQLite or DuckDB file"):
        database_url([str(tmp_path / "sales.pdf")], tmp_path)


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"sales\.csv: It has no rows"):
        imported(tmp_path, "")
