import json

import pytest

from bot.evals.cases import read_cases

CASE = {"id": 7, "question": "Sales 📈?", "sql": "SELECT 1"}


@pytest.mark.parametrize(("name", "document"), [("cases.json", [CASE]), ("cases.jsonl", CASE)])
def test_an_emoji_that_json_escaped_is_read_whole(tmp_path, name, document):
    (tmp_path / name).write_text(json.dumps(document))
    (case,) = read_cases(tmp_path / name)
    assert (case.id, case.question) == ("7", "Sales 📈?")
