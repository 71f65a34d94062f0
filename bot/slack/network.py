"""The proxy, certificates and deadline of a connection to Slack. The settings are read as
`requests` reads them, so that the same ones serve the model's API."""

import math
import os
import ssl
import time
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from requests.utils import get_environ_proxies, select_proxy

from tools.background import in_background
from tools.errors import SetupError

CERTIFICATE_SETTINGS = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_DEADLINE = ContextVar("deadline", default=math.inf)
T = TypeVar("T")


def proxy_for(url: str) -> str | None:
    """None for a direct connection. A wss:// address counts as https://."""
    url = f"http{url[2:]}" if url.startswith("ws") else url
    proxy = select_proxy(url, get_environ_proxies(url))
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy or None


def tls_for(url: str) -> ssl.SSLContext | None:
    """None for an address without TLS. With no setting, the system's certificates are trusted."""
    if not url.startswith(("https:", "wss:")):
        return None
    context = _trusting_context()
    context.sslsocket_class = _DeadlineSocket
    return context


def within(seconds: float, request: Callable[[], T]) -> T:
    """Raise TimeoutError after `seconds`. A socket's own time-out leaves out DNS, and starts
    again with every byte."""
    deadline = time.monotonic() + seconds

    def run() -> T:
        _DEADLINE.set(deadline)
        return request()

    return in_background(run).result(seconds)


class _DeadlineSocket(ssl.SSLSocket):
    """Ends a request that was given up on. A post that connected late would appear twice."""

    def send(self, *arguments: Any) -> int:
        _check_deadline()
        return super().send(*arguments)

    def recv_into(self, *arguments: Any) -> int:
        _check_deadline()
        return super().recv_into(*arguments)


def _check_deadline() -> None:
    if time.monotonic() > _DEADLINE.get():
        raise TimeoutError


def _trusting_context() -> ssl.SSLContext:
    for setting in CERTIFICATE_SETTINGS:
        if path := os.environ.get(setting):
            try:
                if Path(path).is_dir():
                    return ssl.create_default_context(capath=path)
                return ssl.create_default_context(cafile=path)
            except OSError as error:
                raise SetupError(
                    f"Cannot read certificates from {path} ({error.strerror}). "
                    f"Set {setting} to a PEM file."
                ) from None
    return ssl.create_default_context()
