"""What the model can ask for in its answer, besides figures: tables, charts and buttons."""

import re
from dataclasses import dataclass

INSTRUCTIONS = """\
End your answer with any of these. They are taken out of the text.
- {{table(r1)}} and {{chart(r2)}} show a result under your answer, up to four in all. Choose those \
that the answer rests on, and do not list their rows yourself. With no choice, the results that \
you referred to are shown.
- If the question has readings that would give very different answers, run nothing and ask one \
short question, with two to five options: {{option: Gross revenue}} {{option: Net of refunds}}
- If the data that was asked for is not in your tables, say so and name it in a few words: \
{{missing: ad spend}}"""

MOST_OPTIONS = 5
_SHOW = re.compile(r"\{\{\s*(table|chart)\s*[(: ]\s*(r\d{1,6})\s*\)?\s*\}\}", re.IGNORECASE)
_OPTION = re.compile(r"\{\{\s*option\s*:((?:\{\{[^{}]*\}\}|[^{}]){1,300})\}\}", re.IGNORECASE)
_MISSING = re.compile(r"\{\{\s*missing\s*(?::([^{}]{0,300}))?\}\}", re.IGNORECASE)
# A line that held only directives leaves its list marker or code marks behind.
_LEFTOVER = re.compile(r"^[ \t]*(?:[-*•]|\d\.)?[ \t`]*\0[ \t`\0]*(?:\n|\Z)|[ \t]?`\0`|\0", re.M)


@dataclass(frozen=True)
class Directives:
    text: str  # What is left of the answer.
    shown: list[tuple[str, str]]  # "table" or "chart", and a result's id.
    options: list[str]
    missing: str | None  # The data that it lacked, if it says that it did.


def read_directives(draft: str) -> Directives:
    text = draft.replace("\0", "")
    shown = [(kind.lower(), id.lower()) for kind, id in _SHOW.findall(text)]
    options = dict.fromkeys(" ".join(option.split()) for option in _OPTION.findall(text))
    missing = next((" ".join(what.split()) for what in _MISSING.findall(text)), None)
    for pattern in (_SHOW, _OPTION, _MISSING):
        text = pattern.sub("\0", text)
    text = _LEFTOVER.sub("", text).strip()
    return Directives(text, shown, list(filter(None, options))[:MOST_OPTIONS], missing)
