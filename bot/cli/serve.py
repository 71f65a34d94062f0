"""`datadesk run`: the bot as a process."""

import gc
import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

import click
from flask import Flask, Response, request
from slack_bolt import App
from slack_bolt.adapter.flask import SlackRequestHandler
from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

from bot.cli.logs import start_logging
from bot.cli.wiring import Parts
from bot.slack.app import build_app
from bot.slack.socket_mode import SocketMode
from tools.errors import SetupError, ToolError

log = logging.getLogger(__name__)
LISTENER_THREADS = 16
MAX_REQUEST_BYTES = 2_000_000


@click.command()
@click.pass_obj
def run(parts: Parts) -> None:
    """Serve Slack: by Socket Mode if SLACK_APP_TOKEN is set, otherwise by HTTP on HOST:PORT."""
    start_logging(parts.settings)
    with serving(parts):
        gc.freeze()  # The collector need not look through the libraries again and again.
        wait_for_signal()
    leave(parts)


@contextmanager
def serving(parts: Parts) -> Iterator[int]:
    """Run the bot, and yield its port. On leaving, stop listening, then drain."""
    settings = parts.settings
    if not settings.slack_bot_token:
        raise SetupError("SLACK_BOT_TOKEN is not set. Run: datadesk init")
    if not (settings.slack_app_token or settings.slack_signing_secret):
        raise SetupError("Set SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP).")
    if not parts.sources:
        raise SetupError("DATABASE_URL is not set. Run: datadesk init")

    by_socket, ready = bool(settings.slack_app_token), threading.Event()
    app = build_app(parts.office, "" if by_socket else settings.slack_signing_secret)
    with ExitStack() as running:
        parts.worker.start()
        running.callback(parts.worker.stop)
        port = running.enter_context(_http(parts, None if by_socket else app, ready.is_set))
        if by_socket:
            socket = SocketMode(app, parts.slack, settings.slack_app_token, LISTENER_THREADS)
            running.callback(socket.close)
        threading.Thread(target=_inspect_sources, args=[parts], daemon=True).start()
        ready.set()
        mode = "socket" if by_socket else "http"
        log.info("ready", extra={"mode": mode, "port": port, "replica": parts.worker.replica.id})
        yield port
        ready.clear()
        log.info("draining")


def wait_for_signal() -> None:
    asked = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: asked.set())
    while not asked.wait(1):  # Python runs a handler only when the main thread wakes.
        pass
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C does not wait.


def leave(parts: Parts) -> NoReturn:
    """Jobs that outlasted the drain still hold threads, which a normal exit would wait for."""
    parts.close()
    logging.shutdown()
    os._exit(0)


def _inspect_sources(parts: Parts) -> None:
    """In the background, since a database that is down must not stop the bot from saying so."""
    for source in parts.sources.values():
        try:
            source.catalog()
            for warning in source.warnings():
                log.warning(warning, extra={"source": source.name})
        except (ToolError, SetupError) as error:
            log.warning(str(error), extra={"source": source.name})


@contextmanager
def _http(parts: Parts, app: App | None, is_ready: Callable[[], bool]) -> Iterator[int]:
    web = Flask(__name__, static_folder=None)

    @web.get("/healthz")
    def healthz() -> tuple[str, int]:
        return ("ok\n", 200) if is_ready() else ("not ready\n", 503)

    @web.get("/metrics")
    def metrics() -> Response:
        return Response(parts.worker.metrics.render(), content_type="text/plain; version=0.0.4")

    if app:
        handler = SlackRequestHandler(app)
        web.post("/slack/events")(lambda: handler.handle(request))

    host, port = parts.settings.host, parts.settings.port
    sockets: dict[int, Any] = {}
    try:
        server: Any = create_server(
            web,
            map=sockets,
            host=host,
            port=port,
            threads=LISTENER_THREADS,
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
        # Without the pause, the loop spins on a reply that a listener is still writing, and
        # keeps that listener from running: in a burst, nothing is acknowledged for seconds.
        while not closed.wait(0.001):
            wasyncore.loop(timeout=1, use_poll=True, map=sockets, count=1)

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
