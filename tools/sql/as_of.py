"""A statement as it would have run earlier, so that the mere passing of time changes nothing."""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from tools.errors import ToolError

_NOW = {"now", "getdate", "sysdate", "sysdatetime", "utc_timestamp", "getutcdate"}
_TODAY = {"today", "curdate", "utc_date"}


def set_back(sql: str, dialect: str, seconds: float) -> str:
    """With the database's own clock set back, which keeps its time zone."""
    seconds = max(0, round(seconds))
    if dialect == "sqlite":
        then = sqlglot.parse_one(f"datetime('now', '-{seconds} seconds')", read=dialect)
        day = sqlglot.parse_one(f"date('now', '-{seconds} seconds')", read=dialect)
    else:
        usual = f"(CURRENT_TIMESTAMP - INTERVAL '{seconds}' SECOND)"
        text = f"DATEADD(second, -{seconds}, GETDATE())" if dialect == "tsql" else usual
        then = sqlglot.parse_one(text, read=dialect)
        day = exp.cast(then.copy(), "date")

    def earlier(node: exp.Expr) -> exp.Expr:
        name = node.name.lower() if isinstance(node, exp.Anonymous | exp.Literal) else ""
        is_call = isinstance(node, exp.Anonymous)
        is_now = isinstance(node, exp.CurrentTimestamp | exp.Localtimestamp | exp.CurrentDatetime)
        if is_now or (is_call and name in _NOW) or (dialect == "sqlite" and name == "now"):
            return then.copy()
        is_today = isinstance(node, exp.CurrentDate) or (is_call and name in _TODAY)
        return day.copy() if is_today else node

    return _parsed(sql, dialect).transform(earlier).sql(dialect)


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
    try:
        return sqlglot.parse_one(sql, read=dialect)
    except SqlglotError:
        raise ToolError("invalid", "Its SQL could not be set back in time.") from None
