import pytest

from bot.agent.figures.writer import MARK
from tests.agent.figures.samples import COUNTRIES, YEARS, marked, table, write

MONTHS = table("month revenue", *((f"2026-{m:02}-01", 800.5 + m * m * 13) for m in range(1, 12)))
FIRST_25 = table("id", *((n,) for n in range(101, 126)), where="LIMIT 25", filled_limit=True)


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (4180, "4180 | 4,180 | 4 180 | 4\u202f180 | 4'180 | **4,180** | _4180_ | `4180`"),
        (4180, "$4,180.00 | 4.180,00 € | USD4180 | 4.2k | 4,2 mil | about 4,200 | ٤١٨٠ | 共4180个"),
        (1092.0, "1.092,00 | 1,092.00 | 1 092,00 | €1092"),
        (1_234_567, "1.2M | $1.23m | 1,2 Mio. | **1.2** million | 12,34,567 | 123万"),
        (0.1237, "12% | 12.4% | 12,37 % | 12.4 percent | 0.12 | .124"),
        (-5.2, "-5.2 | −5.2 | -$5.20 | a fall of 5.2"),
    ],
)
def test_a_cell_may_be_rounded_and_typed_in_any_style(value, written):
    for text in written.split(" | "):
        assert marked(f"It came to {text} then.", table("x", (value,))) == [], text
        assert marked(f"It came to {text} then.", table("x", (value * 1.7,))), text


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (
            4180,
            "4,181 | 4,108 | 41,800 | 418 | 4,000 | 4.1k | 4.2M | -4,180 | 4,180% | 4.180",
        ),
        (0.57, "0.57% | 5.7% | 0"),
        (-5, "+5 | 5"),
    ],
)
def test_a_near_miss_is_marked_as_it_was_typed(value, written):
    for text in written.split(" | "):
        assert marked(f"It came to {text} then.", table("x", (value,))) == [text]


@pytest.mark.parametrize(
    "answer",
    [
        "1. Spain\n2. France\n3) Italy",
        "| # | Country |\n|---|---|\n| 1 | Spain |\n| 2 | Peru |\n| 3 | Italy |",
        "In Q3 and H1 of FY27, SKU-123 and the A320 sold; see sales_2019. Spain is #1, Italy 3rd.",
        "Version 1.2.3 ran at 14:30, or 3 pm UTC+1 :100:",
        "See https://example.com/2019/03/17?id=77 or ask <@U0123>.",
        "I ran `SELECT round(x, 7) FROM t LIMIT 70`.\n```sql\nselect 88\nfrom t\n```",
        "Do you mean the last 7 days, the top 10, or 2023?",
        "As of 26 December 2026 (December 26, 2026; 26.12.2026; 12/26/26; 2026年12月26日).",
        "Spain led in 2019, in 2021–2025, in 2023/24 and on 1–31 March 2024. The top 3 are below.",
    ],
)
def test_what_is_not_a_quantity_is_left_alone(answer):
    assert marked(answer, COUNTRIES) == []


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("77.", "77"),
        ("77. That is all.", "77"),
        ("1. Spain: 77", "77"),
        ("It is `77`.", "77"),
        ("```\nSpain   77\n```", "77"),
        ("| Spain | 77 |", "77"),
        ("Over 26 orders.", "26"),  # Today's day of the month.
        ("Did you know that Spain spent 9,999?", "9,999"),
        ("There are 1984 tracks.", "1984"),
        ("In March 25 orders came in.", "25"),
        ("It was their 9th order.", "9th"),
        ("Peru is #1.", "1"),
        ("It ended on 2025-11-31.", "31"),
        ("There are 4 countries.", "4"),
        ("They made 8,999.75 in all.", "8,999.75"),
        pytest.param("9" * 500, "9" * 500, id="500 digits"),
    ],
)
def test_a_figure_cannot_hide(answer, wrong):
    assert marked(answer, COUNTRIES) == [wrong]


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("Spain has 12 orders, France 9 and Italy 5.", []),
        ("Spain, France and Italy have 12, 9 and 5 orders.", []),
        ("Spain leads France with 12 orders.", []),
        ("Spain is ahead of France (9 orders).", []),
        ("Spain sells more than France ($4,180.50 vs. $3,020).", []),
        ("We had 12 orders in Spain and 9 in France.", []),
        ("We had 12 orders for $4,180.50 in Spain, and 9 for $3,020 in France.", []),
        ("Spain leads. It has 12 orders from 7 buyers.", []),
        ("Spain leads. It has 12 orders, whereas France has 9.", []),
        ("Orders: Spain 12 vs France 9", []),
        ("Spain is ahead of France, whose revenue is $3,020.", []),
        ("Spain made $4,180.50, against $3,020 from the 4 French customers.", []),
        ("It was $4,180.50 in Spain, then $3,020 in France (9 orders).", []),
        ("Spain has 12 orders, with France close behind at 9.", []),
        ("France has 9 orders, just ahead of Spain (12).", ["12"]),
        ("Spanish customers placed 12 orders.", []),
        ("| Country | Orders | Revenue |\n|-|-|-|\n| Italy | 5 | 1,092 |", []),
        ("| | Spain | Peru |\n|-|-|-|\n| Orders | 12 | 2 |", []),
        ("Spain has 9 orders.", ["9"]),
        ("Spain (9), France (12).", ["9", "12"]),
        ("Spain and France have 12 orders each.", ["12"]),
        ("Spain leads. Chile has 12 orders.", ["12"]),
        ("Spain has 12 orders, then Chile with 12.", ["12"]),
        ("The runner-up has 9 orders.", ["9"]),
        ("Spain has 12 customers and 7 orders.", ["12", "7"]),
        ("Spain has 12 orders and France 4.", ["4"]),
        ("Spain made $12.", ["12"]),
        ("Italy has 1,092 orders.", ["1,092"]),
        ("Spain's customers stay for 7 years.", ["7"]),
        ("| Country | Orders | Customers |\n|-|-|-|\n| Italy | 3 | 5 |", ["3", "5"]),
    ],
)
def test_a_typed_number_must_be_from_the_row_and_column_that_it_names(answer, wrong):
    assert marked(answer, COUNTRIES) == wrong


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("November made $2,373.50, and Feb 2026 $852.50.", []),
        ("October made $2,373.50.", ["2,373.50"]),
        ("It rose from $813.50 in January to $852.50 in February.", []),
        ("It fell from $813.50 in January to $852.50 in February.", ["852.50"]),
        ("December made $2,373.50.", ["2,373.50"]),
    ],
)
def test_a_period_names_its_row(answer, wrong):
    assert marked(answer, MONTHS) == wrong


