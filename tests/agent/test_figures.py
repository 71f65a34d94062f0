import random
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.agent.figures import MARK, mark, unverified
from tests.results import result

TODAY = "Today is Saturday 2026-12-26, 09:30 (Europe/Madrid)."


def table(columns, *rows, where="", **flags):
    sql = f"SELECT {', '.join(columns.split())} FROM orders {where}"
    return result(sql, columns, *rows, **flags)


def check(answer, *results, question="How are we doing?"):
    return unverified(answer, results, [question, TODAY])


COUNTRIES = table(
    "country orders revenue",
    ("Spain", 12, "4180.50"),
    ("France", 9, "3020.00"),
    ("Italy", 5, "1092.00"),
    ("Peru", 2, "707.25"),
)
MONTHS = table("month revenue", *((f"2026-{m:02}-01", 800 + m * m * 13) for m in range(1, 12)))
FIRST_25 = table("id", *((n,) for n in range(1, 26)), where="LIMIT 25", filled_limit=True)


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (4180, "4180 | 4,180 | 4.180 | 4 180 | 4\u202f180 | 4'180 | **4,180** | _4180_ | `4180`"),
        (4180, "$4,180.00 | 4.180,00 € | USD4180 | 4.2k | 4,2 mil | 4,200 | about 4,000 | ٤١٨٠"),
        (4180, "over 4,000 | under 5,000 | 4,000+ | 4.18e3 | 4180kg | 共4180个"),
        ("1092.00", "1.092,00 | 1,092.00 | 1 092,00 | €1092"),
        (1_234_567, "1.2M | $1.23m | 1,2 Mio. | 1.2 million | 1,2 millones | 12,34,567 | 123万"),
        (1_234_567, "**1.2** million | 12.3 lakh | 1,2 млн | 123万4567"),
        (2.5e9, "2.5B | 2.5bn | 2,5 Mrd. | 2,5 mil millones | 2.500 millones | 25億"),
        (0.1237, "12% | 12.4% | 12,37 % | 12.4 percent | 0.12 | .124"),
        (12.37, "12% | 12.4 | 12"),
        (2.675, "2.67 | 2.68"),
        (-5.2, "-5.2 | −5.2 | -$5.20 | down 5.2%"),
    ],
)
def test_a_figure_may_be_rounded_and_written_in_any_style(value, written):
    for text in written.split(" | "):
        assert check(f"It came to {text} then.", table("x", (value,))) == [], text
        assert check(f"It came to {text} then.", table("x", (float(value) * 1.7,))), text


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (4180, "4,181 | 4,108 | 41,800 | 418 | 4,000 | 4.1k | 4.2M | -4,180 | 4,180.5"),
        (118, "120 | 100"),
        (12.37, "12.3 | 13% | 1.2% | 12.38"),
        (-5, "+5"),
    ],
)
def test_a_near_miss_is_flagged_as_written(value, written):
    for text in written.split(" | "):
        assert check(f"It came to {text} then.", table("x", (value,))) == [text]


def test_figures_come_in_order_without_repeats():
    assert check("77 on 3 May 2019, $88 and 77.", COUNTRIES) == ["77", "3 May 2019", "88"]


