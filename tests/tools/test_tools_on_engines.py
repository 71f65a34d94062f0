"""The SQL that the tools write themselves, on each engine."""

import pytest

from tests.tools.catalogs import call, library
from tests.tools.databases import ENGINES, Database

NAMES = ["Müller & Söhne", "O'Hara Ltd", "100% Café", "Zoë", "Acme Corporation"]


@pytest.fixture(scope="module", params=ENGINES)
def scoped(request, tmp_path_factory):
    engine = request.param
    database = Database(engine, request, tmp_path_factory.mktemp(engine))
    tier, quote = "ENUM('gold', 'tin')", "`" if engine == "mysql" else '"'
    if engine == "postgresql":
        database.execute("CREATE TYPE interest AS ENUM ('gold', 'tin')")
    tier = {"postgresql": "interest", "sqlite": "TEXT"}.get(engine, tier)
    odd = "point" if engine == "postgresql" else "TEXT"  # It cannot be grouped.
    names = [name.replace("'", "''") for name in NAMES] + [f"Firm {n}" for n in range(300)]
    rows = ", ".join(f"({n}, '{name}', 'gold', 'ES', 1.5, NULL)" for n, name in enumerate(names))
    database.execute(
        f"CREATE TABLE firms (id INTEGER, {quote}Firm Name{quote} VARCHAR(80), tier {tier},"
        f" {quote}Order Country{quote} VARCHAR(2), rate DECIMAL(4, 2), place {odd})",
        f"INSERT INTO firms VALUES {rows}, (999, NULL, 'tin', 'DE', 2.5, NULL)",
        "CREATE VIEW clients AS SELECT * FROM firms",
    )
    with library(database.url) as opened:
        yield opened.scoped("clients")


def test_few_values_are_profiled(scoped):
    assert scoped.overview("").shown == {"clients": ["gold", "tin", "DE", "ES"]}


@pytest.mark.parametrize(
    ("column", "text", "best"),
    [
        ("firm name", "muller sohne", "Müller & Söhne"),
        ("firm name", "OHARA", "O'Hara Ltd"),
        ("firm name", "100% cafe\\'", "100% Café"),
        ("firm name", "zoe", "Zoë"),
        ("firm name", "Acme Coropration", "Acme Corporation"),
        ("firm name", "acme", "Acme Corporation"),
        ("tier", "Gold", "gold"),
        ("order country", "es", "ES"),
        ("id", "999", "999"),
    ],
)
def test_real_spelling_comes_first(scoped, column, text, best):
    output = call(scoped, "find_values", table="clients", column=column, text=text)
    assert output.content["values"][0] == best


def test_summary_of_a_failed_query_holds_no_value(scoped):
    name = scoped.scope.identifier("Firm Name")
    expression = {
        "sqlite": f"json_extract('{{}}', {name})",
        "mysql": f"(SELECT {name} FROM clients)",
    }.get(scoped.scope.source.dialect, f"CAST({name} AS INTEGER)")
    output = call(scoped, "run_query", sql=f"SELECT {expression} FROM clients")
    assert output.summary.startswith("Query failed: ")
    assert "Müller" not in output.summary
