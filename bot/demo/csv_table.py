"""One CSV file as a DuckDB table. What DuckDB would have to guess at is refused or pointed out."""

import csv
import re
from itertools import chain, islice
from pathlib import Path

import duckdb

from tools.errors import SetupError

# Left to guess, DuckDB takes a row that starts with "#" for a comment, and drops it.
_OPTIONS = (
    "header = true, sample_size = -1, comment = '', nullstr = ['', 'n/a', 'N/A', '#N/A', 'NULL']"
)
_FAILED_FORMULA = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|ERROR!)|NaN")
_DATES_IN_WORDS = [
    form.replace("%b", month)
    for form in ("%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y")
    for month in ("%b", "%B")
]
_MOST_TITLE_ROWS = 10
_EMPTY_ROW = re.compile(r"[\s,;]*")
_DECIMAL_COMMA = r"-?(\d+|\d{1,3}(\.\d{3})+),\d\d?"
_DECIMAL_POINT = r"-?(\d+|\d{1,3}(,\d{3})+)\.\d\d?"
_POINT_OR_THOUSANDS = r"-?[1-9]\d{0,2}\.\d{3}"
_AMOUNT = r"[-$€£ ]*\d[\d., \x{a0}\x{202f}]*[%$€£]?"
_DOTTED_DATE = r"\d\d?\.\d\d?\.\d{4}"
_DAY_OR_MONTH_FIRST = r"(0?[1-9]|1[0-2])[/.-](0?[1-9]|1[0-2])[/.-]\d{2,4}\b.*"
_SURELY_FIRST = {
    "%d": r"(1[3-9]|[23]\d)[/.-]\d\d?[/.-]\d{2,4}\b.*",
    "%m": r"\d\d?[/.-](1[3-9]|[23]\d)[/.-]\d{2,4}\b.*",
}
_UNEVEN = "Its rows have different numbers of cells. Keep only the table."
_DATE_ADVICE = "Write dates like 2030-01-31."


def import_csv(database: duckdb.DuckDBPyConnection, file: Path, scratch: Path) -> list[str]:
    """Returns warnings about what was read."""
    table = re.sub(r"\W+", "_", file.stem.lower())
    try:
        failed = _tidy(database, file, scratch)
        cells = _Cells(database, scratch)
        _check_shape(cells)
        _check_dates(cells)
        read = f"read_csv(?, {_OPTIONS}, {_number_marks(cells)})"
        database.execute(f'CREATE TABLE "{table}" AS FROM {read}', [str(scratch)])
    except UnicodeDecodeError:
        raise SetupError(f"{file.name} is not UTF-8. Save it as UTF-8 CSV.") from None
    except (duckdb.Error, csv.Error, SetupError) as error:
        cause = " ".join(str(error).splitlines()[:3])
        raise SetupError(f"Cannot read {file.name}: {cause}") from None
    types = {name: kind for name, kind, *_ in database.execute(f'DESCRIBE "{table}"').fetchall()}
    for name in (name for name, kind in types.items() if kind == "VARCHAR" and cells.filled[name]):
        _convert_dates_in_words(database, table, name)
    if failed:
        more = f" and {len(failed) - 3:,} more" if failed[3:] else ""
        failed = [f"{', '.join(failed[:3])}{more}: no value, so read as empty."]
    return [f"{file.name}: {warning}" for warning in [*failed, *_warnings(cells, types)]]


def _tidy(database: duckdb.DuckDBPyConnection, file: Path, scratch: Path) -> list[str]:
    """Copies the table without titles, empty rows and padding. Names the cells that it emptied."""
    with file.open(encoding="utf-8-sig") as lines, scratch.open("w", encoding="utf-8") as kept:
        kept.writelines(line for line in lines if not _EMPTY_ROW.fullmatch(line))
    if not scratch.stat().st_size:
        raise SetupError("It has no rows.")
    sniff = f"SELECT Delimiter FROM sniff_csv(?, {_OPTIONS})"
    [(delimiter,)] = database.execute(sniff, [str(scratch)]).fetchall()
    failed = []
    with file.open(encoding="utf-8-sig") as lines, scratch.open("w", encoding="utf-8") as kept:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        stripped = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
        rows = ((line, row) for line, row in stripped if any(row))
        top = list(islice(rows, _MOST_TITLE_ROWS + 1))
        # A title has only its first cell. So has every row of a table of one column.
        titles = next((number for number, (_, row) in enumerate(top) if any(row[1:])), 0)
        writer = csv.writer(kept, delimiter=delimiter, lineterminator="\n")
        for line, row in chain(top[titles:], rows):
            failed += [f"{cell} on line {line}" for cell in row if _FAILED_FORMULA.fullmatch(cell)]
            writer.writerow("" if _FAILED_FORMULA.fullmatch(cell) else cell for cell in row)
    return failed


def _convert_dates_in_words(database: duckdb.DuckDBPyConnection, table: str, name: str) -> None:
    column = '"' + name.replace('"', '""') + '"'
    day = f"try_strptime({column}, {_DATES_IN_WORDS})"
    # Read with %Y, "15 Jan 24" is a day of the year 24.
    all_are = f'SELECT count({column}) = count_if(year({day}) > 999) FROM "{table}"'
    if database.execute(all_are).fetchall() == [(True,)]:
        database.execute(f'ALTER TABLE "{table}" ALTER {column} TYPE DATE USING {day}')


