"""Socket Mode. slack_sdk's own client spins for ten seconds or more when a connection is cut,
and stops reading for three when Slack asks for a new one."""

import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from slack_bolt import BoltRequest
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import ClientConnection, connect

from bot.slack.api import EffectUnknown, RateLimited, Slack, SlackFailure
from bot.slack.inbound.messages import is_chatter
from bot.slack.inbound.receiver import Receiver
from tools.errors import SetupError
from tools.results import Json

log = logging.getLogger(__name__)
RETRY_SECONDS = 2
TURNED_AWAY = ("too_many_websockets", "link_disabled")


class SocketMode:
    def __init__(self, receiver: Receiver, slack: Slack, token: str, threads: int) -> None:
        self.receiver = receiver
        self.slack = slack
        self._token = token
        self._listeners = ThreadPoolExecutor(threads, "listener")
        self._connections: set[ClientConnection] = set()
        self._closed = threading.Event()
        try:
            self._connect()
        except RateLimited as limit:  # As when many replicas start together.
            self._replace(limit.seconds)
        except SlackFailure as failure:
            raise SetupError(
                f"Cannot open Socket Mode ({failure}). Check SLACK_APP_TOKEN."
            ) from None

    def close(self) -> None:
        """What has been taken is acknowledged first. Slack sends the rest again."""
        self._closed.set()
        self._listeners.shutdown(cancel_futures=True)
        for connection in list(self._connections):
            connection.close()

    def _connect(self) -> None:
        url = self.slack.call("apps.connections.open", app_token=self._token)["url"]
        try:
            connection = connect(
                url, compression=None, ping_interval=5, ping_timeout=15, close_timeout=1
            )
        except (OSError, WebSocketException):
            raise EffectUnknown("no connection") from None
        self._connections.add(connection)
        threading.Thread(target=self._read, args=[connection], name="socket", daemon=True).start()

    def _read(self, connection: ClientConnection) -> None:
        """Reads to the end, even once its successor is on the way."""
        replaced = False
        try:
            with connection, suppress(ConnectionClosed):
                while not self._closed.is_set():
                    message = json.loads(connection.recv())
                    if message.get("type") == "disconnect" and not replaced:
                        replaced = True
                        self._replace(10 if message.get("reason") in TURNED_AWAY else 0.1)
                    elif is_chatter(message.get("payload", {})):  # Not worth a thread.
                        connection.send(json.dumps({"envelope_id": message["envelope_id"]}))
                    elif "envelope_id" in message:
                        with suppress(RuntimeError):  # We are closing.
                            self._listeners.submit(self._handle, connection, message)
                self._listeners.shutdown()
        finally:
            self._connections.discard(connection)
            if not replaced:
                self._replace(0.1)

    def _replace(self, pause: float) -> None:
        threading.Thread(target=self._reconnect, args=[pause], name="socket", daemon=True).start()

    def _reconnect(self, pause: float) -> None:
        while not self._closed.wait(pause):
            try:
                return self._connect()
            except SlackFailure as failure:
                log.warning("socket down", extra={"cause": str(failure)})
                pause = failure.seconds if isinstance(failure, RateLimited) else RETRY_SECONDS
        return None

    def _handle(self, connection: ClientConnection, envelope: Json) -> None:
        response = self.receiver.receive(BoltRequest(mode="socket_mode", body=envelope["payload"]))
        if response.status != 200:
            return
        ack = {"envelope_id": envelope["envelope_id"]}
        if body := response.body:
            ack["payload"] = json.loads(body) if body.startswith("{") else {"text": body}
        with suppress(ConnectionClosed):
            connection.send(json.dumps(ack))
