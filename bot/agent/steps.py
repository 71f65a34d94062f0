"""What answering needs from whoever called it. A job makes each step durable; `ask` does not."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import BaseModel

from bot.access.gate import Refusal
from bot.agent.messages import ModelError
from bot.agent.outcome import Outcome, ToolRun, ended
from bot.agent.prompt import Background
from tools.errors import ToolError
from tools.results import Json

Value = TypeVar("Value", bound=BaseModel)
AccessCheck = Callable[[], object]  # Raises if access has been lost.


class Halt(Exception):
    """The question ends here."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class Caller:
    def background(self) -> Background:
        return Background()

    def show(self, runs: Sequence[ToolRun], check: AccessCheck) -> None:
        """A round of tool calls has ended. Call `check` just before showing any so far: their SQL
        can quote values."""

    def stopped(self) -> bool:
        return False

    def checkpoint(self, name: str, work: Callable[[], Json]) -> Json:
        """Do the work, or return what it gave before a restart."""
        return work()

    def step(self, name: str, shape: type[Value], work: Callable[[], Value]) -> Value:
        """Clocks, grants and history are read only in here. Failures cross as values, because a
        stored exception comes back as another type."""

        def attempt() -> Json:
            try:
                self.halt_if_stopped()
                return {"value": work().model_dump(mode="json")}
            except (Halt, Refusal, ModelError, ToolError) as error:
                return {"halt": ending(error).model_dump(mode="json")}

        stored = self.checkpoint(name, attempt)
        if "halt" in stored:
            raise Halt(Outcome.model_validate(stored["halt"]))
        return shape.model_validate(stored["value"])

    def halt_if_stopped(self) -> None:
        if self.stopped():
            raise Halt(ended("stopped", "Stopped before I had an answer.", "stopped"))


def ending(error: Halt | Refusal | ModelError | ToolError) -> Outcome:
    match error:
        case Halt():
            return error.outcome
        case Refusal():
            return ended("refused", str(error), error.reason)
        case ModelError():
            return ended("failed", str(error), "model")
        case ToolError():
            return ended("failed", str(error), error.kind)