@pytest.mark.parametrize(
    "answer",
    [
        "Nothing to count here.",
        "1. Spain\n2. France\n3) Italy",
        "| # | Country |\n|---|---|\n| 1 | Spain |\n| 2 | Peru |\n| 3 | Italy |",
        "In Q3 and H1 of FY27, SKU-123 and the A320 came 1st and 23rd; see sales_2019.",
        "Version 1.2.3 ran at 14:30, or 3 pm UTC+1 :100:",
        "See https://example.com/2019/03/17?id=77 or ask <@U0123>.",
        "I ran `SELECT round(x, 7) FROM t LIMIT 70`.\n```sql\nselect 88\nfrom t\n```",
        "Do you mean the last 7 days, the top 10, or 2023?",
        "As of 26 December 2026 (December 26, 2026; 26.12.2026; 12/26/26; 2026年12月26日).",
        "Stan na 26 grudnia 2026.",
    ],
)
def test_what_is_not_a_quantity_is_left_alone(answer):
    assert check(answer, COUNTRIES) == []


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("77.", "77"),
        ("77. That is all.", "77"),
        ("1. Spain: 77", "77"),
        ("It is `77`.", "77"),
        ("```\nSpain   77\n```", "77"),
        ("| Spain | 77 |", "77"),
        ("Between 12-77 orders.", "77"),
        ("We had 26 orders.", "26"),  # Today's day of the month.
        ("Did you know that Spain spent 9,999?", "9,999"),
        ("Spain led in 2019.", "2019"),
        pytest.param("9" * 500, "9" * 500, id="500 digits"),
        pytest.param("9" * 50 + "万12", "9" * 50 + "万", id="50 digits and a myriad"),
    ],
)
def test_a_figure_cannot_hide(answer, wrong):
    assert check(answer, COUNTRIES) == [wrong]


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("Spain has 12 orders, France 9 and Italy 5.", []),
        ("Spain, France and Italy have 12, 9 and 5.", []),
        ("Spain has 12 against the runner-up's 9.", []),
        ("Spain leads with 12, and the last has 2.", []),
        ("Spain is first of 4 countries, with 12 of 28 orders.", []),
        ("Spain has 9 orders.", ["9"]),
        ("Spain (12) is 3 ahead of France (-9).", ["-9"]),
        ("- Spain: 12\n- France: 5", ["5"]),
        ("Spain (9), France (12).", ["9", "12"]),
        ("Italy has 4 orders.", ["4"]),  # The number of rows.
    ],
)
def test_a_short_figure_must_come_from_the_row_it_names(answer, wrong):
    assert check(answer, COUNTRIES) == wrong


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("Revenue was {} in all.", "8,999.75", "8,999.57"),
        ("There are {} countries.", "4", "6"),
        ("Spain has 12 orders and France 9, so {} more.", "3", "7"),
        ("España tiene 12 pedidos y Francia 9: {} en total.", "21", "22"),
        ("Spain made 4,180.50 and France 3,020, a gap of {}.", "1,160.50", "1,610.50"),
        ("Spain made 4,180.50, {} more than France.", "38%", "28%"),
        ("Italy made 1,092, {} less than Spain.", "73.9%", "75.9%"),
        ("Spain has {} of revenue.", "46%", "49%"),
        ("Spain made 4,180.50 from 12 orders, or {} per order.", "348.38", "384.38"),
        ("Spain made {}x as much as Italy.", "3.8", "3.4"),
        ("The average is {} per country.", "2,249.94", "2,294.94"),
        ("The top 3 make up {} of revenue.", "92%", "95%"),
        ("- Spain: 4,180.50\n- France: 3,020\n\nThe rest made {}.", "1,799.25", "1,979.25"),
        ("| Country | Orders | Share |\n|-|-|-|\n| Italy | 5 | {} |", "18%", "32%"),
        ("Spain, France and {} more.", "2", "6"),
        ("Hiszpania 4180,50, Francja 3020, czyli różnica {}.", "1160,50", "1106,50"),
    ],
)
def test_a_derivation_passes_only_if_it_is_right(answer, right, wrong):
    assert check(answer.format(right), COUNTRIES) == []
    assert check(answer.format(wrong), COUNTRIES) == [wrong]


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("November was up {} on the month before.", "13%", "16%"),
        ("Revenue grew {} over the year.", "192%", "129%"),
        ("It rose from 813 to 852 ({}).", "+4.8%", "-48%"),
        ("It ranged over {}–2.4k.", "0.8", "0.6"),
        ("The best month began on {}.", "1 November 2026", "2 November 2026"),
        ("The best month was {}.", "2026-11", "2025-11"),
    ],
)
def test_a_trend_can_be_described(answer, right, wrong):
    assert check(answer.format(right), MONTHS) == []
    assert check(answer.format(wrong), MONTHS) == [wrong]


