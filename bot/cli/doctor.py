"""`datadesk doctor`: every check of the set-up, each on its own."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import partial

import click

from bot.cli import checks
from bot.cli.checks import Check, Finding
from bot.cli.output import as_json_option, print_json, say
from bot.cli.settings import (
    ENV_FILE,
    SOURCE_SETTING,
    environment,
    read_env_file,
    setting_names,
    sift_settings,
    source_setting,
)
from bot.cli.wiring import Parts
from tools.errors import SetupError
from tools.wording import count


@click.command()
@as_json_option
@click.pass_context
def doctor(context: click.Context, as_json: bool) -> None:
    """Check the settings, Slack, the model, each source, the state and the grants.

    It makes one short model call and posts nothing. A failure, but not a warning, gives exit
    status 1.
    """
    rows = []
    for name, finding in _examine():
        rows.append({"check": name, **finding._asdict()})
        if not as_json:
            say(f"{finding.status:<8} {name}: {finding.message}")
    failures = sum(row["status"] == "failed" for row in rows)
    if as_json:
        print_json({"ok": not failures, "checks": rows})
    else:
        say(
            f"\n{count(failures, 'problem', 'problems')} to fix." if failures else "\nReady to run."
        )
    context.exit(1 if failures else 0)


def _examine() -> Iterator[tuple[str, Finding]]:
    try:
        settings, problems = sift_settings(environment())
    except SetupError as error:
        yield "settings", Finding("failed", f"{error} The other checks wait for that.")
        return
    misspelt, warnings = _review_env_file()
    problems |= misspelt
    yield from (("settings", Finding("failed", problem)) for problem in problems.values())
    yield from (("settings", Finding("warning", warning)) for warning in warnings)
    if not problems:
        yield "settings", Finding("ok", "All are valid.")

    # With how the names of the settings that each one uses begin.
    plan: list[tuple[str, Check, tuple[str, ...]]] = [
        ("slack", checks.bot_token, ("SLACK_API", "SLACK_BOT")),
        ("delivery", checks.delivery, ("SLACK_AP", "SLACK_SIGNING")),
        ("admins", checks.admins, ("SLACK_API", "SLACK_BOT", "ADMIN")),
        ("model", checks.model, ("MODEL", "VENICE")),
        *(
            (f"source {name}", partial(checks.source, name), (source_setting(name),))
            for name in settings.databases or ["default"]
        ),
        ("state", checks.state, ("STATE",)),
        ("grants", checks.grants, ("STATE", "DATABASE")),
    ]
    with Parts(settings) as parts:
        for name, check, uses in plan:
            # Going on with a default could send a secret to a service that it is not meant for.
            if wrong := [setting for setting in problems if setting.startswith(uses)]:
                yield name, Finding("skipped", f"First correct {', '.join(wrong)}.")
            else:
                yield from ((name, finding) for finding in checks.findings(check, parts))


def _review_env_file() -> tuple[dict[str, str], list[str]]:
    """Misspellings, by the setting that was meant, and warnings."""
    misspelt, warnings, known = {}, [], setting_names()
    lines = read_env_file(ENV_FILE)
    values: dict[str, str] = {}
    for line in lines:
        place = f"{ENV_FILE}, line {line.number}"
        if line.name in known or SOURCE_SETTING.fullmatch(line.name):
            if values.get(line.name) not in (None, "", line.value):
                warnings.append(f"{place}: {line.name} is set again, and this value wins.")
            values[line.name] = line.value
        elif near := get_close_matches(line.name, known, 1, cutoff=0.8):
            misspelt[near[0]] = f"{place}: {line.name} is not a setting. Did you mean {near[0]}?"
        else:  # Not quoted: it may be a secret that was pasted astray.
            warnings.append(f"{place} names no setting of datadesk's, and is ignored.")
    warnings += [
        f"{name} in the environment overrides the one in {ENV_FILE}."
        for name, value in environment().items()
        if values.get(name) not in (None, "", value)
    ]
    if lines and ENV_FILE.stat().st_mode & 0o004:
        warnings.append(f"Anyone on this machine can read {ENV_FILE}. Run: chmod 600 {ENV_FILE}")
    return misspelt, warnings
