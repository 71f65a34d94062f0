"""Taking back or correcting what was said: by an admin's word, or by checking answers again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bot.access import audit
from bot.access.gate import AccessDenied
from bot.agent.outcome import Correction, Outcome
from bot.agent.stored_answers import StoredAnswers
from bot.agent.tool_runner import ToolRunner
from bot.reports.reruns import Rerun, used_by, what_moved
from bot.state.questions import TERMINAL, Question, answered_since, reference, replace_outcome
from bot.state.work import add_work
from tools.errors import SetupError, ToolError
from tools.wording import count

Corrected = tuple[Question, Correction]


@dataclass
class Recheck:
    checked: int = 0
    changed: list[Corrected] = field(default_factory=list)
    skipped: list[tuple[Question, str]] = field(default_factory=list)  # Each with the reason.

    def listed(self) -> list[tuple[Question, str]]:
        """Each changed answer with what moved, and then each skipped one with the reason."""
        moved = [(one, correction.text.partition("\n")[2]) for one, correction in self.changed]
        return moved + self.skipped

    def __str__(self) -> str:
        skipped = f" {len(self.skipped):,} could not be checked." if self.skipped else ""
        checked = count(self.checked, "answer", "answers")
        return f"Checked {checked}: {len(self.changed):,} changed.{skipped}"


@dataclass(frozen=True)
class Corrections:
    answers: StoredAnswers
    tools: ToolRunner

    def amend(self, id: str, correction: Correction) -> None:
        question, outcome = self.answers.get(id)
        if not outcome.has_answer or question.channel == TERMINAL:
            raise SetupError("That is not an answer that was posted in Slack.")
        self.apply([(question, correction)])

    def recheck(self, view: str, since: float, by: str, source: str = "") -> Recheck:
        found = Recheck()
        for question, outcome in self._resting_on(view, since, source):
            try:
                self._require_same_rules(question, outcome)
                results = Rerun(self.tools, question, outcome, by).as_then()
            except (AccessDenied, ToolError) as error:
                found.skipped.append((question, str(error)))
                continue
            found.checked += 1
            if lines := what_moved(question, outcome, results):
                text = "\n".join([f"The data in {view} has changed since.", *lines])
                correction = Correction(kind="corrected", by=by, text=text, results=results)
                found.changed.append((question, correction))
        return found

    def apply(self, corrected: Sequence[Corrected]) -> None:
        """Stores each, and owes one message to each thread. Done twice, it posts once."""
        state, threads = self.answers.state, defaultdict[tuple[str, str], list[Corrected]](list)
        for question, correction in corrected:
            threads[question.channel, question.thread_ts].append((question, correction))
        for thread, answers in threads.items():
            key = reference(*(f"{question.id} {one.kind} {one.text}" for question, one in answers))
            outcomes = [self.answers.get(question.id)[1] for question, _ in answers]
            with state.begin() as connection:
                for (question, correction), outcome in zip(answers, outcomes, strict=True):
                    outcome.correction = correction
                    replace_outcome(connection, question, outcome.model_dump(mode="json"))
                    what = {"kind": "admin", "user": correction.by, "outcome": correction.kind}
                    entry = audit.about(question, state.now(), **what)
                    audit.record(connection, entry, f"correction:{key}:{question.id}")
                ids = [question.id for question, _ in answers]
                lane = f"correction:{':'.join(thread)}"
                add_work(
                    connection, "post_correction", id=f"correction:{key}", lane=lane, questions=ids
                )

    def _resting_on(
        self, view: str, since: float, source: str
    ) -> Iterator[tuple[Question, Outcome]]:
        for question, stored in answered_since(self.answers.state, since):
            outcome = Outcome(**stored)
            results = [one for one in used_by(outcome) if source in ("", one.source)]
            read = (f".{name}".lower() for result in results for name in result.views)
            if outcome.has_answer and any(name.endswith(f".{view}".lower()) for name in read):
                yield question, outcome

    def _require_same_rules(self, question: Question, outcome: Outcome) -> None:
        """Under a wider rule the figures differ, and were not wrong."""
        permit = self.answers.check(question, outcome)
        for old in outcome.readings:
            scope = permit.scopes.get(old.source)
            now = scope.grants.get(old.view) if scope else None
            if now and now.rule.where != old.rule.where:
                raise ToolError("invalid", f"The rule on {old.view} has changed since.")
