"""What a statement says about its own result: which values came from the data."""

from dataclasses import dataclass
from functools import lru_cache

import sqlglot
from sqlglot.errors import SqlglotError

from tools.sql.periods import reads_clock
from tools.sql.provenance.statement import Statement
from tools.sql.provenance.tracing import Tracer, typed_values


@dataclass(frozen=True)
class Provenance:
    """`typed` has, per column, the values that may come from the statement and not the data.

    None there means that no value of the column can be trusted.
    """

    typed: tuple[frozenset[float | str] | None, ...]
    filters: tuple[str, ...] = ()  # The literals that columns are compared with.
    limits: tuple[int, ...] = ()
    reads_data: bool = False
    reads_clock: bool = False


@lru_cache(maxsize=256)
def provenance(sql: str, dialect: str, columns: tuple[str, ...]) -> Provenance:
    """Trace each column of a result. A statement that cannot be followed vouches for nothing."""
    try:
        statement = Statement(sqlglot.parse_one(sql, read=dialect), dialect)
        clock = reads_clock(sql)
        typed = tuple(
            typed_values(outcomes) if statement.reads_data or clock else None
            for outcomes in Tracer(statement).outputs(columns)
        )
        filters = (*statement.filters(), *statement.numbers_in_names(columns))
        return Provenance(typed, filters, tuple(statement.limits), statement.reads_data, clock)
    except (SqlglotError, RecursionError):
        return Provenance((None,) * len(columns))
