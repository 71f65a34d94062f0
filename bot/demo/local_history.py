"""Take from the loop's messages the little that a very small model can use."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.model.messages import Message
from tools.results import Json

QUESTION = re.compile(r"(?:\A|\n\n)Question: ")
TABLE = re.compile(r"^CREATE TABLE .*?^\);", re.DOTALL | re.MULTILINE)


class Run(NamedTuple):
    """A tool call."""

    arguments: Json
    result: Json


@dataclass
class Exchange:
    question: str
    tables: list[str]  # The CREATE TABLE statements that came with it or before it.
    runs: list[Run] = field(default_factory=list)
    corrected: bool = False  # The figure check, the only other writer of user messages, objected.

    def queries(self) -> list[tuple[str, Json]]:
        return [(run.arguments["sql"], run.result) for run in self.runs if "sql" in run.arguments]

    def schema(self) -> str:
        described = [_create_table(run.result) for run in self.runs if "table" in run.result]
        return "\n".join(self.tables or described)


def read_exchanges(messages: Sequence[Message]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    catalog: list[str] = []
    called: dict[str, str] = {}
    for message in messages:
        role, content = message.role, message.text
        if role == "system":
            catalog += TABLE.findall(content)
        elif role == "user" and exchanges and not QUESTION.search(content):
            exchanges[-1].corrected = True
        elif role == "user":
            *aids, question = QUESTION.split(content, maxsplit=1)
            exchanges.append(Exchange(question, catalog + TABLE.findall("".join(aids))))
        elif role == "tool":
            arguments = called[message.call_id]
            exchanges[-1].runs.append(Run(json.loads(arguments), json.loads(content)))
        called |= {call.id: call.arguments for call in message.calls}
    return exchanges


def _create_table(described: Json) -> str:
    keys = {
        own: f" REFERENCES {key['table']}({theirs})"
        for key in described.get("foreign_keys", ())
        for own, theirs in zip(key["columns"], key["references"], strict=False)
    }
    lines = [f"CREATE TABLE {described['table']} ("]
    for column in described.get("columns", ()):
        name, values = column["name"], column.get("values") or column.get("values_in_a_sample")
        comment = f" -- values: {', '.join(map(repr, values))}" if values else ""
        lines.append(f"  {name} {column['type']}{keys.get(name, '')},{comment}")
    return "\n".join([*lines, ");"])
