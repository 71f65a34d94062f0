"""Markdown guides, `context list`, and what an import says it did not load."""

import json

import pytest

from tests.rig import FINANCE, SALES
from tests.scripted import says
from tools.context.descriptions import Definition, Descriptions

GUIDE = """\
---
title: Guide
---
# Counting

A refund is never subtracted from `orders`.

```sql
# Not a heading
```

Pay
---
Bonuses are not in payroll.
"""


def load(rig, text, *options, name="guide.md", code=0):
    (rig.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return rig.cli("context", "import", rig.folder / name, *options, code=code).output


def loaded(rig):
    return {one["name"]: one for one in json.loads(rig.cli("context", "--json").output)}


def prompt(rig, question, channel=SALES):
    rig.model.requests.clear()
    rig.model.script(says("Let me see."))
    rig.cli("ask", "--channel", channel, question)
    return rig.sent_to_model()


@pytest.mark.parametrize(
    "text", [GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n")], ids=["LF", "CRLF"]
)
def test_a_section_reaches_only_the_channels_that_have_what_it_names(rig, text):
    assert "1 passage of guide.md for channels granted payroll" in load(rig, text)
    assert list(loaded(rig)) == ["guide > Counting", "guide > Counting > Pay"]
    assert "Bonuses" in prompt(rig, "Well?", FINANCE)
    sales = prompt(rig, "Well?")
    assert "never subtracted" in sales and "Bonuses" not in sales


def test_a_long_guide_is_searched_and_loses_no_word(rig):
    filler = "".join(f"## Topic {n}\n{'Nothing of note. ' * 90}\n" for n in range(40))
    load(rig, f"{filler}## Churn\nA customer has churned after 90 days.", "--views", "all")
    assert " ".join(one["text"] for one in loaded(rig).values()).count("Nothing of note.") == 3_600
    sent = prompt(rig, "How many have churned?")
    assert "after 90 days" in sent and "Nothing of note" not in sent


def test_a_guide_that_names_no_view_must_say_whom_it_is_for(rig):
    assert "--views" in load(rig, "Weeks end on Sunday.", code=1)
    assert "Not in the database: odrers" in load(rig, "Weeks.", "--views", "odrers", code=1)
    assert "not UTF-8" in load(rig, b"Caf\xe9 orders", code=1)


def test_an_import_that_loads_nothing_fails_and_one_that_drops_something_says_what(rig):
    load(rig, GUIDE)
    output = load(rig, "views:\n  odrers: Sales.", "--replace", name="own.yml", code=1)
    assert "Nothing was imported" in output and "Not in the database: odrers" in output
    assert "defines nothing" in load(rig, "# Only a title", code=1)
    assert len(loaded(rig)) == 2

    taught = Definition(term="net", meaning="Less tax.", views=[], by="U0ADMIN")
    with rig.new_parts() as parts:
        parts.context.change("default", lambda old: old.merged(Descriptions(definitions=[taught])))
    schema = "models:\n  - {name: orders, description: Sales.}\nmetrics:\n  - name: revenue"
    output = load(rig, schema, "--replace", name="schema.yml")
    assert "Not read: metrics" in output and "do not have them: guide.md" in output
    assert list(loaded(rig)) == ["orders", "net"]
    rig.cli("context", "remove", "NET")
    assert list(loaded(rig)) == ["orders"]
