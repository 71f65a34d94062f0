"""The bot's HTTP port: health, metrics and, unless it is in Socket Mode, Slack's requests."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from slack_bolt import BoltRequest, BoltResponse
from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

from bot.slack.inbound.receiver import Receiver
from tools.errors import SetupError

MAX_REQUEST_BYTES = 2_000_000


def application(
    receiver: Receiver | None, is_ready: Callable[[], bool], metrics: Callable[[], bytes]
) -> WSGIApplication:
    """Plain WSGI: a framework would cost more than storing the question does."""

    def respond(environ: WSGIEnvironment) -> BoltResponse:
        match environ["REQUEST_METHOD"], environ["PATH_INFO"]:
            case "POST", "/slack/events" if receiver:
                request = _slack_request(environ)
                return receiver.receive(request) if request else BoltResponse(status=400)
            case "GET" | "HEAD", "/healthz" if is_ready():
                return BoltResponse(status=200, body="ok\n")
            case "GET" | "HEAD", "/healthz":
                return BoltResponse(status=503, body="not ready\n")
            case "GET" | "HEAD", "/metrics":
                headers = {"content-type": "text/plain; version=0.0.4"}
                return BoltResponse(status=200, body=metrics().decode(), headers=dict(headers))
        return BoltResponse(status=404, body="not found\n")

    def serve(environ: WSGIEnvironment, start: StartResponse) -> list[bytes]:
        response = respond(environ)
        status, body = HTTPStatus(response.status), response.body.encode()
        headers = response.first_headers() | {"content-length": str(len(body))}
        start(f"{status.value} {status.phrase}", list(headers.items()))
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]

    return serve


@contextmanager
def listening(application: WSGIApplication, host: str, port: int, threads: int) -> Iterator[int]:
    """Serve in the background, and yield the port."""
    sockets: dict[int, Any] = {}
    try:
        server: Any = create_server(
            application,
            map=sockets,
            host=host,
            port=port,
            threads=threads,
            connection_limit=1_000,
            asyncore_use_poll=True,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
    except (OSError, ValueError) as error:
        raise SetupError(
            f"Cannot listen on {host}:{port} ({error}). Check HOST and PORT."
        ) from None
    closed = threading.Event()

    def serve() -> None:
        while not closed.is_set():
            wasyncore.loop(timeout=1, use_poll=True, map=sockets, count=1)
            # Without the pause, the loop spins on a reply that a listener is still writing, and
            # keeps that listener from running: in a burst, nothing is acknowledged for seconds.
            if any(one.writable() for one in list(sockets.values())):
                closed.wait(0.001)

    thread = threading.Thread(target=serve, name="http", daemon=True)
    thread.start()
    try:
        yield int(getattr(server, "effective_port", port))
    finally:
        closed.set()
        for listener in list(sockets.values()):
            if isinstance(listener, BaseWSGIServer):
                listener.pull_trigger()
        thread.join()
        server.task_dispatcher.shutdown()
        wasyncore.close_all(sockets)


def _slack_request(environ: WSGIEnvironment) -> BoltRequest | None:
    body = environ["wsgi.input"].read().decode(errors="replace")
    headers = {
        "content-type": environ.get("CONTENT_TYPE", ""),
        "x-slack-request-timestamp": environ.get("HTTP_X_SLACK_REQUEST_TIMESTAMP", "0"),
        "x-slack-signature": environ.get("HTTP_X_SLACK_SIGNATURE", ""),
    }
    try:
        return BoltRequest(body=body, headers=headers)
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        return None  # Bolt reads the body before anything has checked who sent it.
