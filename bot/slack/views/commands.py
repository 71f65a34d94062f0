"""The /datadesk command."""

import re
from dataclasses import dataclass

from bot.access.changes import Access, Edit, opening_to
from bot.access.gate import AccessDenied, Gate
from bot.access.grants import Grants
from bot.access.names import holder_id, is_person, split_names
from bot.access.people import People
from bot.access.schedules import Schedules
from bot.access.wording import for_admins, for_members
from bot.slack.api import Slack
from bot.slack.format import blocks
from bot.slack.format.text import as_typed, escape, mention
from bot.slack.views.access_form import AccessForm
from bot.slack.views.interaction import NOT_ADMIN
from bot.slack.views.schedules import schedule_list
from tools.errors import SetupError
from tools.results import Json
from tools.wording import listing

HELP = """\
Mention me in a channel, or message me, to ask about your data. Follow up in the thread.
`/datadesk access` shows what can be read here.
`/datadesk schedules` lists the reports and alerts here.
*For admins*; add a #channel or @person to act there:
`/datadesk` opens a form for views, notes and audience.
`/datadesk allow VIEW… [--source NAME]` and `/datadesk revoke VIEW…`
`/datadesk audience guests|external|members` says who may be shown data."""

_BARE_ID = r"(?<!\S)[CGUW]\d[A-Z0-9]{7,}(?!\S)"  # A shorter word, such as C360, is a view.
_PLACE = re.compile(rf"(?:\b(?:in|for|to|from) +)?(<[#@][^>]+>|{_BARE_ID})")
_SOURCE = re.compile(r"(?:--|—|–)source[ =]+(\S+)", re.IGNORECASE)  # Phones turn -- into a dash.


@dataclass(frozen=True)
class Command:
    verb: str
    names: list[str]
    holder: str
    here: bool
    source: str


@dataclass(frozen=True)
class SlashCommand:
    slack: Slack
    people: People
    grants: Grants
    gate: Gate
    schedules: Schedules
    form: AccessForm

    def run(self, payload: Json) -> list[Json]:
        """Returns what to show to the person who typed it."""
        command, user = read_command(payload), payload["user_id"]
        if command.verb not in ("", "access", "schedules", "allow", "revoke", "audience"):
            unknown = (
                "" if command.verb == "help" else f'I do not know "{escape(command.verb[:40])}". '
            )
            return [blocks.marked(unknown + HELP)]
        if command.here and payload.get("channel_name", "").startswith("mpdm-"):
            raise SetupError("A group message has no data access. Name a channel or a person.")

        admin = self.people.is_admin(user)
        if not admin and not (command.here and command.verb in ("", "access", "schedules")):
            raise SetupError(NOT_ADMIN)
        access = self.grants.of(command.holder)
        if not admin:
            self._check_audience(access)

        if command.verb == "schedules":
            return schedule_list(self.schedules, user, admin, holder=command.holder)
        if command.verb == "" and admin:
            view = self.form.view(command.holder)
            self.slack.call("views.open", trigger_id=payload["trigger_id"], view=view)
            return []
        if command.verb in ("", "access"):
            readable = escape(listing((for_admins if admin else for_members)(access), 60))
            about = f"{mention(command.holder)} can read {readable}."
            summary = blocks.marked(about + self._audience_line(access))
            return [summary] if command.verb else [summary, blocks.marked(HELP)]

        changes = self.grants.change(command.holder, self._edit(command), user, announce=True)
        lines = [f"{mention(command.holder)}: {escape(one.for_admins(30))}." for one in changes]
        lines += map(escape, self.grants.still_readable(command.holder, changes))
        return [blocks.marked("\n".join(lines) or "That was already so. Nothing changed.")]

    def _check_audience(self, access: Access) -> None:
        if access.views and not is_person(access.holder):
            self.gate.check_audience(access)

    def _audience_line(self, access: Access) -> str:
        try:
            self._check_audience(access)
        except AccessDenied as refusal:
            return f"\n{refusal}"
        return f"\nAlso shown to: {', '.join(access.audience)}." if access.audience else ""

    def _edit(self, command: Command) -> Edit:
        if command.verb == "audience":
            return opening_to(command.names)
        if not command.names:
            raise SetupError(
                f"Name the views, like this: /datadesk {command.verb} orders, customers"
            )
        if command.verb == "allow":
            return self.grants.allowing(command.holder, command.names, command.source)
        return self.grants.revoking(command.holder, command.names, command.source)


def read_command(payload: Json) -> Command:
    text = payload.get("text", "")
    own = payload["user_id"] if payload["channel_id"].startswith("D") else payload["channel_id"]
    places = {holder_id(place) or own for place in _PLACE.findall(text)}
    if len(places) > 1:
        raise SetupError("Name one channel or person at a time.")
    source = _SOURCE.search(text)
    verb, *names = split_names(as_typed(_SOURCE.sub(" ", _PLACE.sub(" ", text)))) or [""]
    if unlinked := [name for name in (verb, *names) if name.startswith(("#", "@"))]:
        raise SetupError(f"Slack did not link {unlinked[0]}. Pick it from the list as you type.")
    holder = places.pop() if places else own
    return Command(verb.lower(), names, holder, holder == own, source[1] if source else "")
