"""The one way in which a tool is run for anyone: through the gate, and into the audit log."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass

from bot.access import audit
from bot.access.gate import Gate
from bot.agent.context_store import ContextStore
from bot.model.messages import Call
from bot.state.database import State
from bot.state.questions import Question
from tools.calls.dispatch import TOOLS, Tool, ToolOutput, run_tool
from tools.calls.propose_schedule import ProposeSchedule
from tools.results import Chart, QueryLimits

ALL_TOOLS: tuple[type[Tool], ...] = (*TOOLS, ProposeSchedule)


@dataclass(frozen=True)
class ToolRunner:
    state: State
    gate: Gate
    context: ContextStore
    limits: QueryLimits  # The usual ones. A download passes larger ones to `run`.

    def run(
        self,
        question: Question,
        call: Call,
        source: str,
        limits: QueryLimits,
        *,
        relied_on: Iterable[str] = (),
        purpose: str = "",
        key: str | None = None,
    ) -> ToolOutput:
        """Raises `AccessDenied`. A call that is made again under one `key` is audited once."""
        started = time.monotonic()
        scope = self.gate.open(question, source, relied_on).scope
        output = run_tool(call.name, call.arguments, self.context.catalog(scope), limits, ALL_TOOLS)
        entry = audit.about(
            question,
            self.state.now(),
            kind="tool",
            outcome=output.failure or "ok",
            source=source,
            views=output.views,
            rows=len(output.result.rows) if output.result else None,
            seconds=round(time.monotonic() - started, 3),
            sql=output.sql,
            detail=purpose or call.name[:60],
        )
        with self.state.connection("write") as connection:
            audit.record(connection, entry, key)
        return output


def query_call(sql: str, chart: Chart | None = None) -> Call:
    """The call for SQL that is stored."""
    arguments = json.dumps({"sql": sql, "chart": chart and chart.model_dump()})
    return Call(id="stored", name="run_query", arguments=arguments)
