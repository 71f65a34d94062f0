"""`datadesk ask` and `datadesk eval`."""

import json
import subprocess
import sys

import pytest

from tests.rig import SALES
from tests.scripted import calls, says

COUNT = "SELECT count(*) AS n FROM orders"


def test_help_imports_nothing_heavy():
    code = "import sys; from bot.cli.main import main; main(['--help'], standalone_mode=False)"
    code += "; print({'sqlalchemy', 'pydantic', 'dbos', 'slack_sdk'} & set(sys.modules))"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "grants-sql" in printed
    assert printed.endswith("set()\n")


def test_ask_prints_json_and_keeps_progress_on_stderr(rig):
    wrong = calls("run_query", sql="SELECT * FROM payroll")
    rig.model.script(wrong, calls("run_query", sql=COUNT), *[says("3, of 71 in all.")] * 2)
    result = rig.cli("ask", "--channel", SALES, "--json", "How", "many?")

    printed = json.loads(result.stdout)
    assert (printed["answer"], printed["status"]) == ("3, of 71 ⚠️ in all.", "answered")
    assert printed["unverified"] == ["71"]
    assert [query.get("rows") for query in printed["queries"]] == [None, [[3]]]
    assert "is available" in printed["queries"][0]["error"]
    assert printed["usage"]["model_calls"] == 4
    assert COUNT in result.stderr
    assert "Round 2: run_query" in rig.cli("trace", printed["reference"]).stdout
    assert rig.slack.calls == []


def test_the_terminal_too_reads_only_its_grants(rig):
    assert "datadesk allow terminal VIEW" in rig.cli("ask", "Names?", code=1).stdout
    rig.cli("allow", "terminal", "customers")
    rig.model.script(calls("run_query", sql="SELECT name FROM customers"), says("Two\x1b[2J."))
    printed = rig.cli("ask", "Names?").stdout
    assert "Alder Books" in printed
    assert "\x1b" not in printed


CASES = [
    {"question": "Totals?", "sql": "SELECT total FROM orders"},
    {"question": "How many?", "sql": COUNT, "source": "Default"},
    {"question": "Elsewhere?", "sql": COUNT, "source": "eu"},
]
AS_LINES = "\ufeff" + "\r\n\r\n".join(map(json.dumps, CASES))
AS_YAML = "".join(
    f"- Question: {case['question']}\n  SQL: {case['sql']}\n  Source: {case.get('source', '')}\n"
    for case in CASES
)


@pytest.mark.parametrize(("name", "content"), [("q.jsonl", AS_LINES), ("q.YAML", AS_YAML)])
def test_eval_compares_rows(rig, name, content):
    (rig.folder / name).write_text(content)
    rig.env["MAX_ROWS"] = "2"
    rig.model.script(
        *(calls("run_query", sql="SELECT id, total AS t FROM orders ORDER BY 2"), says("Here.")),
        *(calls("run_query", sql="SELECT count(*) FROM customers"), says("2")),
    )
    arguments = ("eval", rig.folder / name, "--channel", SALES, "--json", "--min-accuracy", "0.6")
    printed = rig.cli(*arguments, code=1)
    report = json.loads(printed.stdout)

    assert "Skipped 1 of 3" in printed.stderr
    assert (report["accuracy"], report["mean_model_calls"]) == (0.5, 2)
    assert [one["correct"] for one in report["results"]] == [True, False]


@pytest.mark.parametrize(
    "line", ['{"question": "Pay?", "sql": "SELECT * FROM payroll"}', '{"question": "Pay?"}', "{"]
)
def test_a_mistake_in_an_eval_file_is_named_before_any_model_call(rig, line):
    (path := rig.folder / "q.jsonl").write_text(f"{json.dumps(CASES[0])}\n{line}")
    assert "q.jsonl, line 2" in rig.cli("eval", path, "--channel", SALES, code=1).output
    assert not rig.model.requests
