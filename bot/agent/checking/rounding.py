"""The values that could rightly have been written as a given figure."""

from collections.abc import Iterator

from bot.agent.checking import cues
from bot.agent.checking.numerals import Numeral, Reading


def ranges(figure: Numeral, before: str, after: str) -> Iterator[tuple[float, float]]:
    """The lowest and highest size for each way to read it, given the words on either side."""
    about = bool(cues.ABOUT.search(before))
    for reading in figure.readings:
        value, step, round_step = reading
        margin = _rounded_to(figure, reading, about) / 2
        if figure.whole is not None and not about:
            margin = min(margin, value / 8)  # Nobody reports 1.4 as "1", or 0.3 as "0".
        noise = value * 1e-13 + step * 1e-6  # Of floats.
        yield value - margin - noise, value + margin + noise
        if round_step != 1 and not figure.year:
            if cues.OVER.search(before) or after.startswith("+"):
                yield value, value + min(round_step, value / 2)
            elif cues.UNDER.search(before):
                yield value - min(round_step, value / 2), value


def _rounded_to(figure: Numeral, reading: Reading, about: bool) -> float:
    """Trailing zeros can be rounding: unannounced in "4,200", after "about" in "120" or "4,000"."""
    value, step, round_step = reading
    loose = min(round_step, value / 5)
    if loose <= step or figure.year:
        return step
    if about:
        return loose
    return round_step if 100 <= round_step <= value / 10 and not figure.scale else step
