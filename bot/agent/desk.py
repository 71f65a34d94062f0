"""From a question to its checked answer. The job, `ask` and `eval` all come through here."""

import json
from dataclasses import dataclass, replace

import sqlalchemy as sa

from bot.access import audit
from bot.access.gate import Refusal
from bot.access.intake import Intake
from bot.access.retention import finish_forgetting
from bot.agent import figures, history, prompt
from bot.agent.briefing import Briefer, Briefing
from bot.agent.inquiry import Inquiry, Means
from bot.agent.loop import Answer, converse
from bot.agent.messages import Call, Message
from bot.agent.outcome import Outcome
from bot.agent.replies import NO_TEXT
from bot.agent.steps import Caller, Halt, ending
from bot.agent.verified import Verified
from bot.state.questions import Question, save_outcome
from tools.errors import ToolError
from tools.proposing import proposed_plan
from tools.results import Result
from tools.wording import listing, spelt_out

NO_ANSWER = "The model gave no answer. Please ask again, perhaps in other words."
OUT_OF_LIMITS = "I could not finish within my limits. Try a narrower question."


@dataclass(frozen=True)
class Desk:
    means: Means
    briefer: Briefer
    intake: Intake

    def answer(self, question: Question, caller: Caller) -> Outcome:
        """Work out the answer. Call `release` just before it is shown."""
        try:
            briefing = caller.step("brief", Briefing, lambda: self._brief(question, caller))
        except Halt as halt:
            return halt.outcome
        inquiry = Inquiry(self.means, question, briefing, caller)
        try:
            if briefing.verified and (outcome := self._replay(inquiry, briefing.verified)):
                return outcome
            return self._consult(inquiry)
        except Halt as halt:
            update: dict[str, object] = {"usage": inquiry.usage}
            if halt.outcome.status != "refused":  # So that "try again" has something to refer to.
                messages = [briefing.asked, _assistant(halt.outcome.text)]
                update |= {"messages": messages, "quoted": briefing.quoted, "runs": inquiry.runs}
                update |= {"source": briefing.source, "views": inquiry.views_behind("")}
            return halt.outcome.model_copy(update=update)

    def release(self, question: Question, outcome: Outcome) -> Outcome:
        """Store and return what may be shown now: grants can change while an answer waits."""
        if outcome.source:
            try:
                self.means.gate.open(question, outcome.source, outcome.views)
            except (Refusal, ToolError) as error:
                outcome = ending(error).model_copy(update={"usage": outcome.usage})
        save_outcome(self.means.state, question, outcome.model_dump(mode="json"))
        return outcome

    def record(self, connection: sa.Connection, question: Question, outcome: Outcome) -> None:
        now = self.means.state.now()
        entry = audit.about(
            question,
            now,
            kind="question",
            outcome=outcome.status,
            source=outcome.source,
            views=outcome.views,
            tokens=outcome.usage.total_tokens,
            seconds=round(now - question.asked_at, 3),
            detail=question.text,
        )
        audit.record(connection, entry)
        finish_forgetting(connection, question.id)
        if outcome.status == "refused":
            audit.record(
                connection, audit.about(question, now, kind="refusal", outcome=outcome.reason)
            )

    def _brief(self, question: Question, caller: Caller) -> Briefing:
        self.intake.check(question)
        background = caller.background()
        permit = self.means.gate.open(question)
        if question.is_bare:
            text = (
                'Ask me a question about your data, such as "how did last month compare with the '
                'one before?", and follow up in the thread.\n'
                f"Here I can read: {listing(permit.scope.relations)}."
            )
            raise Halt(Outcome(status="answered", text=text, source=permit.scope.source.name))
        return self.briefer.brief(question, permit, background)

    def _consult(self, inquiry: Inquiry) -> Outcome:
        briefing, limits = inquiry.briefing, self.means.limits
        answer = converse(briefing.prompt, inquiry.complete, inquiry.run_tools, limits)
        unverified = _unverified(inquiry, answer)
        if unverified and answer.complete and not limits.reached(inquiry.usage):
            answer = self._correct(inquiry, answer, unverified)
            unverified = _unverified(inquiry, answer)

        text = _text(answer)
        outputs = [run.output for run in inquiry.runs]
        down = any(o.failure == "down" for o in outputs) and not any(o.result for o in outputs)
        failed = down or (answer.complete and not text)
        exchange = [*answer.messages[len(briefing.prompt) :], _closing(answer)]
        written = " ".join(str(m.get("content")) for m in exchange if m["role"] == "assistant")
        return Outcome(
            status="failed" if failed else "answered" if answer.complete else "incomplete",
            text=text or (NO_ANSWER if answer.complete else OUT_OF_LIMITS),
            by_model=bool(text),
            source=briefing.source,
            views=inquiry.views_behind(written),
            runs=inquiry.runs,
            messages=[briefing.asked, *exchange],
            quoted=briefing.quoted,
            unverified=unverified,
            proposal=next(filter(None, map(proposed_plan, reversed(outputs))), None),
            usage=inquiry.usage,
        )

    def _correct(self, inquiry: Inquiry, draft: Answer, unverified: list[str]) -> Answer:
        """The model's one chance. If it fails to answer, the draft stands, with its marks."""
        limits = self.means.limits
        left = replace(
            limits,
            rounds=max(1, limits.rounds - inquiry.rounds - 1),
            tokens=limits.tokens - inquiry.usage.total_tokens,
            seconds=limits.seconds - inquiry.usage.seconds,
        )
        messages = [*draft.messages, _closing(draft), prompt.correction_message(unverified)]
        try:
            second = converse(messages, inquiry.complete, inquiry.run_tools, left)
        except Halt as halt:
            if halt.outcome.reason != "model":
                raise
            return draft
        return second if _text(second) else draft

    def _replay(self, inquiry: Inquiry, verified: Verified) -> Outcome | None:
        """None if the query no longer runs, and then the model has a go."""
        call = Call(id="verified", name="run_query", arguments=json.dumps({"sql": verified.sql}))
        inquiry.run_tools([call], self.means.limits.seconds)
        if not (result := inquiry.runs[-1].output.result):
            return None
        return Outcome(
            status="answered",
            text=in_words(result),
            source=inquiry.briefing.source,
            views=result.views,
            runs=inquiry.runs,
            messages=history.told(inquiry.briefing.asked["content"], result),
            verified_by=verified.by,
            usage=inquiry.usage,
        )


def in_words(result: Result) -> str:
    """What code can say of a result with no model. Longer results are left to the table."""
    if len(result.rows) != 1:
        return "Here is the result." if result.rows else "No rows matched."
    cells = zip(result.columns[:8], result.rows[0], strict=False)
    return "\n".join(f"{name}: {spelt_out(cell, 'no value')}" for name, cell in cells)


def _text(answer: Answer) -> str:
    return answer.reply.text.strip() if answer.reply else ""


def _unverified(inquiry: Inquiry, answer: Answer) -> list[str]:
    outputs = [run.output for run in inquiry.runs]
    results = [*inquiry.briefing.results, *(o.result for o in outputs if o.result)]
    plans = [plan.in_words() for plan in map(proposed_plan, outputs) if plan]
    return figures.unverified(_text(answer), results, [*inquiry.briefing.given, *plans])


def _closing(answer: Answer) -> Message:
    """The reply as the history keeps it. Providers refuse an empty one, or unanswered calls."""
    if answer.reply and _text(answer) and not answer.reply.calls:
        return answer.reply.message
    return _assistant(_text(answer) or NO_TEXT)


def _assistant(text: str) -> Message:
    return {"role": "assistant", "content": text}
