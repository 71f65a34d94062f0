"""One HTTP exchange with the model provider, bounded in time and size."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from bot.model.failures import AttemptFailed, Fault
from bot.model.messages import STOP_CHECK_SECONDS, StopCheck
from tools.errors import SetupError
from tools.results import Json

MAX_RESPONSE_BYTES = 8_000_000
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]  # Names in lower case.
    body: Any  # The JSON, or else the text.


@dataclass(frozen=True)
class Route:
    pool: urllib3.HTTPConnectionPool
    target: str
    headers: dict[str, str]


class Transport:
    def __init__(self, base_url: str, api_key: str, connections: int) -> None:
        try:
            self._base = urlsplit(base_url.strip())
            self._base_path = self._base.path.rstrip("/").removesuffix("/chat/completions")
            requests.Request("GET", base_url.strip()).prepare()
            if self._base.scheme not in ("http", "https"):
                raise ValueError
        except ValueError:
            raise SetupError(
                "MODEL_BASE_URL is not an address. Write it like https://api.openai.com/v1"
            ) from None
        if not (api_key.isascii() and api_key.isprintable()):
            raise SetupError("MODEL_API_KEY holds a character that no key has. Copy it again.")

        self.host = (self._base.hostname or "").rstrip(".")
        self._headers = {"Content-Type": "application/json", "User-Agent": "datadesk"}
        if api_key:
            self._headers["Authorization"] = f"Bearer {api_key}"
        self._adapter = HTTPAdapter(pool_maxsize=connections)
        self._routes: dict[str, Route] = {}
        with requests.Session() as session:
            self._environment: Mapping[str, Any] = session.merge_environment_settings(
                self._base.geturl(), {}, True, None, None
            )

    def send(self, path: str, body: Json | None, seconds: float, check_stop: StopCheck) -> Response:
        """POST `body`, or GET without one. Raises `AttemptFailed` if no whole response comes."""
        data = json.dumps(body, ensure_ascii=False).encode(errors="replace") if body else None
        try:
            return _within(seconds, check_stop, lambda: _exchange(self._route(path), data, seconds))
        except urllib3.exceptions.SSLError as error:
            fault = Fault.UNREACHABLE if "EOF" in str(error) else Fault.CERTIFICATE
            raise AttemptFailed(fault, str(error)) from None
        except (TimeoutError, urllib3.exceptions.ReadTimeoutError):
            raise AttemptFailed(Fault.SLOW, f"no whole response in {seconds:.1f} s") from None
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise AttemptFailed(Fault.UNREACHABLE, str(error)) from None

    def close(self) -> None:
        self._adapter.close()

    def _route(self, path: str) -> Route:
        """Worked out once. requests would do it for each call, which doubles the call's CPU."""
        if path not in self._routes:
            url = self._base._replace(path=self._base_path + path).geturl()
            request = requests.Request("GET", url, self._headers).prepare()
            verify, proxies = self._environment["verify"], self._environment["proxies"]
            pool: Any = self._adapter.get_connection_with_tls_context(request, verify, proxies)
            try:
                self._adapter.cert_verify(pool, url, verify, None)  # type: ignore[no-untyped-call]
            except OSError as error:  # The file of certificates is missing.
                raise AttemptFailed(Fault.CERTIFICATE, str(error)) from None
            target = self._adapter.request_url(request, proxies)
            self._routes[path] = Route(pool, target, dict(request.headers))
        return self._routes[path]


def _exchange(route: Route, data: bytes | None, seconds: float) -> Response:
    deadline = time.monotonic() + seconds
    with route.pool.urlopen(
        "POST" if data else "GET",
        route.target,
        data,
        route.headers,
        retries=False,
        redirect=False,
        assert_same_host=False,  # The pool can be a proxy's.
        timeout=urllib3.Timeout(connect=min(CONNECT_SECONDS, seconds), read=seconds),
        preload_content=False,
    ) as response:
        text = _read(response, deadline).decode(errors="replace")
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = text
    headers = {name.lower(): value for name, value in response.headers.itermerged()}
    return Response(response.status, headers, body)


def _read(response: urllib3.BaseHTTPResponse, deadline: float) -> bytearray:
    content = bytearray()
    try:
        while chunk := response.read1(65_536):
            content += chunk
            if len(content) > MAX_RESPONSE_BYTES:
                raise AttemptFailed(Fault.TOO_LARGE, f"over {MAX_RESPONSE_BYTES} bytes")
            if time.monotonic() > deadline:
                raise TimeoutError
    except urllib3.exceptions.SSLError as error:  # The certificate has passed: this is the line.
        raise AttemptFailed(Fault.UNREACHABLE, str(error)) from None
    return content


def _within(seconds: float, check_stop: StopCheck, exchange: Callable[[], Response]) -> Response:
    """A socket's time-out starts again with every byte and leaves out DNS; this wait does not.
    A request cannot be interrupted, so one that is given up is left to end by itself."""
    deadline = time.monotonic() + seconds
    ended: SimpleQueue[Response | Exception] = SimpleQueue()

    def work() -> None:
        try:
            ended.put(exchange())
        except Exception as error:
            ended.put(error)

    threading.Thread(target=work, name="model request", daemon=True).start()
    while (left := deadline - time.monotonic()) > 0:
        try:
            result = ended.get(timeout=min(left, STOP_CHECK_SECONDS))
        except Empty:
            check_stop()
            continue
        if isinstance(result, Exception):
            raise result
        return result
    raise TimeoutError
