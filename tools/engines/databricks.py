"""Databricks, never run against the real service."""

from tools.engines.warehouse import REFUSED_WORDS, Warehouse
from tools.guard.functions import WAREHOUSE
from tools.guard.keywords import words
from tools.guard.syntax import Syntax


def _string(quote: str) -> str:
    """Leaves out the raw string, r'...', in which a backslash escapes nothing, and any string with
    ${name}, which is replaced by a setting's value even after a backslash."""
    return rf"(?<![rR]){quote}(?:(?!\\?\$\{{)(?:[^{quote}\\]|\\.))*+{quote}"


class Databricks(Warehouse):
    label = "Databricks"
    package = "databricks-sqlalchemy"
    session = ("SET STATEMENT_TIMEOUT = {seconds}",)
    dry_run = "DESCRIBE QUERY {sql}"
    syntax = Syntax(
        dialect="databricks",
        case="ignore",
        functions=WAREHOUSE
        | words("""
            collect_list collect_set element_at explode first from_unixtime from_utc_timestamp
            get_json_object last make_date named_struct percentile percentile_approx size struct
            timestampadd timestampdiff try_divide unix_timestamp
        """),
        table_functions=words("explode posexplode range"),
        refused_words=REFUSED_WORDS | words("transform reduce user"),
        strings=_string("'") + "|" + _string('"'),
        quoted_names=r"`(?:[^`$]|``)*+`",
        quotes="``",
        backslash_escapes=True,
        nested_comments=True,
        symbols=":[]",
        pins_schema=True,
    )

    def location(self) -> tuple[str, str]:
        options = self.target.url.query
        return str(options.get("catalog", "")), str(options.get("schema", "default"))


ENGINE = Databricks
