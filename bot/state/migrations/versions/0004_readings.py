"""Stored answers, schedules and verified queries name grants, where they named a source's views.
Answers also get our own message type, ids for their results, and their marks written in."""

import json
import re
from collections import Counter
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Json = dict[str, Any]
PAGE = 500


def upgrade() -> None:
    connection = op.get_bind()
    _upgrade_outcomes(connection)

    schedules = sa.table("datadesk_schedules", sa.column("id"), sa.column("plan", sa.JSON))
    for id, plan in connection.execute(schedules.select()).all():
        connection.execute(schedules.update().where(schedules.c.id == id).values(plan=_plan(plan)))

    with op.batch_alter_table("datadesk_verified") as table:
        table.alter_column("views", new_column_name="grants")
        table.add_column(sa.Column("chart", sa.JSON(none_as_null=True)))
    verified = sa.table(
        "datadesk_verified", sa.column("id"), sa.column("source"), sa.column("grants", sa.JSON)
    )
    for id, source, views in connection.execute(verified.select()).all():
        this = verified.update().where(verified.c.id == id)
        connection.execute(this.values(grants=_grants(source, views)))


def _upgrade_outcomes(connection: sa.Connection) -> None:
    questions = sa.table(
        "datadesk_questions",
        sa.column("seq"),
        sa.column("channel"),
        sa.column("thread_ts"),
        sa.column("outcome", sa.JSON),
    )
    page = questions.select().where(questions.c.outcome.is_not(None)).order_by(questions.c.seq)
    counts: Counter[tuple[str, str]] = Counter()  # Of each thread's results so far.
    last = 0
    while rows := connection.execute(page.where(questions.c.seq > last).limit(PAGE)).all():
        changed = []
        for seq, channel, thread, outcome in rows:
            counts[channel, thread] += _upgrade_outcome(outcome, counts[channel, thread])
            changed.append({"which": seq, "outcome": outcome})
        connection.execute(
            questions.update().where(questions.c.seq == sa.bindparam("which")), changed
        )
        last = rows[-1].seq


def _upgrade_outcome(outcome: Json, before: int) -> int:
    """Change it in place, and return how many results it has."""
    source, proposal = outcome.pop("source", ""), outcome.pop("proposal", None)
    outputs = []
    for run in outcome.get("runs", []):
        output = run["output"]
        run["read"], run["listed"] = (_grants(source, output[key]) for key in ("views", "listed"))
        if output["result"]:
            if not run["repeated"]:
                outputs.append(output)
            output["result"] |= {"id": f"r{before + len(outputs)}", "source": source}
    # The last query was the table, and the last that had a chart was drawn.
    shown = {one["result"]["id"]: {"table": True} for one in outputs[-1:]}
    for one in [one for one in outputs if one["chart"]][-1:]:
        shown.setdefault(one["result"]["id"], {"table": False})["chart"] = one["chart"]

    runs = outcome.get("runs", [])
    ids = {
        r["call"]["id"]: r["output"]["result"]["id"]
        for r in runs
        if r["output"]["result"] and not r["repeated"]
    }
    outcome |= {
        "text": _marked(outcome["text"], outcome.get("unverified", [])),
        "sources": [source] if source else [],
        "readings": _grants(source, outcome.pop("views", [])),
        "seen": [grant for run in runs for grant in run["listed"]],
        "evidence": [{"id": id} | how for id, how in shown.items()],
        "proposals": [_plan(proposal)] if proposal else [],
        "messages": [_message(message, ids) for message in outcome.get("messages", [])],
        "layout": "classic",
    }
    return len(outputs)


def _grants(source: str, views: list[str]) -> list[Json]:
    return [{"source": source, "view": view} for view in views]


def _plan(plan: Json) -> Json:
    views = plan.pop("views")
    return plan | {"grants": _grants(plan["source"], views)}


def _marked(text: str, figures: list[str]) -> str:
    if not figures:
        return text
    any_of = "|".join(map(re.escape, sorted(figures, key=len, reverse=True)))
    return re.sub(rf"(?<!\d)(?<!\d[.,])(?:{any_of})(?![.,]?\d)[A-Za-z]*", r"\g<0> ⚠️", text)


def _message(chat: Json, ids: dict[str, str]) -> Json:
    text, call_id = chat.get("content") or "", chat.get("tool_call_id", "")
    if isinstance(text, list):
        text = "".join(str(part.get("text", "")) for part in text if isinstance(part, dict))
    if call_id in ids:
        text = json.dumps({"id": ids[call_id]} | json.loads(text), ensure_ascii=False)
    calls = [{"id": call["id"]} | call["function"] for call in chat.get("tool_calls") or []]
    native = {"chat": chat} if chat["role"] == "assistant" else {}
    return {
        "role": chat["role"],
        "text": text,
        "calls": calls,
        "call_id": call_id,
        "native": native,
    }
