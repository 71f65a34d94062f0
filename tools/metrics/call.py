"""A request for metrics. As text, it stands wherever SQL is stored, and is compiled at each run."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from tools.errors import ToolError
from tools.metrics.periods import is_relative

_AS_TEXT = re.compile(r"\s*query_metrics\s*\((.*)\)[\s;]*", re.DOTALL)


def _texts(given: Any) -> Any:
    """Forgives one item with no list, and numbers and truth values as themselves."""
    items = given if isinstance(given, list) else [given]
    return [json.dumps(one) if isinstance(one, int | float) else one for one in items]


Texts = Annotated[list[Annotated[str, Field(max_length=500)]], BeforeValidator(_texts)]


class Filter(BaseModel, extra="forbid"):
    dimension: str = Field(max_length=500, description='A dimension, or with "per" a metric.')
    operator: Literal[
        "=", "!=", "<", "<=", ">", ">=", "in", "not in", "is not", "is null", "is not null"
    ] = Field("=", description='"is not" keeps empty values, which "!=" and "not in" leave out.')
    values: Texts = Field([], max_length=200)
    per: str | None = Field(None, description="An entity, for a test of the metric for each one.")


class MetricCall(BaseModel):
    metrics: Texts = Field(min_length=1, max_length=20)
    group_by: Texts = Field(
        [], max_length=10, description="Dimensions. A time takes a grain: metric_time__month."
    )
    filters: list[Filter] = Field([], max_length=20)
    start: str | None = Field(
        None, description='Like end, inclusive: 2030-01-31, or "last month", "7 days ago", "today".'
    )
    end: str | None = None
    order_by: Texts = Field([], max_length=10, description='With "-" first for descending.')
    limit: int | None = Field(None, ge=1, le=1_000_000)

    def as_text(self) -> str:
        fields = self.model_dump(include=set(MetricCall.model_fields), exclude_defaults=True)
        return f"query_metrics({json.dumps(fields, ensure_ascii=False)})"


def metric_call(statement: str) -> MetricCall | None:
    """None for SQL."""
    if not (found := _AS_TEXT.fullmatch(statement)):
        return None
    try:
        return MetricCall.model_validate_json(found[1])
    except ValidationError as error:
        raise ToolError(
            "invalid", f"The metric call is wrong: {error.errors()[0]['msg']}."
        ) from None


def values_as_sql(statement: str) -> str:
    """For checks that look for dates, values and the clock in stored SQL. It is never run."""
    if not (call := metric_call(statement)):
        return statement
    times = [one for one in (call.start, call.end) if one]
    values = [
        *(one for one in times if not is_relative(one)),
        *(v for f in call.filters for v in f.values),
    ]
    literals = ["'" + re.sub(r"['\\]", " ", value) + "'" for value in values]
    return "SELECT " + ", ".join(
        [*literals, "CURRENT_DATE" if any(map(is_relative, times)) else "x"]
    )
