"""Reads and writes `.env` in the working folder. No message quotes it, since it holds secrets."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dotenv import set_key
from dotenv.parser import Binding, parse_stream

from tools.errors import SetupError

ENV_FILE = Path(".env")


class Line(NamedTuple):
    number: int
    name: str
    value: str
    has_variable: bool  # A shell would expand a ${NAME} in it.

    @property
    def place(self) -> str:
        return f"{ENV_FILE}, line {self.number}"


def read_env_file(path: Path = ENV_FILE) -> list[Line]:
    try:
        text = path.read_text("utf-8-sig")
    except (FileNotFoundError, IsADirectoryError):  # Some call their virtual environment .env.
        return []
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}. Check its owner.") from None
    bindings = parse_stream(io.StringIO(text))
    return [_line(path, binding) for binding in bindings if binding.key or binding.error]


def _line(path: Path, binding: Binding) -> Line:
    written = binding.original.string.lstrip()
    blank_lines_before = binding.original.string.removesuffix(written).count("\n")
    number = binding.original.line + blank_lines_before
    name, value = (binding.key or "").upper(), binding.value
    if value is None or "\0" in value or not re.fullmatch(r"[\w.-]+", name):
        raise SetupError(f"{path}, line {number}: write NAME=value, or start the line with #.")
    after_sign = written.partition("=")[2]
    if re.match(r"\s+#", after_sign):  # "NAME= # a comment" is how people leave it empty.
        value = ""
    has_variable = "${" in value and not after_sign.lstrip().startswith("'")
    return Line(number, name, value.strip().strip("“”‘’"), has_variable)


def add_to_env_file(values: Mapping[str, str]) -> None:
    """Keeps the other lines, and leaves the file readable by its owner alone."""
    path = ENV_FILE.resolve()
    if path.is_dir():
        raise SetupError(f"{path} is a folder. Rename it, or run datadesk in another folder.")
    try:
        path.touch(0o600)
        path.chmod(0o600)
        for name, value in values.items():
            # Bare where it can be: `docker run --env-file` takes quotes for part of the value.
            bare = re.fullmatch(r"[\w@%+=:,./?&~-]+", value)
            set_key(path, name, value, "never" if bare else "always")
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}. Check its owner.") from None