@pytest.mark.parametrize(
    "answer",
    [
        "Revenue rose 8.6% in November, to $261.7K from $241.0K in October (+$20.7K).",
        "Orders were up 73 (4.6%).",
        "November was up 9% on October.",
        "- October: $241,002\n- November: $261,671\n- Change: +$20,669 (+8.6%)",
        "| Month | Revenue | Change |\n|-|-|-|\n| Oct | 241,002 | |\n| Nov | 261,671 | +8.6% |",
        "The 2 months total $502,672.75, with 3,233 orders. The average order was about $155.",
        "October, up to week 44, accounts for 48% of revenue.",
        "11月の売上は26万1671円で、10月より8.6%増えました。",
    ],
)
def test_two_periods_can_be_compared_freely(answer):
    rows = ("2026-10", "241002.10", 1580), ("2026-11", "261670.65", 1653)
    assert check(answer, table("month revenue orders", *rows)) == []


def test_a_number_from_the_question_does_not_stand_in_for_a_value():
    question = "Top 3 countries with over 7 orders?"
    assert check("Of the top 3, Spain has over 7 orders.", COUNTRIES, question=question) == []
    assert check("- Spain: 3", COUNTRIES, question=question) == ["3"]


def test_a_very_long_answer_is_checked_to_its_end():
    assert check("Spain has 12. " * 1200 + "And 4,180.50, and 77.", COUNTRIES) == ["77"]


def test_fifty_rows_do_not_vouch_for_any_figure():
    rng = random.Random(1)
    rows = [(n, f"Shop{n}x", rng.randint(100, 9999), rng.randint(100, 9999)) for n in range(1, 51)]
    shops = table("id shop sales cost", *rows)
    cells = {cell for row in rows for cell in row}
    start = f"{rows[0][1]} sold {rows[0][2]} and {rows[1][1]} {rows[1][2]}"
    figures = [n for n in rng.sample(range(101, 9999), 300) if n not in cells]
    assert sum(not check(f"{start}, {n:,} more.", shops) for n in figures) <= 6
    assert sum(not check(f"{start}, up {n}%.", shops) for n in range(1, 100)) <= 5


@pytest.mark.parametrize(
    ("question", "answer", "wrong"),
    [
        ("What is 2 + 2", "4", []),
        ("What is 2 + 2", "5", ["5"]),
        ("What is 15% of 200?", "It is 30.", []),
        ("17 * 23?", "391", []),
        ("Who spent over $1.5k?", "Nobody spent over 1,500.", []),
        ("Name three shops", "Here are 3.", []),
        ("How many orders?", "There are 340.", ["340"]),
    ],
)
def test_with_no_query_only_the_question_counts(question, answer, wrong):
    assert check(answer, question=question) == wrong


@pytest.mark.parametrize(
    ("where", "answer", "wrong"),
    [
        ("total > 500", "Orders over $500.", []),
        ("total > 500", "Orders over $700.", ["700"]),
        ("items > 6", "Orders of 7 or more.", []),
        ("discount >= 0.15", "Discounts from 15%.", []),
        ("4180 = 4180", "They spent 4,180.", ["4,180"]),
        ("day >= '2024-03-01' AND day < '2024-04-01'", "1–31 March 2024, 31 days.", []),
        ("day >= '2024-03-01' AND day < '2024-04-01'", "To 17 March 2024.", ["17 March 2024"]),
        ("day > date('now', '-30 days')", "The last 30 days (Nov 26 to Dec 26, 2026).", []),
        ("day > date('now', '-30 days')", "The last 60 days.", ["60"]),
        ("city = 'Nowhere' AND year = 2024", "From 2024-07-17.", ["2024-07-17"]),
        ("day > date('now', 'start of year', '-1 year')", "Since 2025.", []),
    ],
)
def test_a_filter_can_be_restated(where, answer, wrong):
    assert check(answer, table("x", (41,), where=f"WHERE {where}")) == wrong