class _Cells:
    """The file with every cell as text, and what DuckDB guesses about it."""

    def __init__(self, database: duckdb.DuckDBPyConnection, file: Path) -> None:
        self._database = database
        read = f"read_csv(?, {_OPTIONS}, all_varchar = true)"
        database.execute(f'CREATE OR REPLACE TEMP TABLE "as text" AS FROM {read}', [str(file)])
        self.filled = self._by_column("count(COLUMNS(*))")
        if not any(self.filled.values()):
            raise SetupError("It has no rows.")
        guesses = "SELECT Delimiter, SkipRows, DateFormat, TimestampFormat"
        sniffed = database.execute(f"{guesses} FROM sniff_csv(?, {_OPTIONS})", [str(file)])
        [(self.delimiter, skipped, *formats)] = sniffed.fetchall()
        self.first_in_dates = {format[:2] for format in formats if format}  # Such as "%d".
        with file.open(encoding="utf-8") as lines:
            self.above_header = list(islice(lines, skipped))

    def matching(self, pattern: str) -> dict[str, int]:
        """How many cells of each column match."""
        return self._by_column(f"count(nullif(regexp_full_match(COLUMNS(*), '{pattern}'), false))")

    def has(self, pattern: str) -> bool:
        return any(self.matching(pattern).values())

    def columns_of_only(self, pattern: str) -> list[str]:
        return [name for name, n in self.matching(pattern).items() if 0 < n == self.filled[name]]

    def columns_of_mostly(self, pattern: str) -> list[str]:
        return [name for name, n in self.matching(pattern).items() if n > self.filled[name] / 2]

    def _by_column(self, aggregate: str) -> dict[str, int]:
        result = self._database.sql(f'SELECT {aggregate} FROM "as text"')
        return dict(zip(result.columns, result.fetchall()[0], strict=True))


def _check_shape(cells: _Cells) -> None:
    names = list(cells.filled)
    # DuckDB calls a nameless column "column3". The first may be a row number.
    if any(re.fullmatch(r"column\d+", name) and cells.filled[name] for name in names[1:]):
        raise SetupError("The first row must name every column. Remove any title above it.")
    # With uneven rows, DuckDB either skips the first ones or reads each line as one cell.
    skipped = [line.rstrip(f"{cells.delimiter}\n") for line in cells.above_header]
    if any(cells.delimiter in line for line in skipped):  # A title or "sep=;" is only one cell.
        raise SetupError(_UNEVEN)
    if len(names) == 1 and cells.columns_of_mostly(r".*[;,\t].*"):
        raise SetupError(_UNEVEN)


def _check_dates(cells: _Cells) -> None:
    if "%y" in cells.first_in_dates:  # It would read 15.02.24 as a day of 2015.
        raise SetupError(f"Either the day or a two-digit year could come first. {_DATE_ADVICE}")
    if unclear := cells.columns_of_only(_DAY_OR_MONTH_FIRST):
        # Another column can settle it, if DuckDB has gone by that one.
        shown = {first for first, pattern in _SURELY_FIRST.items() if cells.has(pattern)}
        if len(shown) != 1 or shown != cells.first_in_dates - {"%Y"}:
            raise SetupError(
                f'In "{unclear[0]}" either the day or the month could come first. {_DATE_ADVICE}'
            )


def _number_marks(cells: _Cells) -> str:
    """Only a number such as 1,5 or 1.5 shows what 1,500 and 1.500 mean."""
    comma, point = cells.has(_DECIMAL_COMMA), cells.has(_DECIMAL_POINT)
    if comma == point:
        return "decimal_separator = '.'"
    decimal, group = (",", ".") if comma else (".", ",")
    # DuckDB drops the thousands mark wherever it stands, and would read "10.0.0.1" as 10001.
    misplaced = cells.matching(rf"[\d{group}]+[{group}](\d\d?|\d{{4,}})([{group}]\d+)*")
    if any(misplaced.values()) and misplaced != cells.matching(_DOTTED_DATE):
        return f"decimal_separator = '{decimal}'"
    return f"decimal_separator = '{decimal}', thousands = '{group}'"


def _warnings(cells: _Cells, types: dict[str, str]) -> list[str]:
    found = [
        f'"{name}" was read as text, since not every cell is a plain number.'
        for name in cells.columns_of_mostly(_AMOUNT)
        if types.get(name) == "VARCHAR"
    ]
    # Semicolons come from countries that write a thousand as 1.000.
    if cells.delimiter == ";" and not (cells.has(_DECIMAL_COMMA) or cells.has(_DECIMAL_POINT)):
        found += [
            f'In "{name}" the point was read as a decimal point. If it marks thousands, remove it.'
            for name, count in cells.matching(_POINT_OR_THOUSANDS).items()
            if count and types.get(name) == "DOUBLE"
        ]
    if 1 in cells.matching(r"(?i)\s*(grand )?totals?:?\s*").values():
        found.append("A row seems to be a total. Remove it, or sums count everything twice.")
    return found
