import json
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pytest

from tools.engines.values import Caps, collect

CAPS = Caps(rows=10, bytes=1000, cell_characters=40)


@pytest.mark.parametrize(
    ("value", "cell", "kind"),
    [
        (Decimal("1999.10"), "1999.10", "number"),
        (Decimal("1E-8"), "0.00000001", "number"),
        (float("-inf"), "-Infinity", "number"),
        (float("nan"), "NaN", "number"),
        (True, True, "text"),
        (UUID(int=1), "00000000-0000-0000-0000-000000000001", "text"),
        (b"\x00\xff", "0x00ff", "text"),
        (datetime(2025, 1, 2, 3, tzinfo=UTC), "2025-01-02 03:00:00+00:00", "time"),
        ("2025-01", "2025-01", "time"),
        ("2025-99", "2025-99", "text"),
        (time(3, 4), "03:04:00", "text"),
        (timedelta(hours=-1), "-1:00:00", "text"),
        ({1: [float("inf"), Decimal("1.0")]}, {"1": ["Infinity", "1.0"]}, "text"),
        ("a\ud800", "a?", "text"),
    ],
)
def test_value_becomes_strict_json(value, cell, kind):
    result = collect(["a"], [[value], [None]], CAPS)
    assert json.loads(json.dumps(result["rows"], allow_nan=False)) == [[cell], [None]]
    assert (result["kinds"], result["cells_cut"]) == ([kind], False)


@pytest.mark.parametrize("value", ["é" * 41, b"x" * 20, list(range(99))])
def test_long_value_is_cut_and_says_so(value):
    result = collect(["a"], [[value]], CAPS)
    assert (len(result["rows"][0][0]), result["rows"][0][0][-1]) == (40, "…")
    assert result["cells_cut"]


def test_wide_first_row_is_shortened_to_fit():
    result = collect(["a"] * 30, [["x" * 40] * 30] * 2, CAPS)
    assert (len(result["rows"]), result["cells_cut"], result["truncated"]) == (1, True, True)
    assert len(json.dumps(result["rows"], ensure_ascii=False).encode()) <= CAPS.bytes
