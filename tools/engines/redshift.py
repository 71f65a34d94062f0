"""Redshift, never run against the real service."""

from collections.abc import Iterator, Sequence
from typing import Any

from tools.engines.warehouse import REFUSED_WORDS, Warehouse
from tools.guard.functions import WAREHOUSE
from tools.guard.keywords import words
from tools.guard.syntax import Syntax
from tools.results import QueryLimits

_FETCH = "FETCH FORWARD 1000 FROM datadesk_result"  # The most that a single node allows.


class Redshift(Warehouse):
    label = "Redshift"
    package = "sqlalchemy-redshift redshift-connector"
    driver = "redshift+redshift_connector"
    session = (
        "SET statement_timeout TO {seconds}000",
        "SET enable_case_sensitive_identifier TO false",
    )
    syntax = Syntax(
        dialect="redshift",
        case="ignore",
        functions=WAREHOUSE
        | words("""
            btrim charindex convert_timezone decode getdate json_extract_path_text len
            ratio_to_report
        """),
        types=words("""
            bigint bool boolean char character date decimal double float float4 float8 int int2 int4
            int8 integer interval numeric real smallint super text time timestamp timestamptz
            varchar
        """),
        refused_words=REFUSED_WORDS | words("current_aws_account current_user_id user"),
        backslash_escapes=True,
        nested_comments=True,
        symbols="[]",
        pins_schema=True,
    )

    def execute(self, cursor: Any, sql: str, limits: QueryLimits) -> None:
        # The driver reads a whole result into memory.
        cursor.execute(f"DECLARE datadesk_result CURSOR FOR {sql}")
        cursor.execute(_FETCH)

    def rows(self, cursor: Any) -> Iterator[Sequence[Any]]:
        while batch := cursor.fetchall():
            yield from batch
            cursor.execute(_FETCH)


ENGINE = Redshift
