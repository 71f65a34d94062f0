"""Everything that is gathered before the model is first asked."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from bot.access.gate import Permit
from bot.agent import history, prompt
from bot.agent.context_store import ContextStore
from bot.agent.outcome import Outcome
from bot.agent.verified import Verified, VerifiedQueries
from bot.model.messages import Message
from bot.state.database import State
from bot.state.questions import Question, earlier_in_thread
from tools.results import Result


class PromptContext(BaseModel):
    source: str
    prompt: list[Message]  # The system message, the history, and the question with its aids.
    asked: Message  # The question without its aids, as the history will keep it.
    wording: str  # The thread's questions, this one last.
    timezone: str
    quoted: list[str]
    inherited: list[str]  # The views behind the history.
    shown: dict[str, list[str]]  # The views that the prompt describes, with the values it gives.
    results: list[Result]  # The history's, for the figure check.
    given: list[str]  # Texts whose figures need no query.
    verified: Verified | None  # The same question, to be run with no model.


@dataclass(frozen=True)
class PromptBuilder:
    state: State
    context: ContextStore
    verified: VerifiedQueries | None  # None while those queries are the test.
    history_tokens: int

    def build(
        self, question: Question, permit: Permit, background: prompt.Background
    ) -> PromptContext:
        first = question.ts == question.thread_ts
        stored = [] if first else earlier_in_thread(self.state, question)
        turns = history.permitted(
            [history.Turn(earlier.text, Outcome(**outcome)) for earlier, outcome in stored], permit
        )
        texts = [*(turn.question for turn in turns), question.text]
        catalog = self.context.catalog(permit.scope)
        overview = catalog.overview(" ".join(texts[-3:]))  # "And in March?" names no table.
        similar = self.verified.similar(question.text, permit) if self.verified else []
        same = [one for one in similar if one.answers(question.text)]
        examples = "\n\n".join(one.as_example() for one in similar)

        now = datetime.fromtimestamp(question.asked_at, ZoneInfo(background.timezone))
        today, remarks = prompt.today_line(now), background.remarks
        source = permit.scope.source
        definitions = [one.meaning for one in catalog.definitions]
        return PromptContext(
            source=source.name,
            prompt=[
                prompt.system_message(source.label, overview.stable, permit.notes),
                *history.recall(turns, permit, self.history_tokens),
                prompt.question_message(question.text, today, remarks, overview.matches, examples),
            ],
            asked=prompt.question_message(question.text, today, remarks),
            wording="\n".join(texts),
            timezone=background.timezone,
            quoted=sorted({remark.user for remark in remarks}),
            inherited=sorted({view for turn in turns for view in turn.outcome.views}),
            shown={view: [] for one in similar for view in one.views} | overview.shown,
            results=[result for turn in turns for result in turn.outcome.results],
            given=[*texts, today, permit.notes, *definitions, *(one.text for one in remarks)],
            verified=same[0] if same and not stored and not remarks else None,
        )
