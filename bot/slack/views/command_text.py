"""Reads what was typed after /datadesk."""

import re
from dataclasses import dataclass

from bot.access.names import holder_id, split_names
from bot.slack.format.text import as_typed
from tools.errors import SetupError
from tools.results import Json

_BARE_ID = r"(?<!\S)[CGUW]\d[A-Z0-9]{7,}(?!\S)"  # A shorter word, such as C360, is a view.
_STRING = r"'[^']*'|‘[^’]*’"  # Matched so that nothing is looked for inside one.
_PLACE = re.compile(rf"{_STRING}|(?:\b(?:in|for|to|from) +)?(<[#@][^>]+>|{_BARE_ID})")
_OPTION = re.compile(rf"{_STRING}|(?<!\S)(?:--\s*|[—–])([A-Za-z]+)=?")  # Phones make -- a dash.
_ONE_WORD = ("source", "role")  # Views can follow these.
_OPTIONS = {
    "allow": ("source", "where", "hide", "only", "role", "set"),
    "revoke": ("source", "role"),
    "recheck": ("view", "since"),
    "who": ("source",),
    "preview": ("source",),
}


@dataclass(frozen=True)
class Command:
    verb: str
    names: list[str]
    holder: str
    here: bool
    options: dict[str, list[str]]  # A value for each time that the option was given.

    def every(self, option: str) -> list[str]:
        return self.options.get(option, [])

    @property
    def source(self) -> str:
        return "".join(self.every("source"))

    @property
    def role(self) -> str:
        return "".join(self.every("role"))


def read_command(payload: Json) -> Command:
    text = payload.get("text", "")
    own = payload["user_id"] if payload["channel_id"].startswith("D") else payload["channel_id"]
    places = {holder_id(place) or own for place in _PLACE.findall(text) if place}
    if len(places) > 1:
        raise SetupError("Name one channel or person at a time.")
    words, options = _split_options(as_typed(_PLACE.sub(lambda m: " " if m[1] else m[0], text)))
    verb, *names = split_names(words) or [""]
    if unlinked := [name for name in (verb, *names) if name.startswith(("#", "@"))]:
        raise SetupError(f"Slack did not link {unlinked[0]}. Pick it from the list as you type.")
    # Left in a condition, a misspelt --hide would be a comment, and hide nothing.
    known = _OPTIONS.get(verb.lower(), ())
    if unknown := [name for name in options if name not in known]:
        takes = ", ".join(f"--{name}" for name in known) or "none"
        raise SetupError(f"There is no option --{unknown[0][:40]} here. It takes: {takes}.")
    holder = places.pop() if places else own
    return Command(verb.lower(), names, holder, holder == own, options)


def _split_options(text: str) -> tuple[str, dict[str, list[str]]]:
    """A value runs to the next option, so it needs no quotes."""
    marks = [mark for mark in _OPTION.finditer(text) if mark[1]]
    starts = [*(mark.start() for mark in marks), len(text)]
    words, options = text[: starts[0]], dict[str, list[str]]()
    for mark, end in zip(marks, starts[1:], strict=True):
        name, value = mark[1].lower(), text[mark.end() : end].strip()
        if name in _ONE_WORD:
            if not value or name in options:
                raise SetupError(f"Give --{name} once, with a name after it.")
            value, *rest = value.split(maxsplit=1)
            words += " " + "".join(rest)
        if name == "set" and "=" in value:
            key, _, given = value.partition("=")
            value = f"{key}={_unquoted(given.strip())}"
        options.setdefault(name, []).append(_unquoted(value))
    return words, options


def _unquoted(value: str) -> str:
    """Without quotes or code marks around the whole of it."""
    found = re.fullmatch(r"""'([^']*)'|"([^"]*)"|“([^”]*)”|‘([^’]*)’|`+([^`]*)`+""", value)
    return "".join(filter(None, found.groups())) if found else value
