import csv
import io

import pytest

from tools.render.spreadsheet import to_csv


def read(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_excel_gets_a_byte_order_mark_and_its_line_ends():
    assert to_csv(["ID", "name"], [[1, "Zoë"]]) == "\ufeffID,name\r\n1,Zoë\r\n".encode()


def test_repeated_names_and_awkward_cells_survive():
    rows = iter([['a,"b"\nc', None, "1999.10", {"é": [1]}, True]])
    assert read(to_csv(["id"] * 5, rows)) == [
        ["id"] * 5,
        ['a,"b"\nc', "", "1999.10", '{"é": [1]}', "true"],
    ]


@pytest.mark.parametrize("kinds", [None, ["text"], ["number"]])
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_a_formula_stays_text_in_cells_and_headers(text, kinds):
    assert read(to_csv([text], [[text]], kinds)) == [[f"'{text}"]] * 2


def test_a_formula_cannot_start_after_a_semicolon():
    assert read(to_csv(["a"], [["x;=1+1; y"]]))[1] == ["x;'=1+1; y"]


@pytest.mark.parametrize("kinds", [None, ["number"]])
@pytest.mark.parametrize("value", [-5, -0.5, "-1999.10", -1e-7])
def test_a_negative_number_stays_a_number(value, kinds):
    assert read(to_csv(["a"], [[value]], kinds))[1] == [str(value)]


def test_text_that_looks_like_a_negative_number_stays_text():
    assert read(to_csv(["a"], [["-05"]], ["text"]))[1] == ["'-05"]
