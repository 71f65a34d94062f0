"""The Bolt app, signed in as our bot."""

import logging

from slack_bolt import App
from slack_bolt.authorization import AuthorizeResult

from bot.slack.api import Slack

log = logging.getLogger(__name__)


def build_app(slack: Slack, signing_secret: str) -> App:
    me = slack.me
    identity = AuthorizeResult(
        enterprise_id=me.get("enterprise_id"),
        team_id=me["team_id"],
        bot_user_id=me["user_id"],
        bot_id=me.get("bot_id"),
        bot_token=slack.client.token,
    )
    app = App(
        name="datadesk",
        logger=logging.getLogger("slack_bolt"),  # Otherwise it ignores that logger's level.
        client=slack.new_client(),  # The token comes from `authorize`.
        authorize=lambda: identity,
        signing_secret=signing_secret,
        request_verification_enabled=bool(signing_secret),  # Socket Mode has no signatures.
        process_before_response=True,  # So a listener that fails leaves Slack to send it again.
        token_verification_enabled=False,
    )

    @app.error
    def failed(error: Exception) -> None:
        log.error("listener failed", exc_info=error)

    return app
