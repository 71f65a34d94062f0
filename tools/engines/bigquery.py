"""BigQuery, never run against the real service."""

from importlib import import_module
from typing import Any

from tools.engines.base import Target
from tools.engines.warehouse import REFUSED_WORDS, Warehouse
from tools.errors import SetupError
from tools.guard.functions import WAREHOUSE
from tools.guard.keywords import words
from tools.guard.syntax import Syntax
from tools.results import QueryLimits


class BigQuery(Warehouse):
    label = "BigQuery"
    package = "sqlalchemy-bigquery"
    grant = 'GRANT `roles/bigquery.dataViewer` ON {kind} {relation} TO "serviceAccount:EMAIL";'
    dry_run = "SELECT * FROM ({sql}\n) LIMIT 0"
    syntax = Syntax(
        dialect="bigquery",
        case="exact",
        functions=WAREHOUSE
        | words("""
            approx_quantiles approx_top_count array_concat countif current_datetime datetime
            datetime_add datetime_diff datetime_sub datetime_trunc ends_with format format_date
            format_datetime format_timestamp generate_array generate_date_array ieee_divide
            json_extract json_extract_scalar json_query json_value logical_and logical_or ordinal
            parse_date parse_timestamp regexp_contains regexp_extract_all safe_cast safe_divide
            safe_offset struct timestamp_add timestamp_diff timestamp_micros timestamp_millis
            timestamp_seconds timestamp_sub timestamp_trunc to_json_string unix_seconds week
        """),
        table_functions=words("unnest"),
        refused_words=REFUSED_WORDS,
        strings=r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""",
        quoted_names=r"`[^`\\]+`",
        quotes="``",
        backslash_escapes=True,
        line_comment=r"(?:--|\#)[^\r\n]*",
        symbols="[]",
        builtin_schema="safe",
        dots_split_quoted_names=True,
    )

    def __init__(self, target: Target) -> None:
        if not (target.url.host and target.url.database):
            raise SetupError(f"{target.setting} must have the form bigquery://project/dataset.")
        super().__init__(target)

    def location(self) -> tuple[str, str]:
        return self.target.url.host or "", self.target.url.database or ""

    def execute(self, cursor: Any, sql: str, limits: QueryLimits) -> None:
        job = import_module("google.cloud.bigquery").QueryJobConfig()
        job.job_timeout_ms = round(limits.seconds * 1000)
        cursor.execute(sql.replace("%", "%%"), job_config=job)  # The driver halves them again.


ENGINE = BigQuery
