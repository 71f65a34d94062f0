"""The final reply: the answer, its table, the receipt and the buttons."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from bot.agent import figures
from bot.agent.outcome import Outcome
from bot.agent.receipt import receipt, warnings
from bot.slack.format import blocks
from bot.slack.format.markdown import as_plain, rich_text
from bot.slack.format.text import clip, escape, fallback
from bot.slack.outbound.poster import Draft
from bot.state.questions import Question
from tools.plans import Plan
from tools.results import Json, Result
from tools.wording import spelt_out

# Slack has been seen to refuse a message of 11,341 characters.
MESSAGE_CHARACTERS = 10_000
ANSWER_CHARACTERS = 6_000
SHORT_BYTES = 2_700  # With the receipt, under the length at which Slack splits plain text.
TABLE_ROWS, TABLE_COLUMNS, CELL_CHARACTERS = 20, 12, 100
IN_A_FIGURE = "0123456789.,' \u00a0\u202f"
SHORTENED = "This is shortened. The whole answer is attached to the thread as a file."


def answer_text(outcome: Outcome) -> str:
    return figures.mark(outcome.text, outcome.unverified) if outcome.unverified else outcome.text


def final_reply(question: Question, outcome: Outcome, verifier: str = "") -> Draft:
    body, text, shortened = _body(outcome)
    notes = [f"⚠ {warning}" for warning in warnings(outcome)]
    if verifier:
        notes.append(f"✓ This query was verified by {verifier}, and ran afresh with no model.")
    notes.append(" · ".join(filter(None, [receipt(outcome), f"Reference {question.id}"])))
    footer = "\n".join(notes)
    if shortened:
        notes.insert(0, SHORTENED)

    parts = [body]
    room = MESSAGE_CHARACTERS - len(text) - len(footer)
    if outcome.proposal:
        parts += _proposal(question, outcome.proposal, room)
    elif outcome.results and outcome.has_answer:
        parts += _table(outcome.results[-1], room)
    parts += map(blocks.note, notes)
    if buttons := _buttons(question, outcome):
        parts.append(blocks.actions(*buttons))

    short = fallback(text, SHORT_BYTES)
    short += f"\n{SHORTENED}" if shortened or short != escape(text) else ""
    whole = fallback("\n".join([text, "", *notes]), 39_000)
    return Draft(whole, parts, f"{short}\n\n{fallback(footer, 1_000)}")


def was_shortened(outcome: Outcome) -> bool:
    _, text, shortened = _body(outcome)
    return shortened or (outcome.layout == "text" and fallback(text, SHORT_BYTES) != escape(text))


def plan_in_words(plan: Plan, now: float) -> str:
    runs = "; ".join(f"{run:%a %d %b %Y, %H:%M}" for run in islice(plan.runs_after(now), 3))
    lines = [f"When: {plan.timing()}", f"Next: {runs}"]
    if plan.condition:
        lines.append(f"Posts when {plan.condition}, and once more when that clears.")
    return "\n".join(lines)


def _body(outcome: Outcome) -> tuple[Json, str, bool]:
    """The answer's block, its plain text, and whether it had to be shortened."""
    if not outcome.by_model:
        return blocks.section(outcome.text), clip(outcome.text, 3_000), len(outcome.text) > 3_000
    whole, most = answer_text(outcome), ANSWER_CHARACTERS
    while True:  # Aligning a table makes it longer.
        # Half a figure is a wrong figure.
        part = whole if len(whole) <= most else whole[:most].rstrip(IN_A_FIGURE) + " …"
        block = rich_text(part)
        if len(text := as_plain(block)) <= ANSWER_CHARACTERS + 2:
            return block, text, part != whole
        most //= 2


def _table(result: Result, room: int) -> list[Json]:
    if not result.rows or len(result.rows) == len(result.columns) == 1:
        return []
    rows: list[list[str]] = []
    for row in [result.columns, *result.rows[:TABLE_ROWS]]:
        cells = [_cell(value) for value in row[:TABLE_COLUMNS]]
        if (room := room - sum(map(len, cells))) < 0:
            break
        rows.append(cells)
    table = {
        "type": "table",
        "column_settings": [
            {"align": "right" if kind == "number" else "left"}
            for kind in result.kinds[:TABLE_COLUMNS]
        ],
        "rows": [[{"type": "raw_text", "text": cell} for cell in row] for row in rows],
    }
    if len(rows) > len(result.rows) and len(result.columns) <= TABLE_COLUMNS:
        return [table]
    if len(rows) < 2:
        return [blocks.note("The rows do not fit here. Download CSV has them.")]
    shown = f"The first {len(rows) - 1} rows and {len(rows[0])} columns. Download CSV has the rest."
    return [table, blocks.note(shown)]


def _cell(value: Any) -> str:
    return clip(spelt_out(value, "NULL").strip(), CELL_CHARACTERS) or "(empty)"


def _proposal(question: Question, plan: Plan, room: int) -> list[Json]:
    return [
        blocks.section(f"Proposed: {plan.title}\n{plan_in_words(plan, question.asked_at)}"),
        blocks.code(plan.sql, max(500, room - 1_000)),
        blocks.actions(blocks.button("Confirm", "confirm_schedule", question.id, "primary")),
    ]


def _buttons(question: Question, outcome: Outcome) -> Sequence[Json]:
    has_rows = outcome.has_answer and bool(outcome.results)
    asked = question.ts != question.id  # Not a scheduled report.
    possible = [
        (any(output.sql for output in outcome.outputs), "Show SQL", "show_sql"),
        (has_rows, "Download CSV", "download_csv"),
        (has_rows and asked and not outcome.proposal, "Schedule", "open_schedule"),
        (outcome.lacks_data, "Request access", "open_request"),
        (outcome.by_model or has_rows, "👍", "rate_good"),
        (outcome.by_model or has_rows, "👎", "rate_bad"),
    ]
    return [blocks.button(label, action, question.id) for shown, label, action in possible if shown]
