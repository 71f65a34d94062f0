import sqlite3
from contextlib import closing
from datetime import date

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


@pytest.mark.parametrize(
    "content",
    [
        "Sales report\nwho,n\na,1\nb,2\n",
        "Sales export,,\n,,\nday,who,n\n2030-01-02,a,3",
        "Sales export\nMarch\n\nwho;n\na;1\nb;2",
        "sep=;\nid;who;n\n1;a;1\n2;b;2\n",
        "order,n\n#1,1\n#2,1\n3,1\n",
        "\ufeffwho;n\r\na;1\r\n\r\nb;2\r\n",
        "who,n\r\na,1\n  \n,\nb,2\nc,n/a",
        "day;n\n15.02.2030;1.500\n01.03.2030;-1.497,50\n02.03.2030;0,5",
        'who,n\na,"1,500"\nb,"-1,497.50"\nc,0.5',
    ],
)
def test_a_csv_file_is_read_as_it_was_meant(tmp_path, content):
    assert imported(tmp_path, content, "SELECT sum(n) FROM sales") == [(3,)]


@pytest.mark.parametrize(
    "content", ["due,paid\n01/02/2030,15/02/2030", "paid,due\n02/15/2030,02/01/2030"]
)
def test_another_column_shows_whether_the_day_comes_first(tmp_path, content):
    assert imported(tmp_path, content, "SELECT due FROM sales") == [(date(2030, 2, 1),)]


def test_any_other_file_is_refused(tmp_path):
    (tmp_path / "sales.xlsx").write_bytes(b"PK")
    with pytest.raises(SetupError, match="SQLite or DuckDB file"):
        database_url([str(tmp_path / "sales.xlsx")], tmp_path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no rows"),
        (b"Sales report,March,\nday,who,n\n2030-01-02,a,1", "Remove any title"),
        (b"day,n\n01/02/2030,1\n03/04/2030,2", '"day" either the day or the month'),
        (b"due,paid\n02/01/2030,02/15/2030", '"due" either the day or the month'),
        (b"day;n\n15.02.24;1\n16.02.24;2", "two-digit year"),
        (b"a,b,c\n1,2,3\n4,5\n6,7,8", "different numbers of cells"),
        (b"a,b\n1,2\n4,5,6\n6,7,8\n9,9,9", "different numbers of cells"),
        (b"who,n\nCaf\xe9,1", "not UTF-8"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(tmp_path, content, cause):
    (tmp_path / "sales.csv").write_bytes(content)
    with pytest.raises(SetupError, match=cause):
        database_url([str(tmp_path / "sales.csv")], tmp_path)


def test_amounts_read_as_text_unclear_points_and_a_total_row_are_pointed_out(tmp_path, capsys):
    imported(tmp_path, "who;n;m\na;$1;1.500\nb;$2;500\nTotal;$3;2.000")
    warned = capsys.readouterr().err
    assert '"n" was read as text' in warned
    assert '"m" the point was read as a decimal point' in warned
    assert "seems to be a total" in warned


def test_dots_in_a_code_are_not_taken_for_thousands(tmp_path):
    assert imported(tmp_path, "host;n\n10.0.0.1;1,5") == [("10.0.0.1", 1.5)]


def test_spaces_around_cells_are_not_part_of_them(tmp_path):
    content = 'who, city, n\nAna, Lisbon, 3\nBo , "Porto, Norte", 4'
    query = "SELECT who, n FROM sales WHERE city IN ('Lisbon', 'Porto, Norte')"
    assert imported(tmp_path, content, query) == [("Ana", 3), ("Bo", 4)]


@pytest.mark.parametrize("cell", ["#DIV/0!", "NaN", "#REF!"])
def test_a_failed_formula_is_named_and_its_column_stays_a_number(tmp_path, capsys, cell):
    content = f"who,n\n\na,1\nb,{cell}\nc,2"
    assert imported(tmp_path, content, "SELECT sum(n) FROM sales") == [(3,)]
    assert f"{cell} on line 4" in capsys.readouterr().err


@pytest.mark.parametrize("day", ["15 Jan 2024", "15 January 2024", '"Jan 15, 2024"', "15-JAN-2024"])
def test_a_date_in_words_is_a_date(tmp_path, day):
    assert imported(tmp_path, f"day,n\n{day},1\n,2") == [(date(2024, 1, 15), 1), (None, 2)]


def test_a_column_that_is_only_partly_dates_loses_nothing(tmp_path):
    rows = imported(tmp_path, "day,short\n15 Jan 2024,15 Jan 24\nsoon,16 Jan 24")
    assert rows == [("15 Jan 2024", "15 Jan 24"), ("soon", "16 Jan 24")]
