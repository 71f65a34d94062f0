"""Receiving from Slack by Socket Mode, with Bolt's adapter."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPException

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.errors import SlackApiError, SlackClientError

from tools.errors import SetupError

# The SDK notices a cut connection only after five or six pings.
PING_SECONDS = 1


@contextmanager
def connected(app: App, token: str, threads: int) -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether the connection is open just now."""
    handler = SocketModeHandler(
        app,
        token,
        logger=logging.getLogger("slack_sdk.socket_mode"),
        ping_interval=PING_SECONDS,
        concurrency=threads,
    )
    handler.client.proxy = app.client.proxy  # The SDK's own choice ignores NO_PROXY.
    with ExitStack() as stack:
        # Closing takes the SDK seconds, for which running questions should not wait.
        stack.callback(threading.Thread(target=handler.close, daemon=True).start)
        try:
            handler.client.connect()
        except (SlackClientError, OSError, HTTPException) as error:
            refused = isinstance(error, SlackApiError) and error.response.get("error")
            fix = "Check SLACK_APP_TOKEN" if refused else "Run: datadesk doctor"
            raise SetupError(
                f"Cannot open Socket Mode ({refused or type(error).__name__}). {fix}."
            ) from None
        yield handler.client.is_connected
