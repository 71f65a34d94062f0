"""Snowflake, never run against the real service."""

from typing import Any

from tools.engines.warehouse import REFUSED_WORDS, Warehouse
from tools.guard.functions import WAREHOUSE
from tools.guard.keywords import words
from tools.guard.syntax import BACKSLASH_STRING, Syntax
from tools.sources.catalog import Routines


class Snowflake(Warehouse):
    label = "Snowflake"
    package = "snowflake-sqlalchemy"
    session = (
        "ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = {seconds}",
        "ALTER SESSION SET QUOTED_IDENTIFIERS_IGNORE_CASE = FALSE",
    )
    routines = Routines(attributes=frozenset({"nextval"}))
    grant = "GRANT SELECT ON {kind} {relation} TO ROLE {login};"
    syntax = Syntax(
        dialect="snowflake",
        case="upper",
        functions=WAREHOUSE
        | words("""
            array_construct array_size charindex convert_timezone date_from_parts dayname decode
            div0 div0null endswith equal_null iff len monthname nullifzero object_construct
            parse_json ratio_to_report startswith time_slice timestampadd timestampdiff to_decimal
            to_varchar try_parse_json try_to_date try_to_number try_to_timestamp zeroifnull
        """),
        table_functions=words("flatten split_to_table"),
        refused_words=REFUSED_WORDS,
        strings=BACKSLASH_STRING,
        backslash_escapes=True,
        line_comment=r"(?:--|//)[^\r\n]*",
        symbols=":[]",
        pins_schema=True,
        arrow_chains_statements=True,
    )

    def connect_arguments(self) -> dict[str, Any]:
        return {k: v for k, v in self.target.url.query.items() if k.startswith("private_key_file")}


ENGINE = Snowflake
