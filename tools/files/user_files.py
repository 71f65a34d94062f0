"""Reading the files that people write, so that each mistake is named with its place."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from tools.errors import SetupError
from tools.files.yaml_file import Entries, read_yaml

MAX_BYTES = 2_000_000


def read_bytes(
    path: Path, most: int = MAX_BYTES, fix: str = "Split it into several files."
) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most + 1)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > most:
        raise SetupError(f"{path} is over {most // 1_000_000} MB. {fix}")
    return content


def load_yaml(path: Path) -> Any:
    return read_yaml(path, read_bytes(path))


def plain_key(typed: str) -> str:
    """Gives week_starts for "Week starts"."""
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def known_keys(entries: Entries, known: list[str]) -> Entries:
    """Makes each key plain, and refuses one that would be silently ignored."""
    plain = Entries(entries.path, entries.line)
    plain.lines = dict(entries.lines)
    for key, value in entries.items():
        name = plain_key(key)
        if name not in known:
            near = get_close_matches(name, known, 1)
            hint = f'Did you mean "{near[0]}"?' if near else f"Use: {', '.join(known)}."
            raise entries.error(key, f'"{key}" means nothing here. {hint}')
        if name in plain:
            raise entries.error(key, f'"{name}" is given twice. Keep one.')
        plain[name] = value
        plain.lines[name] = entries.lines.get(key, entries.line)
    return plain


@contextmanager
def blaming(entries: Entries, key: str) -> Iterator[None]:
    """Puts the file and the key's line before any error that is raised inside."""
    try:
        yield
    except SetupError as error:
        raise entries.error(key, str(error)) from None
