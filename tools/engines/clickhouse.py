"""ClickHouse, never run against the real service."""

from typing import Any

from tools.engines.warehouse import REFUSED_WORDS, Warehouse
from tools.guard.functions import WAREHOUSE
from tools.guard.keywords import words
from tools.guard.syntax import BACKSLASH_STRING, Syntax
from tools.results import QueryLimits


class ClickHouse(Warehouse):
    label = "ClickHouse"
    package = "clickhouse-connect"
    driver = "clickhousedb"
    dry_run = "EXPLAIN AST {sql}"  # Any other EXPLAIN can run a subquery.
    syntax = Syntax(
        dialect="clickhouse",
        case="exact",
        functions=WAREHOUSE
        | words("""
            adddays addmonths argmax argmin arrayjoin avgif countif formatdatetime grouparray has
            jsonextractstring maxif minif multiif nullable quantile quantileexact splitbychar sumif
            today todate todatetime todayofweek todecimal64 tofloat64 tohour toint64 tomonday
            tomonth tostartofday tostartofhour tostartofmonth tostartofquarter tostartofweek
            tostartofyear tostring toyear toyyyymm uniq uniqexact uniqif yesterday
        """),
        table_functions=words("numbers"),
        refused_words=REFUSED_WORDS | words("apply format settings"),  # APPLY calls by name.
        strings=BACKSLASH_STRING,
        quoted_names=r'"[^"\\]+"(?!")|`[^`\\]+`(?!`)',
        backslash_escapes=True,
        line_comment=r"(?:--|//)[^\n]*",
        nested_comments=True,
        symbols="[]",
        pins_schema=True,
        in_reads_table=True,
        in_brackets_reads_table=True,
    )

    def location(self) -> tuple[str, str]:
        return "", self.target.url.database or "default"

    def execute(self, cursor: Any, sql: str, limits: QueryLimits) -> None:
        # The driver reads a whole result into memory, and halves each %%.
        cursor.execute(
            f"SELECT * FROM ({sql.replace('%', '%%')}) LIMIT {limits.rows + 1} "
            f"SETTINGS max_execution_time = {max(1, round(limits.seconds))}"
        )


ENGINE = ClickHouse