@pytest.mark.parametrize(
    "answer",
    [
        "There are 25.",
        "There are 25 orders.",
        "25 orders match.",
        "Total: 25",
        "Hay 25 pedidos.",
        "We have **25**.",
        "Here are all 25.",
    ],
)
@pytest.mark.parametrize("cut", ["filled_limit", "truncated"])
def test_a_limit_is_not_a_total(answer, cut):
    rows = FIRST_25.model_copy(update={"filled_limit": False, cut: True})
    assert check(answer, rows) == ["25"]
    assert check(answer, rows.model_copy(update={cut: False})) == []
    assert check(answer, rows, result("SELECT count(*) FROM orders", "n", (25,))) == []


@pytest.mark.parametrize(
    "answer",
    [
        "Here are the first 25; more may exist.",
        "The top 5 are below.",
        "The 25 most recent orders.",
        "There are at least 25.",
        "Los 25 primeros pedidos.",
        "Order 25 is the last, after 23, 24.",
    ],
)
def test_a_limit_can_be_named_as_one(answer):
    assert check(answer, FIRST_25) == []


def test_a_sum_over_a_cut_result_proves_nothing():
    cut = COUNTRIES.model_copy(update={"truncated": True})
    assert check("Revenue was 8,999.75 in total, 46% of it in Spain.", cut) == ["8,999.75", "46%"]
    assert check("The top 2 made 7,200.50 together.", cut) == []


def test_no_rows_support_nothing_but_zero():
    nothing = table("name total", where="WHERE city = 'Nowhere'")
    assert check("They spent 4,180.", nothing) == ["4,180"]
    assert check("There are 0 such customers.", nothing) == []


def run(sql):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE orders AS SELECT 1 id, 40 x UNION SELECT 2, 4140")
        cursor = db.execute(sql)
        names = [column[0] for column in cursor.description]
        rows = cursor.fetchall()
    return result(sql, "x " * len(names), *rows).model_copy(update={"columns": names})


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 4180",
        "SELECT 4180 AS total FROM orders",
        "SELECT *, 4180 FROM orders",
        "SELECT -(-4180.0) FROM orders",
        "WITH t AS (SELECT 4180 AS n) SELECT n FROM t, orders",
        "WITH t(n) AS (VALUES (4000)) SELECT n + 180 FROM t, orders",
        "WITH t AS (SELECT 4180 AS n), u AS (SELECT n AS m FROM t) SELECT * FROM u, orders",
        "SELECT * FROM (VALUES (4180)), orders",
        "SELECT column1 FROM (VALUES (1), (4180)), orders",
        "SELECT x FROM orders UNION ALL SELECT 4180",
        "SELECT x FROM orders UNION ALL SELECT * FROM (SELECT 4180 AS y)",
        "SELECT max(x) FROM (SELECT x FROM orders UNION SELECT 4000 + 180)",
        "SELECT CAST('4180' AS INTEGER) FROM orders",
        "SELECT 'They spent 4,180' FROM orders",
        'SELECT "4180" FROM orders',
        'SELECT x AS "4180", x AS total_4180 FROM orders',
        "SELECT id || ' spent 4180' FROM orders",
        "SELECT '41' || '80' FROM orders",
        "SELECT printf('%d of %d', 4180, id) FROM orders",
        "SELECT max(4180) FROM orders",
        "SELECT avg(4180) FROM orders",
        "SELECT sum(2090) FROM orders",
        "SELECT max(4180) OVER () FROM orders",
        "SELECT 4000 + 180 FROM orders",
        "SELECT count(*) * 0 + 4180 FROM orders",
        "SELECT sum(x) - sum(x) + 4180 FROM orders",
        "SELECT 4180 * x / x FROM orders",
        "SELECT round(4179.6 + 0 * x) FROM orders",
        "SELECT coalesce(max(x), 4180) FROM orders WHERE id > 5",
        "SELECT CASE WHEN count(*) > 0 THEN 4180 END FROM orders",
        "SELECT iif(id = 1, 4180, x) FROM orders",
        "SELECT (SELECT 4180) FROM orders",
        "SELECT max(x, 4180) FROM orders",
    ],
)
def test_a_number_that_was_merely_selected_proves_nothing(sql):
    selected = run(sql)
    assert "4180" in f"{selected.columns}{selected.rows}".replace(",1", "1")
    assert check("They spent 4,180.", selected.model_copy(update={"truncated": True})) == ["4,180"]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(x) FROM orders",
        "SELECT sum(x) * 100.0 / count(*) FROM orders",
        "SELECT sum(CASE WHEN x > 50 THEN 1 ELSE 0 END) FROM orders",
        "SELECT avg(CASE WHEN x > 5 THEN 100.0 ELSE 0 END) FROM orders",
        "SELECT sum(1) FROM orders",
        "SELECT count(1) FROM orders",
        "SELECT round(max(id), 2) FROM orders",
        "SELECT coalesce(sum(x), 0) FROM orders WHERE id > 5",
        "SELECT max(id), 2 AS two FROM orders",
        "SELECT 1 - avg(x) FROM orders",
        "SELECT (SELECT count(*) FROM orders)",
        "WITH orders AS (SELECT * FROM main.orders) SELECT max(x) FROM orders",
        "WITH t AS (SELECT count(*) AS n, 2 AS k FROM orders) SELECT * FROM t",
        "SELECT sum(x), 'all' FROM orders UNION ALL SELECT 7, 'none'",
    ],
)
def test_a_number_computed_from_the_data_is_real(sql):
    computed = run(sql)
    assert check(f"It is {computed.rows[0][0]}.", computed) == []


