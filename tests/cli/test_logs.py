import json
import logging
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bot.cli.logs import OneLine
from bot.cli.settings import load_settings
from bot.state.questions import reference
from tests.cli.folder import without_settings, write_env
from tests.rig import FINANCE, SECRET
from tests.scripted import calls, fails, says

ENV = without_settings() | {"PYTHONPATH": str(Path(__file__).parents[2])}


def as_fields(line, style):
    if style == "json":
        return json.loads(line)
    time, level, event, pairs = re.fullmatch(r"(\S+) (\w+) (.*?)((?: \w+=.*)?)", line).groups()
    found = re.findall(r' (\w+)=("(?:[^"\\]|\\.)*"|\S+)', pairs)
    return {"time": time, "level": level, "event": event} | {k: json.loads(v) for k, v in found}


@pytest.mark.parametrize(("style", "socket"), [("text", False), ("json", True)])
def test_the_real_process_logs_lines_with_references_and_no_secret_or_value(rig, style, socket):
    settings = {
        "LOG_FORMAT": style,
        "LOG_LEVEL": "debug",
        "SLACK_APP_TOKEN": rig.slack.app_token * socket,
    }
    write_env(rig.folder, rig.env | settings, "MAX_ROW=5\n")
    secrets = [rig.slack.bot_token, rig.slack.app_token, rig.slack.signing_secret]
    secrets.append(rig.env["MODEL_API_KEY"])
    rig.model.script(
        calls("run_query", sql="SELECT json(role) FROM payroll"),
        calls("run_query", sql="SELECT role, pay FROM payroll"),
        says(f"The {SECRET} buyer gets 91,234."),
        fails(401, f"Unknown key\n{rig.env['MODEL_API_KEY']}\n".encode()),
    )
    log, asked = rig.folder / "log", []
    command = [sys.executable, "-m", "bot.cli.main", "run"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=rig.folder, env=ENV, stdout=output, stderr=output) as bot,
    ):
        try:
            port = rig.slack.wait(lambda: re.search(r"port\W+(\d+)", log.read_text()), 60)[1]
            rig.slack.request_urls[:] = [f"http://127.0.0.1:{port}/slack/events"] * (not socket)
            for _ in range(2):
                asked.append(reference(FINANCE, rig.mention("Who is paid most?", FINANCE)))
                rig.slack.wait(lambda: log.read_text().count("question ended") == len(asked))
        finally:
            bot.terminate()

    text = log.read_text()
    lines = [as_fields(line, style) for line in text.splitlines()]
    assert all(line["time"].endswith("+00:00") for line in lines)
    ended = {line["reference"]: line["status"] for line in lines if "status" in line}
    assert ended == dict(zip(asked, ["answered", "failed"], strict=True))
    assert {"ready", "model failed", "draining"} <= {line["event"] for line in lines}
    assert "MAX_ROW is not a setting. Did you mean MAX_ROWS?" in lines[0]["event"]
    assert SECRET in rig.sent_to_model()
    for private in (*secrets, SECRET, "91,234", "paid most"):
        assert private not in text


def test_a_crashed_thread_is_one_line_without_the_exception_s_message():
    program = (
        "import threading; from bot.cli import logs, settings;"
        "logs.start_logging(settings.Settings());"
        f"threading.Thread(target=int, args=['{SECRET}']).start()"
    )
    stderr = subprocess.run([sys.executable, "-c", program], env=ENV, capture_output=True).stderr
    (line,) = stderr.decode().splitlines()
    assert as_fields(line, "text")["error"] == "ValueError"
    assert SECRET not in line


@pytest.mark.parametrize("style", ["text", "json"])
def test_hostile_text_stays_on_its_line_and_loses_its_secrets(style):
    settings = load_settings({"LOG_FORMAT": style, "STATE_URL": "postgresql://a:hunter22@db/a"})
    hostile = "one\ntwo\u2028\x1b[2J hunter22"
    record = logging.makeLogRecord({"name": "bot.jobs", "msg": hostile, "detail": hostile})
    line = OneLine(settings).format(record)
    assert line.isprintable()
    assert line.count("***") == 2 and "hunter22" not in line
