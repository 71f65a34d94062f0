"""One question's model calls and tool calls: what the loop is handed, each behind the gate."""

import json
import logging
import re
import time
from collections.abc import Sequence
from concurrent import futures
from dataclasses import dataclass, replace
from functools import partial

from pydantic import BaseModel

from bot.access import audit
from bot.access.gate import Gate
from bot.agent.context_store import ContextStore
from bot.agent.loop import Limits
from bot.agent.outcome import ToolRun
from bot.agent.prompt_context import PromptContext
from bot.agent.steps import Caller
from bot.model.messages import Call, Message, Model, ModelError, Reply, ToolChoice, Usage
from bot.state.database import State
from bot.state.questions import Question
from tools.calls.dispatch import TOOLS, Tool, ToolOutput, run_tool
from tools.calls.propose_schedule import ProposeSchedule, vet_proposal
from tools.results import Json, QueryLimits

log = logging.getLogger(__name__)
ALL_TOOLS: tuple[type[Tool], ...] = (*TOOLS, ProposeSchedule)


@dataclass(frozen=True)
class Means:
    """What every question works with."""

    state: State
    gate: Gate
    context: ContextStore
    model: Model
    declarations: Sequence[Json]
    limits: Limits
    query_limits: QueryLimits


class Completion(BaseModel):
    reply: Reply | None
    usage: Usage


class Round(BaseModel):
    runs: list[ToolRun]
    usage: Usage


class QuestionRun:
    def __init__(
        self, means: Means, question: Question, context: PromptContext, caller: Caller
    ) -> None:
        self.means = means
        self.question = question
        self.context = context
        self.caller = caller
        self.runs: list[ToolRun] = []
        self.usage = Usage()
        self.rounds = 0

    def complete(
        self, messages: Sequence[Message], choice: ToolChoice, seconds: float
    ) -> tuple[Reply | None, Usage]:
        done = self.caller.step("model", Completion, lambda: self._ask(messages, choice, seconds))
        self.usage += done.usage
        return done.reply, done.usage

    def run_tools(self, calls: Sequence[Call], seconds: float) -> tuple[list[Message], Usage]:
        self.rounds += 1
        done = self.caller.step("tools", Round, lambda: self._run_round(calls, seconds))
        self.usage += done.usage
        self.runs += done.runs
        self.caller.show(done.runs, partial(self._check_access, tuple(self.runs)))
        return [_result_message(run) for run in done.runs], done.usage

    def views_behind(self, written: str) -> list[str]:
        """The views that were read, and those whose values the model took from its prompt."""
        arguments = " ".join(run.call.arguments for run in self.runs)
        rows = " ".join(str(run.output.content.get("rows", "")) for run in self.runs)
        read = {*self.context.inherited, *(view for run in self.runs for view in run.output.views)}
        explained = {value for view in read for value in self.context.shown.get(view, [])}
        quoted = {
            view
            for view, values in self.context.shown.items()
            for value in set(values) - explained
            if _quotes(arguments, value) or (_quotes(written, value) and not _quotes(rows, value))
        }
        return sorted(read | quoted)

    def _check_access(self, runs: Sequence[ToolRun]) -> None:
        named = [view for run in runs for view in (*run.output.views, *run.output.listed)]
        in_messages = [*self.context.inherited, *self.context.shown, *named]
        self.means.gate.open(self.question, self.context.source, in_messages)

    def _ask(self, messages: Sequence[Message], choice: ToolChoice, seconds: float) -> Completion:
        self._check_access(self.runs)
        started = time.monotonic()

        def ask(messages: Sequence[Message]) -> Reply:
            left = seconds - (time.monotonic() - started)
            tools, check_stop = self.means.declarations, self.caller.halt_if_stopped
            return self.means.model.complete(messages, tools, choice, left, check_stop)

        try:
            try:
                reply = ask(messages)
            except ModelError as error:
                history_end = len(self.context.prompt) - 1
                if not error.overflow or history_end == 1:
                    raise
                reply = ask([messages[0], *messages[history_end:]])
        except ModelError as error:
            detail = error.detail or str(error)
            log.warning("model failed", extra={"reference": self.question.id, "detail": detail})
            if (spent := time.monotonic() - started) < seconds:
                raise
            return Completion(reply=None, usage=Usage(model_calls=1, seconds=spent))
        return Completion(reply=reply, usage=reply.usage)

    def _run_round(self, calls: Sequence[Call], seconds: float) -> Round:
        started = time.monotonic()
        most = self.means.limits.calls_per_round
        limits = replace(
            self.means.query_limits,
            seconds=max(0.1, min(seconds, self.means.query_limits.seconds)),
            cancelled=self.caller.stopped,
        )
        known = {_identity(run.call): run.output for run in self.runs if run.output != _TOO_MANY}
        new: dict[str, int] = {}
        for position, call in enumerate(calls[:most]):
            if _identity(call) not in known:
                new.setdefault(_identity(call), position)

        def run(position: int) -> ToolOutput:
            return self._run_call(calls[position], position, limits)

        with futures.ThreadPoolExecutor(most) as pool:
            outputs = (pool.map if len(new) > 1 else map)(run, new.values())
            known |= dict(zip(new, outputs, strict=True))
        runs = [
            ToolRun(
                call=call,
                output=known[_identity(call)] if position < most else _TOO_MANY,
                round=self.rounds,
                repeated=position < most and position not in new.values(),
            )
            for position, call in enumerate(calls)
        ]
        return Round(runs=runs, usage=Usage(seconds=time.monotonic() - started))

    def _run_call(self, call: Call, position: int, limits: QueryLimits) -> ToolOutput:
        started = time.monotonic()
        state = self.means.state
        scope = self.means.gate.open(self.question, self.context.source).scope
        catalog = self.means.context.catalog(scope)
        output = run_tool(call.name, call.arguments, catalog, limits, ALL_TOOLS)
        if call.name == ProposeSchedule.name:
            output = vet_proposal(output, self.context.wording, self.context.timezone, state.now())
        entry = tool_entry(self.question, state.now(), scope.source.name, call.name, output)
        entry.seconds = round(time.monotonic() - started, 3)
        with state.connection("write") as connection:
            audit.record(connection, entry, key=f"{self.question.id}:{self.rounds}:{position}")
        return output


def tool_entry(
    question: Question, at: float, source: str, tool: str, output: ToolOutput
) -> audit.Entry:
    return audit.about(
        question,
        at,
        kind="tool",
        outcome=output.failure or "ok",
        source=source,
        views=output.views,
        rows=len(output.result.rows) if output.result else None,
        seconds=output.result.seconds if output.result else None,
        sql=output.sql,
        detail=tool[:60],
    )


def _result_message(run: ToolRun) -> Message:
    content = json.dumps(run.output.content, ensure_ascii=False, allow_nan=False)
    return {"role": "tool", "tool_call_id": run.call.id, "content": content}


def _identity(call: Call) -> str:
    try:
        return call.name + json.dumps(json.loads(call.arguments or "{}"), sort_keys=True)
    except (ValueError, RecursionError):
        return call.name + call.arguments


def _quotes(text: str, value: str) -> bool:
    if len(value) > 3:
        return value.casefold() in text.casefold()
    return bool(value) and value in text and bool(re.search(rf"\b{re.escape(value)}\b", text))


_TOO_MANY = ToolOutput(
    content={"error": "Too many calls in one round, so this one was not run. Ask for it again."},
    summary="Skipped a call: too many in one round",
    failure="refused",
)
