"""Picking one of an answer's results in a form: a schedule or a verified query has one query."""

from bot.agent.outcome import Evidence, Outcome
from bot.slack.format import blocks
from tools.results import Json, Result


def evidence_choice(label: str, outcome: Outcome) -> list[Json]:
    options = [
        blocks.option(f"{result.id}: {', '.join(result.columns)}", result.id)
        for _, result in outcome.shown
    ]
    return [blocks.choice(label, "result", options)] if len(options) > 1 else []


def chosen_evidence(outcome: Outcome, inputs: Json) -> tuple[Evidence, Result]:
    return next(one for one in outcome.shown if inputs.get("result") in (None, one[0].id))
