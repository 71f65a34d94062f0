"""From a question to its checked answer. The job, `ask` and `eval` all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.access.intake import Intake
from bot.agent import figures, history, prompt
from bot.agent.loop import Answer, Limits, converse
from bot.agent.outcome import Outcome
from bot.agent.prompt import Background
from bot.agent.prompt_context import PromptBuilder, PromptContext
from bot.agent.question_run import QuestionRun
from bot.agent.steps import Caller, QuestionEnded, Watcher
from bot.agent.tool_runner import ToolRunner, query_call
from bot.agent.verified import Verified
from bot.model.messages import Message, Model
from bot.model.replies import NO_TEXT
from bot.state.questions import Question
from tools.calls.declaration import Declaration
from tools.calls.propose_schedule import proposed_plan
from tools.results import Result
from tools.wording import listing, spelt_out

NO_ANSWER = "The model gave no answer. Please ask again, perhaps in other words."
OUT_OF_LIMITS = "I could not finish within my limits. Try a narrower question."


@dataclass(frozen=True)
class Answerer:
    model: Model
    declarations: Sequence[Declaration]
    tools: ToolRunner
    prompts: PromptBuilder
    intake: Intake
    limits: Limits

    def answer(
        self, question: Question, background: Background, caller: Caller, watcher: Watcher
    ) -> Outcome:
        """Work out the answer. `StoredAnswers.release` says whether it may still be shown."""
        try:
            context = caller.step(
                "prompt", PromptContext, lambda: self._prepare(question, background, watcher)
            )
        except QuestionEnded as ended:
            return ended.outcome
        run = QuestionRun(
            self.model,
            self.declarations,
            self.tools,
            self.limits,
            question,
            context,
            caller,
            watcher,
        )
        try:
            if context.verified and (outcome := self._replay(run, context.verified)):
                return outcome
            return self._consult(run)
        except QuestionEnded as ended:
            update: dict[str, object] = {"usage": run.usage}
            if ended.outcome.status != "refused":  # So that "try again" has something to refer to.
                messages = [context.asked, _assistant(ended.outcome.text)]
                update |= {"messages": messages, "quoted": context.quoted, "runs": run.runs}
                update |= {"source": context.source, "views": run.views_behind("")}
            return ended.outcome.model_copy(update=update)

    def _prepare(
        self, question: Question, background: Background, watcher: Watcher
    ) -> PromptContext:
        self.intake.check(question)
        gate = self.tools.gate
        if gate.grants.current(question.holder).by_source and not question.is_bare:
            watcher.start()  # Before the audience is checked, which can mean waiting for Slack.
        permit = gate.open(question)
        if question.is_bare:
            text = (
                'Ask me a question about your data, such as "how did last month compare with the '
                'one before?", and follow up in the thread.\n'
                f"Here I can read: {listing(permit.scope.relations)}."
            )
            raise QuestionEnded(
                Outcome(status="answered", text=text, source=permit.scope.source.name)
            )
        return self.prompts.build(question, permit, background)

    def _consult(self, run: QuestionRun) -> Outcome:
        context, limits = run.context, self.limits
        answer = converse(context.prompt, run.complete, run.run_tools, limits)
        unverified = _unverified(run, answer)
        if unverified and answer.complete and not limits.reached(run.usage):
            answer = self._correct(run, answer, unverified)
            unverified = _unverified(run, answer)

        text = _text(answer)
        outputs = [run.output for run in run.runs]
        down = any(o.failure == "down" for o in outputs) and not any(o.result for o in outputs)
        failed = down or (answer.complete and not text)
        exchange = [*answer.messages[len(context.prompt) :], _closing(answer)]
        written = " ".join(m.text for m in exchange if m.role == "assistant")
        return Outcome(
            status="failed" if failed else "answered" if answer.complete else "incomplete",
            text=text or (NO_ANSWER if answer.complete else OUT_OF_LIMITS),
            by_model=bool(text),
            source=context.source,
            views=run.views_behind(written),
            runs=run.runs,
            messages=[context.asked, *exchange],
            quoted=context.quoted,
            unverified=unverified,
            proposal=next(filter(None, map(proposed_plan, reversed(outputs))), None),
            usage=run.usage,
        )

    def _correct(self, run: QuestionRun, draft: Answer, unverified: list[str]) -> Answer:
        """The model's one chance. If it fails to answer, the draft stands, with its marks."""
        limits = self.limits
        left = replace(
            limits,
            rounds=max(1, limits.rounds - run.rounds - 1),
            tokens=limits.tokens - run.usage.total_tokens,
            seconds=limits.seconds - run.usage.seconds,
        )
        messages = [*draft.messages, _closing(draft), prompt.correction_message(unverified)]
        try:
            second = converse(messages, run.complete, run.run_tools, left)
        except QuestionEnded as ended:
            if ended.outcome.reason != "model":
                raise
            return draft
        return second if _text(second) else draft

    def _replay(self, run: QuestionRun, verified: Verified) -> Outcome | None:
        """None if the query no longer runs, and then the model has a go."""
        call = query_call(verified.sql)
        run.run_tools([call], self.limits.seconds)
        if not (result := run.runs[-1].output.result):
            return None
        return Outcome(
            status="answered",
            text=in_words(result),
            source=run.context.source,
            views=result.views,
            runs=run.runs,
            messages=history.told(run.context.asked.text, result),
            verified_by=verified.by,
            usage=run.usage,
        )


def in_words(result: Result) -> str:
    """What code can say of a result with no model. Longer results are left to the table."""
    if len(result.rows) != 1:
        return "Here is the result." if result.rows else "No rows matched."
    cells = zip(result.columns[:8], result.rows[0], strict=False)
    return "\n".join(f"{name}: {spelt_out(cell, 'no value')}" for name, cell in cells)


def _text(answer: Answer) -> str:
    return answer.reply.text.strip() if answer.reply else ""


def _unverified(run: QuestionRun, answer: Answer) -> list[str]:
    outputs = [run.output for run in run.runs]
    results = [*run.context.results, *(o.result for o in outputs if o.result)]
    plans = [plan.in_words() for plan in map(proposed_plan, outputs) if plan]
    return figures.unverified(_text(answer), results, [*run.context.given, *plans])


def _closing(answer: Answer) -> Message:
    """The reply as the history keeps it. Providers refuse an empty one, or unanswered calls."""
    if answer.reply and _text(answer) and not answer.reply.calls:
        return answer.reply.message
    return _assistant(_text(answer) or NO_TEXT)


def _assistant(text: str) -> Message:
    return Message(role="assistant", text=text)
