"""Trino, never run against the real service."""

from tools.engines.warehouse import REFUSED_WORDS, Warehouse
from tools.guard.functions import WAREHOUSE
from tools.guard.keywords import words
from tools.guard.syntax import PLAIN_STRING, Syntax


class Trino(Warehouse):
    label = "Trino"
    package = "trino[sqlalchemy]"
    session = ("SET SESSION query_max_run_time = '{seconds}s'",)
    dry_run = "EXPLAIN (TYPE VALIDATE) {sql}"
    syntax = Syntax(
        dialect="trino",
        case="ignore",
        functions=WAREHOUSE
        | words("""
            approx_distinct arbitrary array_join at_timezone cardinality date_parse day_of_week
            element_at format format_datetime from_iso8601_date from_unixtime json_extract
            json_extract_scalar json_parse last_day_of_month sequence to_unixtime try
        """),
        table_functions=words("unnest"),
        refused_words=REFUSED_WORDS | {"current_path"},
        strings=PLAIN_STRING,
        symbols="[]",
        pins_schema=True,
    )


ENGINE = Trino
