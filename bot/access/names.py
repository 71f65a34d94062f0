"""Names of views, channels and people, as people type and paste them."""

import re

from bot.state.questions import TERMINAL
from tools.errors import SetupError

_STRAIGHT_QUOTES = str.maketrans("“”„«»‘’‚", '"""""\'\'\'')
_NAME = re.compile(r"""(?:"[^"]*"|`[^`]*`|'[^']*'|\[[^\]]*\]|[^\s,;])+""")
_ID = re.compile(r"[CDGUW][A-Z0-9]+")
_MENTION = re.compile(r"<[#@](\w+)(?:\|[^>]*)?>")
_LINK = re.compile(r"https://\S+/(?:archives|team|client/\w+)/(\w+)\S*")


def split_names(text: str) -> list[str]:
    """Split at commas and spaces, except inside quotes."""
    text = text.translate(_STRAIGHT_QUOTES).replace("```", " ")
    names = [name for name in _NAME.findall(text) if name not in ("•", "-")]
    # Backticks around a whole list are formatting, not quoting.
    return [part for name in names for part in _unwrap(name)]


def split_columns(text: str) -> list[str]:
    """Split at commas only, since a column's name can hold a space."""
    return [name.strip() for name in re.findall(r'(?:"[^"]*"|[^,;\n])+', text) if name.strip()]


def _unwrap(name: str) -> list[str]:
    if not re.fullmatch(r"`[^`]*`|'[^']*'", name):
        return [name]
    return [part.strip() for part in name[1:-1].split(",") if part.strip()]


def holder_id(typed: str) -> str | None:
    """The id in an id, a mention or a link. None for anything else, such as a name."""
    text = typed.strip()
    if text.lower() == TERMINAL:
        return TERMINAL
    if wrapped := _MENTION.fullmatch(text) or _LINK.fullmatch(text):
        text = wrapped[1]
    if re.fullmatch(r"[a-z]\d\w*", text, re.IGNORECASE):  # An ID in lower case.
        text = text.upper()
    if not _ID.fullmatch(text):
        return None
    if text.startswith("D"):
        raise SetupError("A direct message has its person's grants. Give their member ID (U…).")
    return text


def could_be_id_or_name(word: str) -> bool:
    """True of GENERAL, since an ID need not hold a digit, and of a short word such as g2m."""
    return bool(re.fullmatch(r"[CDGUW][A-Z]+|[cdguw]\d[a-z0-9]{0,6}", word))


def is_person(holder: str) -> bool:
    return holder.startswith(("U", "W"))
