"""How a question ended. This is stored with the question, so fields are only ever added."""

from typing import Literal

from pydantic import BaseModel

from bot.model.messages import Call, Message, Usage
from bot.state.database import State
from bot.state.questions import Question, load_question
from tools.calls.dispatch import ToolOutput
from tools.plans import Plan
from tools.results import Result

Status = Literal["answered", "incomplete", "refused", "stopped", "failed"]
# With Slack's own tables and charts, with the blocks that every workspace takes, or with none.
Layout = Literal["native", "classic", "text"]


class ToolRun(BaseModel):
    call: Call
    output: ToolOutput
    round: int = 1
    repeated: bool = False  # The output is that of an identical call before it.


class Outcome(BaseModel):
    status: Status
    text: str  # Markdown if a model wrote it, otherwise plain.
    by_model: bool = False
    reason: str = ""  # Why it was refused or failed, in a word.
    source: str = ""
    views: list[str] = []  # Everything that the text may be built on, earlier questions included.
    runs: list[ToolRun] = []
    messages: list[Message] = []  # This exchange, as later questions send it to the model.
    quoted: list[str] = []  # The people whose words those messages quote.
    unverified: list[str] = []
    verified_by: str = ""
    proposal: Plan | None = None
    usage: Usage = Usage()
    layout: Layout = "native"  # The last that was tried, which decides the files that follow.

    @property
    def has_answer(self) -> bool:
        return self.status in ("answered", "incomplete")

    @property
    def outputs(self) -> list[ToolOutput]:
        return [run.output for run in self.runs if not run.repeated]

    @property
    def results(self) -> list[Result]:
        return [output.result for output in self.outputs if output.result]

    @property
    def charted(self) -> ToolOutput | None:
        """The last query that came with a chart."""
        return next((output for output in reversed(self.outputs) if output.chart), None)

    @property
    def lacks_data(self) -> bool:
        """Whether a grant might have helped."""
        missed = any(output.failure == "missing" for output in self.outputs)
        return self.reason == "no_grant" or missed or (self.by_model and not self.results)


def load_outcome(state: State, id: str) -> tuple[Question, Outcome] | None:
    question, stored = load_question(state, id) or (None, None)
    return (question, Outcome(**stored)) if question and stored else None


def ended(status: Status, text: str, reason: str) -> Outcome:
    """An ending that shows no data."""
    return Outcome(status=status, text=text, reason=reason)


def crashed() -> Outcome:
    text = "Something went wrong on my side, and I could not answer. Please ask again."
    return ended("failed", text, "error")
