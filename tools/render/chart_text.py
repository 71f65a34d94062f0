"""The words on a chart, and its alt text."""

import math
import re
import textwrap
from datetime import datetime

from tools.render.chart_data import Points
from tools.results import Chart


def date_labels(times: list[datetime]) -> list[str]:
    """No finer than is needed: hours, days, months or years."""
    if any(time.hour or time.minute for time in times):
        return [f"{time:%H:%M}\n{time.day} {time:%b}" for time in times]
    if any(time.day > 1 for time in times):
        return [f"{time.day} {time:%b}\n{time.year}" for time in times]
    months = any(time.month > 1 for time in times)
    return [f"{time:%b}\n{time.year}" if months else str(time.year) for time in times]


def short_number(value: float, digits: int = 3) -> str:
    """Such as 12.3k. Below 10,000 there is no suffix, which leaves room for one more digit."""
    kept = digits + 1 if abs(value) < 10_000 else digits
    value = float(f"{value:.{kept}g}")
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if max(size, 10_000) <= abs(value) < 1e15:
            return f"{value / size:.{digits}g}{suffix}"
    return f"{value:z,.{digits + 2}g}"


def as_words(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


def fitted(text: str, width: int, lines: int = 1) -> str:
    """Wrapped and shortened to fit, with `$` escaped so that it is not read as mathematics."""
    if re.search("[\u2e80-\ud7ff]", text):  # These characters are twice as wide.
        width = width * 3 // 5
    wrapped = textwrap.wrap(_plain(text, width * lines), width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [_plain(" ".join(wrapped[lines - 1 :]), width)]
    return "\n".join(wrapped).replace("$", r"\$")


def alt_text(chart: Chart, points: Points, title: str) -> str:
    labels = [_plain(label, 30) for label in points.labels]
    parts = [f"{chart.kind.capitalize()} chart: {_plain(title, 120)}."]
    parts.append(f"{_plain(as_words(chart.x), 40)} from {labels[0]} to {labels[-1]}.")
    parts += [_plain(note, 80) for note in points.notes]
    for name, values in points.series:
        known = [(v, label) for v, label in zip(values, labels, strict=True) if not math.isnan(v)]
        if known:
            high, low = (f"{short_number(v, 4)} ({label})" for v, label in (max(known), min(known)))
            parts.append(f"{_plain(as_words(name), 40)}: highest {high}, lowest {low}.")
    return _plain(" ".join(parts), 990)


def _plain(text: str, most: int) -> str:
    text = " ".join("".join(c if c.isprintable() else " " for c in text[: most * 2]).split())
    return text if len(text) <= most else text[: most - 1] + "…"
