"""Slack's text format, in and out."""

import re
from collections.abc import Container, Sequence

_TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def aligned(rows: Sequence[Sequence[str]], widest: int, right: Container[int] = ()) -> list[str]:
    """A line for each row, in columns padded to at most `widest`. Those in `right` align right."""
    widths = [min(widest, max(map(len, column))) for column in zip(*rows, strict=False)]

    def padded(place: int, text: str) -> str:
        return text.rjust(widths[place]) if place in right else text.ljust(widths[place])

    return ["  ".join(map(padded, range(len(widths)), row)).rstrip() for row in rows]


def fallback(text: str, most: int = 3_000) -> str:
    """A message's `text`. Slack may count its limit in bytes, and counts it after escaping."""
    escaped = escape(text).encode(errors="replace")
    if len(escaped) <= most:
        return escaped.decode()
    return re.sub(r"&\w*$", "", escaped[: most - 3].decode(errors="ignore")) + "…"


def as_typed(text: str) -> str:
    """What the person wrote, without the markup that Slack added."""

    def plain(token: re.Match[str]) -> str:
        target, label = token.groups()
        if target.startswith(("@", "#", "!")):
            sign = "#" if target[0] == "#" else "@"
            return sign + (label or target[1:]).lstrip("@")
        typed_as_is = not label or target.partition(":")[2].lstrip("/") == label or target == label
        return (label or target) if typed_as_is else f"{label} ({target})"

    return _TOKEN.sub(plain, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def mention(id: str) -> str:
    """A channel or person, in mrkdwn."""
    if not re.fullmatch(r"[CDGUW][A-Z0-9]+", id):
        return escape(id)
    return f"<@{id}>" if id[0] in "UW" else f"<#{id}>"
