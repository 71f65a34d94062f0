"""The tool that asks for governed metrics."""

import re
from typing import ClassVar

from pydantic import SkipValidation

from tools.calls.run_query import RunQuery
from tools.calls.tool import Tool, ToolOutput
from tools.context.scoped_catalog import ScopedCatalog
from tools.errors import ToolError
from tools.metrics.call import MetricCall, metric_call
from tools.metrics.request import Request
from tools.results import Chart, Governed, QueryLimits, Result

NOT_GRANTED = (
    "Asked in this way, it needs data that is not available here, such as the project's table "
    "of days. Try without a time or a dimension."
)
DID_NOT_RUN = "The database could not work that out. Check the filters' values, or ask for less."


class QueryMetrics(MetricCall, Tool):
    """Get governed metrics, as the team defined them. Prefer this to run_query where one fits."""

    name: ClassVar[str] = "query_metrics"
    chart: SkipValidation[Chart | None] = None

    def run(self, catalog: ScopedCatalog, limits: QueryLimits) -> ToolOutput:
        try:
            sql, request = catalog.metrics.compile(self)
        except ToolError as error:
            return self._failed(error, catalog)
        output = RunQuery(sql=sql, chart=self.chart).run(catalog, limits)
        if not output.result:
            # The SQL and its errors can name a table or a column that is withheld.
            kind, message = output.failure or "invalid", output.content["error"]
            own_words = {"missing": NOT_GRANTED, "invalid": DID_NOT_RUN, "refused": DID_NOT_RUN}
            return self._failed(ToolError(kind, own_words.get(kind) or message), catalog)
        _govern(output.result, request)
        output.result.call = self.as_text()
        output.content |= {"call": output.result.call}
        if request.notes:
            output.content["warnings"] = [*output.content.get("warnings", []), *request.notes]
        return output

    def _failed(self, error: ToolError, catalog: ScopedCatalog) -> ToolOutput:
        named = [*self.metrics, *(one.dimension for one in self.filters), str(error)]
        return ToolOutput(
            content={"error": str(error)},
            summary=f"Metrics not read: {str(error)[:200]}",
            listed=catalog.metrics.views_named(re.findall(r"\w+", " ".join(named).lower())),
            failure=error.kind,
        )


def for_statement(statement: str, chart: Chart | None) -> Tool:
    """The call that runs what a schedule or a verified query keeps."""
    if call := metric_call(statement):
        return QueryMetrics(**dict(call), chart=chart)
    return RunQuery(sql=statement, chart=chart)


def _govern(result: Result, request: Request) -> None:
    result.notes = request.notes
    for place, column in enumerate(result.columns):
        if metric := request.metrics.get(column.lower()):
            result.units[place] = metric.unit or result.units[place]
            about = metric.model_dump(include={"description", "definition", "owner", "places"})
            result.governed.append(Governed(name=column.lower(), column=place, **about))
