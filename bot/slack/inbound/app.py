"""The Bolt app: which handler each interaction gets, and which are for admins alone."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from slack_bolt import Ack, App, Respond
from slack_bolt.authorization import AuthorizeResult

from bot.access.gate import AccessDenied
from bot.slack.api import SlackRefused
from bot.slack.format import blocks
from bot.slack.format.text import clip, fallback
from bot.slack.inbound.events import listen_to_events
from bot.slack.office import NOT_ADMIN, Interaction, Office, done
from bot.slack.views import access_form, buttons, picker, requests, schedules
from bot.slack.views.commands import run_command
from tools.errors import SetupError, ToolError
from tools.results import Json

log = logging.getLogger(__name__)
Handler = Callable[[Office, Interaction], Json | None]
EXPECTED = (SetupError, ToolError, AccessDenied)  # Their messages are written for people.


def build_app(office: Office, signing_secret: str) -> App:
    me = office.slack.me
    identity = AuthorizeResult(
        enterprise_id=me.get("enterprise_id"),
        team_id=me["team_id"],
        bot_user_id=me["user_id"],
        bot_id=me.get("bot_id"),
        bot_token=office.slack.client.token,
    )
    app = App(
        name="datadesk",
        logger=logging.getLogger("slack_bolt"),  # Otherwise it ignores that logger's level.
        client=office.slack.new_client(),  # The token comes from `authorize`.
        authorize=lambda: identity,
        signing_secret=signing_secret,
        request_verification_enabled=bool(signing_secret),  # Socket Mode has no signatures.
        process_before_response=True,  # So a listener that fails leaves Slack to send it again.
        token_verification_enabled=False,
    )
    listen_to_events(app, office)
    _listen_to_command(app, office)

    clicks: dict[str, Handler] = {
        "stop": buttons.stop,
        "show_sql": buttons.show_sql,
        "download_csv": buttons.download_csv,
        "rate_good": buttons.rate_good,
        "rate_bad": buttons.rate_bad,
        "open_request": requests.open_request,
        "open_schedule": schedules.open_schedule,
        "confirm_schedule": schedules.confirm_schedule,
        "schedule_pause": partial(schedules.manage_schedule, "pause"),
        "schedule_resume": partial(schedules.manage_schedule, "resume"),
        "schedule_run": partial(schedules.manage_schedule, "run"),
        "schedule_delete": partial(schedules.manage_schedule, "delete"),
        "open_access": _admins_only(access_form.open_access),
        "review_request": _admins_only(requests.review_request),
        "decline_request": _admins_only(requests.decline_request),
        "source": _admins_only(_change_source),
    }
    for id, handler in clicks.items():
        app.action(id)(_listener(office, handler))
    for id, handler in {
        "send_request": requests.send_request,
        "complain": buttons.complain,
        "save_schedule": schedules.save_schedule,
        "save_access": _admins_only(access_form.save_access),
        "approve_request": _admins_only(requests.approve_request),
        "verify": _admins_only(buttons.verify),
    }.items():
        app.view(id)(_listener(office, handler))
    for id, handler in {
        "views": _admins_only(picker.suggest_grantable),
        "granted": _admins_only(picker.suggest_granted),
    }.items():
        app.options(id)(_listener(office, handler))

    @app.error
    def failed(error: Exception) -> None:
        log.error("listener failed", exc_info=error)

    return app


def _admins_only(handler: Handler) -> Handler:
    def checked(office: Office, interaction: Interaction) -> Json | None:
        if not office.people.is_admin(interaction.user):
            raise SetupError(NOT_ADMIN)
        return handler(office, interaction)

    return checked


def _listener(office: Office, handler: Handler) -> Callable[..., None]:
    def listener(ack: Ack, body: dict[str, Any]) -> None:
        interaction = Interaction(body)
        try:
            response = handler(office, interaction)
        except EXPECTED as error:
            response = _explain(office, interaction, str(error))
        ack(response or "")

    return listener


def _explain(office: Office, interaction: Interaction, message: str) -> Json | None:
    if interaction.body["type"] == "block_suggestion":
        return {"options": []}
    if interaction.body["type"] != "view_submission":
        office.tell(interaction, message)
        return None
    inputs = [block for block in interaction.body["view"]["blocks"] if block["type"] == "input"]
    if not inputs or message in (NOT_ADMIN, requests.DECIDED):
        return done("datadesk", message)
    return {"response_action": "errors", "errors": {inputs[0]["block_id"]: clip(message, 500)}}


def _change_source(office: Office, click: Interaction) -> None:
    kept = click.kept
    if "holder" in kept:
        view = access_form.access_form(office, kept["holder"], click.value)
    else:
        view = requests.review_form(office, kept["question"], click.value)
    try:
        office.slack.call("views.update", view_id=click.body["view"]["id"], view=view)
    except SlackRefused as refusal:
        if str(refusal) != "not_found":  # That only means that the form was closed meanwhile.
            raise


def _listen_to_command(app: App, office: Office) -> None:
    def run(command: dict[str, Any], respond: Respond) -> None:
        try:
            parts = run_command(office, command)
        except EXPECTED as error:
            parts = [blocks.section(str(error))]
        except Exception:
            log.exception("command failed")
            parts = [blocks.section("Something went wrong on my side. Please try again.")]
        if parts:
            text = (parts[0].get("text") or parts[0]["elements"][0])["text"]
            is_escaped = parts[0].get("text", {}).get("type") == "mrkdwn"
            respond(text=text if is_escaped else fallback(text), blocks=parts)

    # Acknowledged first: checking names can mean waiting for the database.
    app.command("/datadesk")(ack=lambda ack: ack(), lazy=[run])
