"""The wall's public cases for MySQL, on MySQL itself."""

import tempfile
from pathlib import Path

import pymysql
import pytest

from tests.servers import running
from tests.tools import test_wall_cases
from tests.tools.databases import Database
from tests.warehouses.servers import MySQL

pytestmark = pytest.mark.xdist_group("mysql-itself")
globals().update(
    {name: test for name, test in vars(test_wall_cases).items() if name.startswith("test_")}
)


@pytest.fixture(scope="module")
def mariadb():
    with running(MySQL) as server:
        yield server


@pytest.fixture(scope="module")
def wall(request, tmp_path_factory):
    with tempfile.TemporaryDirectory() as scratch:
        database = Database("mysql", request, tmp_path_factory.mktemp("wall"), "app")
        wall = test_wall_cases.Wall(database, Path(scratch))
        wall._cases = [
            one for one in wall._cases if one["expect"] == "deny" or runs(database, one["sql"])
        ]
        yield wall


def runs(database, sql):
    """A few of the cases are in SQL that only MariaDB takes."""
    try:
        database.execute(sql)
    except pymysql.ProgrammingError:
        return False
    return True
