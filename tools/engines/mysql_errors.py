"""Says what an error of MySQL or MariaDB means, without a value or a hidden name."""

import pymysql
from pymysql.constants import CR, ER

from tools.engines.base import Target, timed_out
from tools.engines.failures import outside_grants, too_large, without_data
from tools.errors import Conflict, ToolError, not_read_only
from tools.results import QueryLimits

# The driver has no names for these.
_SIGNAL = 1644
_READ_ONLY_TRANSACTION = 1792
_CONNECTION_KILLED = 1927
# Mistakes in a statement whose SQLSTATE is the general HY000. The two servers number them apart.
_MYSQL_MISTAKES = {
    *(3028, 3029, 3065),  # ORDER BY with UNION, an aggregate or DISTINCT.
    *range(3573, 3599),  # Recursive CTEs and windows.
    *(3601, 3602),  # GROUPING().
}
_MARIADB_MISTAKES = set(range(4002, 4023))  # CTEs and windows.

_LOST = {ER.SERVER_SHUTDOWN, _CONNECTION_KILLED, CR.CR_SERVER_GONE_ERROR, CR.CR_SERVER_LOST}
_TIMED_OUT = {ER.LOCK_WAIT_TIMEOUT, ER.QUERY_INTERRUPTED, ER.STATEMENT_TIMEOUT, ER.QUERY_TIMEOUT}
_NOT_AVAILABLE = {
    ER.BAD_DB_ERROR,
    ER.COLUMNACCESS_DENIED_ERROR,
    ER.DBACCESS_DENIED_ERROR,
    ER.NO_SUCH_TABLE,
    ER.NO_SUCH_USER,
    ER.PROCACCESS_DENIED_ERROR,
    ER.SPECIFIC_ACCESS_DENIED_ERROR,
    ER.TABLEACCESS_DENIED_ERROR,
    ER.VIEW_INVALID,
}
TOO_LARGE = {
    ER.OUTOFMEMORY,
    ER.OUT_OF_RESOURCES,
    ER.OUT_OF_SORTMEMORY,
    ER.RECORD_FILE_FULL,
    ER.CUT_VALUE_GROUP_CONCAT,  # This and the next come as mere warnings.
    ER.WARN_ALLOWED_PACKET_OVERFLOWED,
}
# Besides those whose SQLSTATE says so.
_ABOUT_STATEMENT = {
    ER.CANT_AGGREGATE_2COLLATIONS,
    ER.CANT_AGGREGATE_NCOLLATIONS,
    ER.INVALID_GROUP_FUNC_USE,
    ER.NON_UNIQ_ERROR,
    ER.OPERAND_COLUMNS,
    ER.SUBQUERY_NO_1_ROW,
    ER.VIEW_WRONG_LIST,
    ER.WRONG_NUMBER_OF_COLUMNS_IN_SELECT,
    ER.WRONG_USAGE,
    ER.UNKNOWN_COLLATION,
    *_MYSQL_MISTAKES,
    *_MARIADB_MISTAKES,
}


def failure(error: pymysql.Error, target: Target, limits: QueryLimits) -> ToolError:
    code, message = error.args[0], str(error.args[-1])
    if code in _LOST or isinstance(error, pymysql.InterfaceError):
        return target.down("the connection was lost")
    if code in _TIMED_OUT:
        return timed_out(limits)
    if code in (ER.LOCK_DEADLOCK, ER.TABLE_DEF_CHANGED):
        return Conflict()
    if code in _NOT_AVAILABLE:
        return outside_grants()
    if code in TOO_LARGE:
        return too_large()
    if code == _READ_ONLY_TRANSACTION:
        return not_read_only()
    if code == _SIGNAL:  # A function raised it, with any text and any SQLSTATE.
        return without_data("an error")
    return ToolError("invalid", message) if is_mistake(error) else without_data(message)


def is_mistake(error: pymysql.Error) -> bool:
    """Whether the statement is wrong as written, whatever the data and the login's rights."""
    code = error.args[0]
    syntax_class = (getattr(error, "sqlstate", None) or "").startswith("42")
    is_other = code in (*_NOT_AVAILABLE, _SIGNAL, ER.REGEXP_ERROR)
    return code in _ABOUT_STATEMENT or (syntax_class and not is_other)
