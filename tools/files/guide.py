"""Reads a team's Markdown guide as passages, each short enough to go into a prompt by itself."""

import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from tools.context.descriptions import DEFINITION_CHARACTERS
from tools.errors import SetupError
from tools.files.user_files import read_bytes

SUFFIXES = (".md", ".markdown")
TITLE_CHARACTERS = 150
_NOT_SHOWN = re.compile(r"\A---\n\w+:.*?\n---\n|<!--.*?-->", re.DOTALL)  # Front matter, comments.


def read_sections(path: Path) -> dict[str, str]:
    """Each section's text, by its headings, such as "Revenue > Refunds"."""
    try:
        lines = read_bytes(path).decode("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    text = _NOT_SHOWN.sub("", "\n".join(lines))
    lines, tokens = text.split("\n"), MarkdownIt().parse(text)
    sections: dict[str, list[str]] = {}
    headings, start = {0: path.stem}, 0
    for opening, title in pairwise(tokens):
        if opening.type == "heading_open" and opening.map:
            sections.setdefault(_title(headings), []).extend(lines[start : opening.map[0]])
            level, start = int(opening.tag[1]), opening.map[1]
            headings = {n: one for n, one in headings.items() if n < level} | {level: title.content}
    sections.setdefault(_title(headings), []).extend(lines[start:])
    return {title: body for title, own in sections.items() if (body := "\n".join(own).strip())}


def passages(title: str, body: str) -> Iterator[tuple[str, str]]:
    """With their titles. A paragraph is split only if it is too long by itself."""
    room, packed = DEFINITION_CHARACTERS - TITLE_CHARACTERS - 10, [""]
    for paragraph in re.split(r"\n\s*\n", body):
        for piece in textwrap.wrap(" ".join(paragraph.split()), room):
            if len(packed[-1]) + len(piece) > room:
                packed.append("")
            packed[-1] += f"{piece} "
    for number, text in enumerate(packed, 1):
        yield title[-TITLE_CHARACTERS:] + (f" ({number})" if packed[1:] else ""), text.strip()


def _title(headings: dict[int, str]) -> str:
    return " > ".join(headings.values())
