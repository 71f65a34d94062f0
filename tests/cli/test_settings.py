import re
from pathlib import Path

import pytest

from bot.cli.settings import Settings, load_settings, setting_names
from tests.cli.folder import run_in, working_in, write_env
from tools.errors import SetupError

EXAMPLE = (Path(__file__).parents[2] / ".env.example").read_text()


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / ".env"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with working_in(tmp_path):
            return load_settings()

    return read


def test_the_example_lists_every_setting_under_a_comment():
    listed = re.findall(r"^# [^\n]*\n(?:# )?([A-Z_]+)=", EXAMPLE, re.MULTILINE)
    assert sorted(listed) == sorted(setting_names())


def test_the_example_shows_every_default():
    empty = re.findall(r"^(?:# )?([A-Z_]+)=$", EXAMPLE, re.MULTILINE)
    assert [name for name in empty if getattr(Settings(), name.lower(), None)] == []


@pytest.mark.parametrize("text", [EXAMPLE, re.sub(r"(?m)^# (?=[A-Z_]+=)", "", EXAMPLE)])
def test_a_copy_of_the_example_is_the_same_as_no_file(read, text):
    assert read(text).model_dump() == Settings().model_dump()
    assert not read(text).has_model


def test_a_venice_key_counts_beside_an_empty_model_key(read):
    settings = read(EXAMPLE + "VENICE_API_KEY=abc\n")
    assert (settings.model_api_key, settings.has_model) == ("abc", True)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffMODEL_NAME=small\r\nMAX_ROWS=7\r\n",
        "export model_name = small\n\n\n  Max_Rows=7",
        "MODEL_NAME='small' # the cheap one\nMAX_ROWS=\"7\"\nMAX_ROUNDS= # later\n",
        "MODEL_NAME=“small”\rMAX_ROWS=7 \t\rOTHER_PROGRAM=${HOME}\r",
    ],
)
def test_a_file_works_as_people_save_it(read, content):
    assert read(content).model_dump() == Settings(model_name="small", max_rows=7).model_dump()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("MAX_ROWS=7\n\n\nxoxb-hunter2\n", "line 4: write NAME=value"),
        ("# Mine\nMODEL_API_KEY: hunter2\n", "line 2: write NAME=value"),
        ("$env:MODEL_API_KEY=hunter2\n", "line 1: write NAME=value"),
        ("MODEL_API_KEY='hunter2\n", "line 1: write NAME=value"),
        ("MODEL_API_KEY=${hunter2}\n", "MODEL_API_KEY holds"),
        ("MODEL_API_KEY=hunter2\n".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_line_that_cannot_be_read_is_named_but_not_quoted(read, content, message):
    with pytest.raises(SetupError, match=message) as raised:
        read(content)
    assert "hunter2" not in str(raised.value)


def test_each_wrong_setting_gets_a_line_without_its_value():
    wrong = {
        "VENICE_API_KEY": "hunter2 hunter2",
        "SLACK_API_URL": "http://[hunter2",
        "ADMIN_USER_IDS": "@hunter2,@alice",
        "MODEL_EXTRA_BODY": "{hunter2}",
        "MAX_ROUNDS": "0",
        "MAX_ROWS": "9" * 30,
        "QUERY_TIMEOUT_SECONDS": "nan",
        "LOG_FORMAT": "hunter2",
    }
    with pytest.raises(SetupError) as raised:
        load_settings(wrong)
    assert sorted(line.split()[0] for line in str(raised.value).splitlines()) == sorted(wrong)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("command", "name", "value"),
    [
        ("run", "SLACK_BOT_TOKEN", ""),
        ("run", "SLACK_BOT_TOKEN", "xapp-swapped"),
        ("run", "SLACK_APP_TOKEN", "xoxb-swapped"),
        ("run", "SLACK_SIGNING_SECRET", ""),
        ("run", "DATABASE_URL", ""),
        ("run", "PORT", "eighty"),
        ("ask hello", "MODEL_NAME", ""),
        ("ask hello", "MODEL_BASE_URL", "127.0.0.1"),
        ("allow C1 orders", "DATABASE_URL", "shop.db"),
        ("allow C1 orders", "DATABASE_URL", "sqlite:///no/such.db"),
        ("access", "DATABASE_URL_HR", "sqlite:///~data/hr.db"),
        ("access", "STATE_URL", "state.db"),
        ("access", "STATE_URL", "sqlite://data/state.db"),
        ("audit", "STATE_URL", "sqlite:///no/such/folder.db"),
        ("init", "MAX_ROUNDS", "many"),
    ],
)
def test_a_command_names_the_wrong_setting_in_one_line(rig, command, name, value):
    write_env(rig.folder, rig.env | {name: value})
    result = run_in(rig.folder, *command.split())
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, name in line) == (1, True), line


@pytest.mark.parametrize("url", ["new.db", "sqlite:///no/such/folder.db"])
def test_a_wrong_url_to_copy_the_state_to_is_not_blamed_on_the_setting(rig, url):
    message = rig.cli("state", "copy", url, code=1).stderr
    assert " URL" in message and "STATE_URL" not in message


def test_the_environment_wins_unless_it_is_empty(rig):
    write_env(rig.folder, rig.env | {"MAX_ROWS": "wrong"})
    assert run_in(rig.folder, "access", MAX_ROWS="5").exit_code == 0
    assert run_in(rig.folder, "access", MAX_ROWS="").exit_code == 1


@pytest.mark.parametrize(
    ("url", "text", "left"),
    [
        ("postgresql://me:p%40ss-word@db/shop", "p%40ss-word or p@ss-word", "*** or ***"),
        ("postgresql://db/shop?password=hunter22&x=1", "tried hunter22", "tried ***"),
        ("postgresql://me:a@db/shop", "a database", "*** database"),
    ],
)
def test_a_password_is_redacted_however_it_is_spelt(url, text, left):
    assert load_settings({"DATABASE_URL_SHOP": url}).redact(text) == left
