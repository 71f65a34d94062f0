import pytest

from bot.evals.compare import same_rows
from tests.results import result

ROWS = [("a", 3), ("b", 2), ("c", 2)]


def rows(values, sql="SELECT name, n FROM t", **flags):
    names = ["name", "n", "x", "y"][: len(values[0]) if values else 2]
    return result(sql, " ".join(names), *values, **flags)


@pytest.mark.parametrize(
    ("got", "same"),
    [
        (ROWS[::-1], True),
        ([(n, "extra", name) for name, n in ROWS], True),
        ([("a", 2), ("b", 3), ("c", 2)], False),  # The right values, in the wrong rows.
        ([(name,) for name, _ in ROWS], False),
        ([*ROWS, ROWS[0]], False),
        ([ROWS[0], ROWS[1], ROWS[1]], False),
        ([], False),
    ],
)
def test_columns_and_rows_may_come_in_any_order(got, same):
    assert same_rows(rows(ROWS), rows(got)) is same


@pytest.mark.parametrize(
    ("gold", "got", "same"),
    [
        (3, "3.00", True),
        (0.1 + 0.2, "0.3", True),
        (10 / 3, 3.33, True),
        (2.675, 2.68, True),
        (4180.4, 4180, True),
        (True, 1, True),
        (None, None, True),
        ("2024-03-01", "2024-03-01T00:00:00+00:00", True),
        ("2024-03-01", "2024-03-01T09:00:00", False),
        (10 / 3, 3, False),
        (3.33, 3.34, False),
        (10**12, 10**12 + 1, False),
        (None, 0, False),
        ("007", 7, False),
        ("Spain", "spain", False),
    ],
)
def test_types_and_rounding_do_not_matter(gold, got, same):
    assert same_rows(rows([(gold,)]), rows([(got,)])) is same
    assert same_rows(rows([(got,)]), rows([(gold,)])) is same


@pytest.mark.parametrize(
    ("sql", "tie_swapped", "reversed_"),
    [
        ("SELECT name, n FROM t ORDER BY n DESC", True, False),
        ("SELECT name, n FROM t ORDER BY 2 DESC", True, False),
        ("SELECT name, count(*) AS n FROM t GROUP BY 1 ORDER BY COUNT(*) DESC", True, False),
        ("SELECT * FROM t ORDER BY t.n DESC", True, False),
        ("SELECT name, n FROM t UNION SELECT name, n FROM u ORDER BY n DESC", True, False),
        ("SELECT name, n FROM t ORDER BY n IS NULL, n DESC", True, False),
        ("SELECT name, n FROM t ORDER BY n DESC, name", False, False),
        ("SELECT name, n FROM t ORDER BY unseen", False, False),
        ("SELECT * FROM (SELECT name, n FROM t ORDER BY n DESC) AS s", True, True),
        ("SELECT name, rank() OVER (ORDER BY x) AS n FROM t", True, True),
    ],
)
def test_order_matters_only_as_far_as_the_gold_query_fixes_it(sql, tie_swapped, reversed_):
    gold = rows(ROWS, sql)
    assert same_rows(gold, rows(ROWS))
    assert same_rows(gold, rows([ROWS[0], ROWS[2], ROWS[1]])) is tie_swapped
    assert same_rows(gold, rows(ROWS[::-1])) is reversed_


def test_lookalike_columns_are_paired_by_their_rows():
    gold = rows([(1, 2, "a"), (2, 1, "b")])
    assert same_rows(gold, rows([(2, 1, "a"), (1, 2, "b")]))
    assert not same_rows(gold, rows([(1, 1, "a"), (2, 2, "b")]))


def test_two_empty_results_agree_but_a_cut_one_is_not_a_whole_one():
    assert same_rows(rows([]), rows([]))
    assert not same_rows(rows(ROWS), rows(ROWS, truncated=True))
