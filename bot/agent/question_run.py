"""One question's model calls and tool calls: what the loop is handed, each behind the gate."""

import json
import logging
import re
import time
from collections.abc import Sequence
from concurrent import futures
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from bot.agent.loop import Limits
from bot.agent.outcome import ToolRun
from bot.agent.prompt_context import PromptContext
from bot.agent.steps import Caller, Watcher
from bot.agent.tool_runner import ToolRunner
from bot.model.messages import Call, Message, Model, ModelError, Reply, ToolChoice, Usage
from bot.state.questions import Question
from tools.calls.declaration import Declaration
from tools.calls.dispatch import ToolOutput
from tools.calls.propose_schedule import vet_proposal
from tools.results import QueryLimits

log = logging.getLogger(__name__)


class Completion(BaseModel):
    reply: Reply | None
    usage: Usage


class Round(BaseModel):
    runs: list[ToolRun]
    usage: Usage


@dataclass
class QuestionRun:
    model: Model
    declarations: Sequence[Declaration]
    tools: ToolRunner
    limits: Limits
    question: Question
    context: PromptContext
    caller: Caller
    watcher: Watcher
    runs: list[ToolRun] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    rounds: int = 0

    def complete(
        self, messages: Sequence[Message], choice: ToolChoice, seconds: float
    ) -> tuple[Reply | None, Usage]:
        self.watcher.start()
        done = self.caller.step("model", Completion, lambda: self._ask(messages, choice, seconds))
        self.usage += done.usage
        return done.reply, done.usage

    def run_tools(self, calls: Sequence[Call], seconds: float) -> tuple[list[Message], Usage]:
        self.rounds += 1
        done = self.caller.step("tools", Round, lambda: self._run_round(calls, seconds))
        self.usage += done.usage
        self.runs += done.runs
        self.watcher.show(done.runs, self.context.source, self._in_messages())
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

    def _in_messages(self) -> list[str]:
        named = [view for run in self.runs for view in (*run.output.views, *run.output.listed)]
        return [*self.context.inherited, *self.context.shown, *named]

    def _ask(self, messages: Sequence[Message], choice: ToolChoice, seconds: float) -> Completion:
        self.tools.gate.open(self.question, self.context.source, self._in_messages())
        started = time.monotonic()

        def ask(messages: Sequence[Message]) -> Reply:
            left = seconds - (time.monotonic() - started)
            tools, check_stop = self.declarations, self.caller.halt_if_stopped
            return self.model.complete(messages, tools, choice, left, check_stop)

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
        most = self.limits.calls_per_round
        limits = replace(
            self.tools.limits,
            seconds=max(0.1, min(seconds, self.tools.limits.seconds)),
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
        key, context = f"{self.question.id}:{self.rounds}:{position}", self.context
        output = self.tools.run(self.question, call, context.source, limits, key=key)
        return vet_proposal(output, context.wording, context.timezone, self.tools.state.now())


def _result_message(run: ToolRun) -> Message:
    content = json.dumps(run.output.content, ensure_ascii=False, allow_nan=False)
    return Message(role="tool", call_id=run.call.id, text=content)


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