def test_tied_rows_can_share_their_figures():
    albums = table(
        "album units revenue", ("X", 11, 10.89), ("Powerslave", 9, 8.91), ("Son", 9, 8.91)
    )
    answer = "X sold 11 ($10.89). *Powerslave* and *Son* follow with 9 each ($8.91)."
    assert marked(answer, albums) == []


def test_a_filter_names_a_result_of_one_row():
    spain = table("revenue", (523.06,), where="WHERE country = 'Spain'")
    total = table("revenue", (2328.6,))
    assert marked("Spain made $523.06 out of $2,328.60.", spain, total) == []
    assert marked("Spain made $2,328.60.", spain, total) == ["2,328.60"]


def test_a_change_from_the_query_needs_its_direction():
    change = table("change_pct", (-5.6,))
    assert marked("Revenue fell 5.6%.", change) == []
    assert marked("Revenue grew 5.6%.", change) == marked("It is 5.6%.", change) == ["5.6%"]


def test_a_unit_is_converted_and_cannot_be_swapped():
    units = table("amount_cents milliseconds", (418_050, 252_000))
    assert marked("$4,180.50 for 4.2 minutes.", units) == []
    assert marked("$418,050 for 252,000 seconds.", units) == ["418,050", "252,000"]


@pytest.mark.parametrize(
    ("question", "where", "answer", "wrong"),
    [
        ("Who spent over $1.5k?", "", "Nobody spent over 1,500.", []),
        ("Is revenue 5,000?", "", "Yes, revenue is 5,000.", ["5,000"]),
        ("Do we have 5,000 customers?", "", "Yes, we have 5,000 customers.", ["5,000"]),
        ("Is revenue 5,000?", "", "No, it is 41, not 5,000.", []),
        ("", "total > 500", "Orders over $500.", []),
        ("", "total > 500", "Orders over $700.", ["700"]),
        ("", "total > 500", "Revenue is 500.", ["500"]),
        ("", "items > 6", "Orders of 7 or more.", []),
        ("", "discount >= 0.15", "Discounts above 15%.", []),
        ("", "price = 1.99", "41 tracks are priced at $1.99.", []),
        ("", "customer_id = 17", "Customer 17 has 41.", []),
        ("", "day > date('now', '-30 days')", "The last 30 days (Nov 26 to Dec 26, 2026).", []),
        ("", "day > date('now', '-30 days')", "The last 60 days.", ["60"]),
    ],
)
def test_a_condition_may_be_repeated_but_not_confirmed(question, where, answer, wrong):
    rows = table("x", (41,), where=where and f"WHERE {where}")
    assert marked(answer, rows, question=question) == wrong


def test_a_limit_can_be_named_as_one_but_is_no_total():
    assert marked("Here are the first 25, the 25 most recent.", FIRST_25) == []
    assert marked("There are 25 orders.", FIRST_25) == ["25"]


def test_numbers_inside_a_label_are_part_of_the_name():
    systems = table("system users", ("Windows 10", 40), ("Windows 7", 10))
    assert marked("Windows 10 has 40 users.", systems) == []
    seasons = table("season units", ("Lost, Season 1", 10), ("Lost, Season 2", 13))
    assert marked("Season 2 sold 13.", seasons) == []
    assert marked("Windows 11 has 7 users.", systems) == ["11", "7"]


@pytest.mark.parametrize("name", ["id", "shop_id", "shop_ownerID", "shop_key"])
def test_an_id_is_not_an_amount(name):
    assert marked("It is $4,180.", table(name, (4180,))) == ["4,180"]


def test_only_the_doubtful_occurrence_is_marked():
    text = write("Spain has 12 orders, Peru **12**, in 5kg boxes (7 €).", COUNTRIES, YEARS).text
    assert text.replace(MARK, "!") == "Spain has 12 orders, Peru **12!**, in 5kg! boxes (7 €!)."


def test_a_very_long_answer_is_checked_to_its_end():
    assert marked("Spain has 12 orders. " * 1200 + "And 77.", COUNTRIES)[-1] == "77"


def test_another_language_has_its_own_separators():
    assert marked("Spanien hat 4.180,50 € umgesetzt, Italy 1.092 €.", COUNTRIES) == []
    assert marked("Es sind 4.180 Titel.", table("x", (4180,))) == []


def test_a_sum_that_was_asked_is_worked_out():
    assert marked("17 * 23 = 391", question="What is 17 * 23?") == []
    assert marked("It is 392.", question="What is 17 * 23?") == ["392"]
