"""The rows under a table that are not data: a total, and remarks."""

import re

import duckdb

from tools.files.tables.columns import Cells, typed

LAST_ROWS = 8
_TOTAL = (
    r"(?i)((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt(summe|ergebnis)?|suma|somme"
    r"|summa|razem|итого|合計|合计|总计)( (general|général|geral))? ?:?"
)
_WITH_TOTAL = rf"{_TOTAL}( .{{1,40}})?|.{{1,40}} (total|ergebnis)"  # "East Total", "Total: all".


def leave_out_footer(database: duckdb.DuckDBPyConnection, width: int, delimiter: str) -> list[str]:
    """Makes the view `kept` from the table `cells`. Gives a note for all that it leaves out."""
    columns = [f"c{place}" for place in range(width)]
    labelled = " OR ".join(f"regexp_full_match({one}, '{_WITH_TOTAL}')" for one in columns[:4])
    last = database.execute(
        f"SELECT line, coalesce({labelled}, false), {', '.join(columns)} FROM cells"
        f" ORDER BY line DESC LIMIT {LAST_ROWS}"
    ).fetchall()

    def keep(condition: str) -> None:
        database.execute(f"CREATE OR REPLACE VIEW kept AS FROM cells WHERE {condition}")

    keep("true")
    notes = []
    # A remark has one cell, and an empty row parts it from a table that has several.
    remarks = next((n for n, row in enumerate(last) if sum(map(bool, row[2:])) > 1), 0)
    if remarks and last[remarks - 1][0] - last[remarks][0] > 1:
        notes.append(f"What is below row {last[remarks][0]:,} was left out.")
        last = last[remarks:]
        keep(f"line <= {last[0][0]}")
    if len(last) > 1 and (last[0][1] or (len(last) > 2 and not last[0][2])):
        line, has_label, *cells = last[0]
        filled = [cell for cell in cells if cell]
        keep(f"line < {line}")
        is_plain = any(re.fullmatch(_TOTAL, cell) for cell in filled)
        if (is_plain and (len(filled) < width or width == 1)) or _adds_up(
            database, columns, line, delimiter, 0.005 if has_label else 0
        ):
            notes.append(f"Row {line:,} is a total, and was left out.")
        else:
            keep(f"line <= {line}")
    if found := database.execute(f"SELECT line FROM kept WHERE {labelled} LIMIT 1").fetchall():
        notes.append(f"Row {found[0][0]:,} may be a total. It was kept, so sums may count it.")
    return notes


def _adds_up(
    database: duckdb.DuckDBPyConnection, columns: list[str], line: int, delimiter: str, slack: float
) -> bool:
    """Whether a number in that row is the sum of those above it."""
    for column in columns:
        for sql in typed(Cells(database, column), delimiter).readings.values():
            number = f"try_cast(try({sql}) AS DOUBLE)"
            above, own = database.execute(
                f"SELECT (SELECT sum({number}) FROM kept),"
                f" (SELECT {number} FROM cells WHERE line = {line})"
            ).fetchall()[0]
            if above and own and abs(above - own) <= abs(own) * (slack + 1e-9):
                return True
    return False
