"""A statement as it would have run earlier, so that the mere passing of time changes nothing."""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp

from tools.errors import ToolError
from tools.guard.keywords import words
from tools.sql.mentions import parsed

_NOW = words("""
    clock_timestamp current_datetime current_timestamp get_current_timestamp getdate getutcdate
    localtime localtimestamp now now64 nowinblock nowinblock64 statement_timestamp sysdate
    sysdatetime transaction_timestamp utc_timestamp
""")
_TODAY = words("curdate current_date today")
# These read the clock if they are given no time.
_NOW_BY_DEFAULT = words("date datetime julianday time unix_timestamp unixepoch")
_NOT_SET_BACK = words("ago current_time utc_time yesterday")
_UTC_WORDS = words("utc_date utc_time utc_timestamp")
_DAY_WORDS = words("now today tomorrow yesterday")
_TAKES_A_TIME = (exp.Cast, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_CANNOT = "Its SQL could not be set back in time."


def set_back(sql: str, dialect: str, seconds: float) -> str:
    """With the database's own clock set back, which keeps its time zone.

    Raises `ToolError` if a clock would be left as it is: today's rows would look like a change.
    """
    seconds = max(0, round(seconds))

    def earlier(node: exp.Expr) -> exp.Expr:
        text = _clock_set_back(node, dialect, seconds)
        return sqlglot.parse_one(text, read=dialect) if text else node

    return _parsed(sql, dialect).transform(earlier).sql(dialect)


def _clock_set_back(node: exp.Expr, dialect: str, seconds: int) -> str:
    """The SQL to put in the node's place, or "" if it is no clock."""

    def back(time: str = "CURRENT_TIMESTAMP") -> str:
        if dialect == "sqlite":
            return f"datetime('now', '-{seconds} seconds')"
        if dialect == "tsql":
            return f"DATEADD(second, -{seconds}, {time})"
        return f"({time} - INTERVAL '{seconds}' SECOND)"

    name, arguments = _function_name(node, dialect), len(list(node.iter_expressions()))
    # sqlglot reads the 'now' of SQLite's date('now') as CURRENT_TIMESTAMP AT TIME ZONE 'UTC'.
    is_now = isinstance(node, exp.AtTimeZone) or (node.is_string and node.name.lower() == "now")
    if dialect == "sqlite" and is_now:
        return back()
    if name in _NOW:
        return back(f"{name}()" if isinstance(node, exp.Column) else node.sql(dialect))
    if name == "utc_date":
        return f"DATE({back('UTC_TIMESTAMP()')})"
    if name in _TODAY:  # On BigQuery it can be given a time zone.
        then = back(f"CURRENT_DATETIME({node.this.sql(dialect)})") if arguments else back()
        return f"date({then})" if dialect == "sqlite" else f"CAST({then} AS DATE)"
    if name in _NOW_BY_DEFAULT and not arguments:
        return f"{name}({back()})"
    if name in _NOT_SET_BACK or (name, arguments) == ("age", 1) or _is_day_word(node, dialect):
        raise ToolError("invalid", _CANNOT)
    return ""


def _function_name(node: exp.Expr, dialect: str) -> str:
    """In lower case. Empty if the node is no call."""
    if isinstance(node, exp.Dot) and node.this.name.lower() == "pg_catalog":
        node = node.expression
    if isinstance(node, exp.Column) and dialect == "mysql":  # These need no brackets there.
        return node.name.lower() if node.name.lower() in _UTC_WORDS else ""
    if isinstance(node, exp.Anonymous):
        return node.name.lower()
    return node.sql_name().lower() if isinstance(node, exp.Func) else ""


def _is_day_word(node: exp.Expr, dialect: str) -> bool:
    """As in PostgreSQL's 'today'::date and SQLite's date("now"), but not 'today' AS period."""
    if dialect == "sqlite":
        in_call = isinstance(node.parent, exp.Date | exp.Anonymous)
        return in_call and isinstance(node, exp.Column) and node.name.lower() == "now"
    is_word = node.is_string and node.name.lower() in _DAY_WORDS
    return is_word and isinstance(node.parent, _TAKES_A_TIME)


def without_later_rows(sql: str, dialect: str, conditions: Mapping[str, str]) -> str:
    """`conditions` has, by a table's bare name in lower case, the SQL that its rows must pass."""
    tree = _parsed(sql, dialect)
    own = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    for table in list(tree.find_all(exp.Table)):
        name = table.name.lower()
        if name in conditions and (table.db or name not in own):
            bare = table.copy()
            for part in ("alias", "joins"):
                bare.set(part, None)
            rows = exp.select("*").from_(bare).where(conditions[name], dialect=dialect)
            alias = table.args.get("alias") or exp.TableAlias(this=table.this.copy())
            table.replace(exp.Subquery(this=rows, alias=alias, joins=table.args.get("joins")))
    return tree.sql(dialect)


def _parsed(sql: str, dialect: str) -> exp.Expr:
    if not (tree := parsed(sql, dialect)):
        raise ToolError("invalid", _CANNOT)
    return tree
