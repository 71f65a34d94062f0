import pytest

from bot.agent.answerer import in_words
from bot.reports.changes import change
from tools.errors import ToolError
from tools.plans import Condition
from tools.results import Result


def result(rows, truncated=False):
    shape = {"columns": ["who", "n"], "kinds": ["text", "number"], "truncated": truncated}
    return Result(sql="", dialect="sqlite", views=[], rows=rows, seconds=0, **shape)


@pytest.mark.parametrize(
    ("before", "now", "words"),
    [
        ([["a", 1]], [["a", 1]], "no change."),
        ([["May", "10.50"]], [["June", "8.40"]], "n down 2.1 (-20.0%) from 10.5."),
        ([["202505", 1]], [["202506", 2]], "n up 1 (+100.0%) from 1."),
        ([["a", 0]], [["a", 5]], "n up 5 from 0."),
        ([["a", 4180.499999999996]], [["a", 4180.5]], "the figures are the same."),
        ([["a", 10**12]], [["a", 10**12 + 5]], "n up 5 (+0.0%) from 1,000,000,000,000."),
        ([["a", 5]], [["a", None]], "n has no value now."),
        (
            [["a", 1], ["b", 2]],
            [["b", 3], ["c", 1]],
            "b n up 1 (+50.0%) from 2; 1 row new; 1 row gone.",
        ),
        ([["a", 1], ["a", 2]], [["a", 1]], "the rows differ (2 then, 1 now)."),
    ],
)
def test_the_change_since_the_last_run(before, now, words):
    assert change(result(before), result(now)) == words


@pytest.mark.parametrize(
    ("cells", "holds"),
    [([], None), ([None], None), ([7, None], None), ([7, "5.00"], False), ([None, 0], True)],
)
def test_a_condition_is_unknown_without_a_value(cells, holds):
    below = Condition(column="n", test="below", value=5)
    assert below.holds(result([["a", cell] for cell in cells])) is holds


def test_rows_stay_themselves_when_a_column_of_nulls_gets_a_value():
    empty = result([["a", None], ["b", None]]).model_copy(update={"kinds": ["text", "text"]})
    assert change(empty, result([["a", 1], ["b", None]])) == "a n had no value before."


def test_a_large_threshold_is_written_in_full():
    assert str(Condition(column="n", test="above", value=2e12)) == "n is above 2,000,000,000,000"


def test_a_cut_result_does_not_pass_for_unchanged():
    cut = result([["a", 1]], truncated=True)
    assert change(cut, cut) == "no change. Only the first rows were compared."


def test_a_cut_result_cannot_clear_an_alert():
    with pytest.raises(ToolError, match="too many rows"):
        Condition(column="n", test="above", value=5).holds(result([["a", 1]], truncated=True))


def test_one_row_is_told_without_a_floats_noise():
    assert in_words(result([[None, 0.1 + 0.2]])) == "who: no value\nn: 0.3"
