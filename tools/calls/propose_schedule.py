"""The tool with which the model proposes a standing report or alert."""

from typing import ClassVar

from pydantic import Field

from tools.calls.query_metrics import for_statement
from tools.calls.tool import Tool, ToolOutput
from tools.context.scoped_catalog import ScopedCatalog
from tools.errors import ToolError
from tools.plans import SHORTEST_MINUTES, Condition, Plan
from tools.results import Chart, Json, QueryLimits


class ProposeSchedule(Tool):
    """Propose a regular report, or with a condition an alert. It tries the query once.
    Nothing is scheduled until the asker clicks Confirm."""

    name: ClassVar[str] = "propose_schedule"
    title: str = Field(max_length=150, description="A short name for the report.")
    sql: str = Field(
        description="Runs unchanged each time, so use the current date, not literals. "
        'It can be the "call" of a metric result.'
    )
    cron: str = Field(
        max_length=100,
        description=f"Five fields, in the asker's time zone; {SHORTEST_MINUTES}+ minutes apart.",
    )
    condition: Condition | None = None
    chart: Chart | None = None

    def run(self, catalog: ScopedCatalog, limits: QueryLimits) -> ToolOutput:
        output = for_statement(self.sql, self.chart).run(catalog, limits)
        if output.result:
            fields = self.model_dump() | {"chart": output.chart}
            plan = Plan.model_validate(fields | {"source": catalog.scope.source.name})
            output.content = output.content | {"proposal": _described(plan)}
        return output


def proposed_plan(output: ToolOutput) -> Plan | None:
    return Plan(**output.content["proposal"]) if "proposal" in output.content else None


def vet_proposal(output: ToolOutput, questions: list[str], timezone: str, now: float) -> ToolOutput:
    """Finish a proposal with what the tool cannot know: who asked, for what, and when."""
    if not (plan := proposed_plan(output)) or not output.result:
        return output
    plan.timezone = timezone
    try:
        plan.check(output.result, questions, now)
    except ToolError as error:
        refused = {"content": {"error": str(error)}, "summary": f"Schedule refused: {error}"}
        return output.model_copy(update=refused | {"failure": error.kind, "result": None})
    content = output.content | {"proposal": _described(plan)}
    content["note"] = "Not scheduled yet. The asker is shown the details and a Confirm button."
    return output.model_copy(update={"content": content, "summary": "Proposed a schedule"})


def _described(plan: Plan) -> Json:
    return plan.model_dump(mode="json", exclude={"grants"})
