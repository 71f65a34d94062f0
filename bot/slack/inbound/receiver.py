"""Where everything from Slack comes in, by socket or by HTTP."""

import logging

from slack_bolt import App, BoltRequest, BoltResponse
from slack_sdk.signature import SignatureVerifier

from bot.slack.inbound.messages import MessageListener, is_message

log = logging.getLogger(__name__)


class Receiver:
    """Messages are nearly all that comes, five to a question, so they are spared Bolt's routing."""

    def __init__(self, app: App, messages: MessageListener, signing_secret: str) -> None:
        self._messages = messages
        self._app = app
        self._verifier = SignatureVerifier(signing_secret) if signing_secret else None

    def receive(self, request: BoltRequest) -> BoltResponse:
        try:
            if not (self._is_from_slack(request) and is_message(request.body)):
                return self._app.dispatch(request)  # It refuses what is not signed.
            self._messages.hear(request.body)
        except Exception:
            log.exception("listener failed")
            return BoltResponse(status=500)  # So that Slack sends it again.
        return BoltResponse(status=200)

    def _is_from_slack(self, request: BoltRequest) -> bool:
        if not self._verifier:
            return request.mode == "socket_mode"
        headers = {name: values[0] for name, values in request.headers.items()}
        return self._verifier.is_valid_request(request.raw_body, headers)
