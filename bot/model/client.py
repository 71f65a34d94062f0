"""A model behind any OpenAI-compatible API."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import SplitResult, urlsplit

import requests

from bot.model.failures import PASSING, AttemptFailed, Fault, failure_in
from bot.model.messages import Message, ModelError, Reply, StopCheck, ToolChoice, Usage
from bot.model.pacing import Deadline, Pacer
from bot.model.replies import read_reply, read_usage, write_message, write_tool
from bot.model.session import ModelSession
from tools.calls.declaration import Declaration
from tools.errors import SetupError
from tools.results import Json

ATTEMPTS = 4
FIRST_BACKOFF_SECONDS = 0.5
CHECK_SECONDS = 15
VENICE_DOMAIN = "venice.ai"


@dataclass(frozen=True)
class ModelOptions:
    base_url: str
    api_key: str = field(default="", repr=False)
    name: str = ""
    extra_body: Json = field(default_factory=dict)  # A null takes a field out of the request.
    requests_per_minute: float = 0
    parallel_calls: bool = True
    timeout_seconds: float = 120  # For one attempt.
    connections: int = 64  # Kept open between requests; more are opened when needed.


class HttpModel:
    """Thread-safe. The constructor makes no request."""

    def __init__(self, options: ModelOptions) -> None:
        if reserved := options.extra_body.keys() & {"messages", "tools", "tool_choice", "stream"}:
            raise SetupError(f'MODEL_EXTRA_BODY cannot set "{min(reserved)}". Take it out.')
        if not isinstance(options.extra_body.get("venice_parameters", {}), dict | None):
            raise SetupError('In MODEL_EXTRA_BODY, "venice_parameters" must be a JSON object.')
        self._options = options
        self._key = options.api_key.strip()
        self._name = options.name.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SetupError("MODEL_API_KEY holds a character that no key has. Copy it again.")
        self._base = _address(options.base_url)
        self._session = ModelSession(self._base.geturl(), self._key, options.connections)
        self._venice_host = f".{self._base.hostname}".rstrip(".").endswith(f".{VENICE_DOMAIN}")
        self._pacer = Pacer(options.requests_per_minute)
        self._naming = threading.Lock()
        self._fields: Json = {"temperature": 0}  # Changed when the model refuses one of them.
        if not options.parallel_calls:
            self._fields["parallel_tool_calls"] = False

    @property
    def name(self) -> str:
        return self._name or "Venice's default model"

    def check(self) -> None:
        """Raise `SetupError` if the settings cannot work. Spends no tokens and proves no key."""
        if self._venice_host:  # No request, so that an outage there cannot stop the bot's start.
            if not self._key:
                raise SetupError(
                    "MODEL_API_KEY is not set. Set it to a Venice key, or set MODEL_BASE_URL and "
                    "MODEL_NAME for another provider."
                )
            return
        try:
            self._find_name(Deadline(time.monotonic() + CHECK_SECONDS))
        except AttemptFailed as failed:
            raise SetupError(
                "MODEL_NAME is not set, and the server at MODEL_BASE_URL named no default model "
                f"({self._for_log(failed)}). Set MODEL_NAME to a model that can call tools."
            ) from None

    def complete(
        self,
        messages: Sequence[Message],
        tools: Sequence[Declaration],
        tool_choice: ToolChoice,
        seconds: float,
        check_stop: StopCheck = lambda: None,
    ) -> Reply:
        started = time.monotonic()
        deadline = Deadline(started + seconds, check_stop)
        spent: list[Usage] = []

        def attempt() -> Reply:
            self._find_name(deadline)
            return self._ask(messages, tools, tool_choice, deadline, spent)

        try:
            reply = self._with_retries(attempt, deadline)
            if not (reply.text or reply.calls or reply.cut_off):
                reply = self._with_retries(attempt, deadline)
        except AttemptFailed as failed:
            overflow = failed.fault is Fault.OVERFLOW
            raise ModelError(failed.fault.value, self._for_log(failed), overflow=overflow) from None
        reply.usage = sum(spent, Usage(seconds=time.monotonic() - started))
        return reply

    def close(self) -> None:
        self._session.close()

    def _with_retries(self, attempt: Callable[[], Reply], deadline: Deadline) -> Reply:
        for number in range(ATTEMPTS - 1):
            try:
                return attempt()
            except AttemptFailed as failed:
                backoff = FIRST_BACKOFF_SECONDS * 2**number * random.uniform(0.5, 1)
                wait = backoff if failed.wait is None else failed.wait
                if failed.fault not in PASSING or wait >= deadline.left():
                    raise
                if failed.fault is Fault.BUSY:  # Venice blocks a key that goes on failing.
                    self._pacer.hold(wait)
                deadline.sleep(wait)
        return attempt()

    def _ask(
        self,
        messages: Sequence[Message],
        tools: Sequence[Declaration],
        tool_choice: ToolChoice,
        deadline: Deadline,
        spent: list[Usage],
    ) -> Reply:
        while True:
            request = self._request(messages, tools, tool_choice)
            self._pacer.wait(deadline)
            body, failed = self._send("/chat/completions", request, deadline)
            if not failed:
                break
            spent.append(read_usage(body))
            if failed.fault is not Fault.REFUSED or not self._adapt(request, failed.detail):
                raise failed
        try:
            reply = read_reply(body, messages)
        except ValueError as error:
            spent.append(read_usage(body))
            raise AttemptFailed(Fault.BROKEN, str(error)) from None
        spent.append(reply.usage)
        return reply

    def _request(
        self, messages: Sequence[Message], tools: Sequence[Declaration], tool_choice: ToolChoice
    ) -> Json:
        extra = self._options.extra_body
        written = [write_message(message) for message in messages]
        request = {"model": self._name, "messages": written} | self._fields | extra
        if tools:
            request |= {"tools": [write_tool(tool) for tool in tools], "tool_choice": tool_choice}
        else:
            request.pop("parallel_tool_calls", None)
        if self._venice_host or not self._options.name.strip():  # Only Venice names a default.
            chosen = extra.get("venice_parameters") or {}
            request["venice_parameters"] = {"include_venice_system_prompt": False} | chosen
        return {key: value for key, value in request.items() if value is not None}

    def _adapt(self, request: Json, refusal: str) -> bool:
        """Change, for good, a field that the model refused and the operator did not set."""
        changes: Json = {"temperature": None, "parallel_tool_calls": None}
        if "none" in refusal and "tools" in refusal:  # Some OpenAI models take tools only so.
            changes["reasoning_effort"] = "none"
        for key, value in changes.items():
            if key in refusal and request.get(key) != value and key not in self._options.extra_body:
                self._fields[key] = value
                return True
        return False

    def _find_name(self, deadline: Deadline) -> None:
        """Ask for Venice's default model. A server that names one is Venice, or a proxy of it."""
        if self._name:
            return
        if not deadline.acquire(self._naming):
            raise AttemptFailed(Fault.SLOW, "waiting for GET /models/traits")
        try:
            self._name = self._name or self._default_name(deadline)
        finally:
            self._naming.release()

    def _default_name(self, deadline: Deadline) -> str:
        body, failed = self._send("/models/traits", None, deadline)
        match body:
            case {"data": {"function_calling_default": str(name)}} if name.strip():
                return name
        if failed and failed.fault in PASSING:
            raise failed
        status = failed.detail.partition(":")[0] if failed else "no name"
        raise AttemptFailed(Fault.NO_NAME, f"GET /models/traits gave {status}")

    def _send(
        self, path: str, request: Json | None, deadline: Deadline
    ) -> tuple[Any, AttemptFailed | None]:
        url = self._base._replace(path=self._base.path + path).geturl()
        attempt = deadline.within(self._options.timeout_seconds)
        response, body = self._session.fetch(url, request, attempt)
        return body, failure_in(response.status_code, response.headers, body)

    def _for_log(self, failed: AttemptFailed) -> str:
        detail = failed.detail.replace(self._key, "[key]") if self._key else failed.detail
        return " ".join(detail.split())[:500].encode(errors="replace").decode()


def _address(base_url: str) -> SplitResult:
    try:
        requests.Request("GET", base_url.strip()).prepare()
        base = urlsplit(base_url.strip())
        if base.scheme not in ("http", "https"):
            raise ValueError
    except ValueError:
        raise SetupError(
            "MODEL_BASE_URL is not an address. Write it like https://api.openai.com/v1"
        ) from None
    return base._replace(path=base.path.rstrip("/").removesuffix("/chat/completions"))
