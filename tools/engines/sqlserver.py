"""SQL Server, never run against the real service."""

from tools.engines.warehouse import REFUSED_WORDS, Warehouse
from tools.guard.functions import WAREHOUSE
from tools.guard.keywords import words
from tools.guard.syntax import DOUBLE_QUOTED, PLAIN_STRING, Syntax


class SQLServer(Warehouse):
    label = "SQL Server"
    package = "pyodbc"
    session = ("SET QUOTED_IDENTIFIER ON",)
    dry_run = "EXEC sp_describe_first_result_set N{literal}"
    syntax = Syntax(
        dialect="tsql",
        case="ignore",
        functions=WAREHOUSE
        | words("""
            charindex choose convert count_big datefromparts datename datepart datetrunc eomonth
            format getdate getutcdate iif isnull json_query json_value len patindex stdev stdevp str
            stuff sysdatetime try_convert var varp
        """),
        table_functions=words("generate_series openjson string_split"),
        # Here a statement can follow another with nothing between: `SELECT 1 SHUTDOWN`.
        refused_words=REFUSED_WORDS
        | words("""
            backup break bulk checkpoint close continue dbcc deallocate deny disable enable goto if
            kill open option print raiserror readtext receive reconfigure restore return revert
            save send set setuser shutdown throw updatetext user waitfor while writetext
        """),
        strings=PLAIN_STRING,
        quoted_names=rf"{DOUBLE_QUOTED}|\[(?:[^\]]|\]\])*+\]",
        quotes="[]",
        nested_comments=True,
        source_words=words("from join apply table"),
        pins_schema=True,
        top_for_limit=True,
    )


ENGINE = SQLServer