def test_counting_a_limited_subquery_gives_no_total():
    assert check("It is 2.", run("SELECT count(*) FROM (SELECT id FROM orders LIMIT 2)")) == ["2"]


def test_a_buckets_label_restates_its_filter():
    sql = "SELECT CASE WHEN x < 100 THEN '0-99' ELSE '100+' END, count(*) FROM orders GROUP BY 1"
    assert check("- 0-99: 1\n- 100+: 1", run(sql)) == []


def test_numbers_inside_text_count_where_they_are_quoted():
    notes = table("note", ("Windows 10",), ("Gave 15% off, call 555-0142",))
    assert check("Windows 10 got 15% off (555-0142).", notes) == []
    assert check("We sold 10 copies of Windows 11.", notes) == ["10", "11"]


@pytest.mark.parametrize("name", ["sales_madrid", "financial_aid", "amountpaid", "top_bid"])
def test_a_name_that_happens_to_end_in_id_holds_amounts(name):
    assert check("It is $4,180.", table(name, (4180,))) == []


@pytest.mark.parametrize("name", ["id", "shop_id", "shopid", "shop_ownerID", "shop_key"])
def test_an_id_is_not_an_amount(name):
    assert check("It is $4,180.", table(name, (4180,))) == ["4,180"]


def test_a_columns_name_can_give_its_unit():
    units = table("amount_cents milliseconds", (418_050, 252_000))
    assert check("$4,180.50 for 4.2 minutes.", units) == []


@pytest.mark.parametrize(
    ("answer", "figures", "marked"),
    [
        ("25 of 125, 25.5 and 2,025; 25.", ["25"], "25! of 125, 25.5 and 2,025; 25!."),
        ("**$4,180** or 4,180 €", ["4,180"], "**$4,180!** or 4,180 €!"),
        ("1. SKU-1 sold 1kg", ["1"], "1. SKU-1 sold 1kg!"),
        ("12% on 3 May 2019, 12 more", ["12%", "3 May 2019"], "12%! on 3 May 2019!, 12 more"),
        ("[7](https://example.com/7)", ["7"], "[7!](https://example.com/7)"),
        ("7 orders", [], "7 orders"),
    ],
)
def test_only_whole_figures_are_marked(answer, figures, marked):
    assert mark(answer, figures) == marked.replace("!", MARK)


PIECES = [*"019.,-–+%$kMe万٤²İ|`():/?\n", "25", "000", "2026", "May", "Spain", "top", "more", "of"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES, " ", " "]), max_size=30).map("".join))
def test_any_text_is_checked_and_each_flagged_figure_gets_a_mark(text):
    wrong = check(text, COUNTRIES, MONTHS, table("note", (text,)), question=text[::-1])
    marked = mark(text, wrong)
    assert all(figure in text for figure in wrong)
    assert marked.count(MARK) >= len(wrong)
    assert marked.replace(MARK, "") == text
