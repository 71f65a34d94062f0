"""The demo's model: a small open one, run in this process, so that no account is needed."""

import io
import json
import os
import threading
import time
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.text import Text

from bot.demo.local_prompt import Calls, Prompt, next_step
from bot.model.chat import read_reply
from bot.model.failures import Fault
from bot.model.messages import Message, ModelError, Reply, StopCheck, ToolChoice, Usage
from bot.model.pacing import Deadline
from tools.calls.declaration import Declaration
from tools.errors import SetupError
from tools.results import Json

if TYPE_CHECKING:
    from bot.demo.local_network import Network

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


class LocalModel:
    """`name` is a model on Hugging Face, or a folder. Questions take turns."""

    def __init__(self, name: str = DEFAULT_MODEL) -> None:
        self.name = name
        self._network: Network | None = None
        self._lock = threading.Lock()
        self._status = f"The local model {name} has not been loaded yet."
        self._downloads: list[Any] = []

    def status(self) -> str:
        # The total grows as files are found, so it means little until the weights are among them.
        shares = [bar.n / bar.total for bar in self._downloads if (bar.total or 0) > 50_000_000]
        if shares:
            return f"Downloading the local model {self.name}: {min(1, max(shares)):.0%}."
        return self._status

    def __rich__(self) -> Text:
        return Text(self.status())

    def load(self) -> None:
        """Download and load the model, once. Raises `SetupError`."""
        if self._network is None:
            with self._lock:
                self._loaded()

    def complete(
        self,
        messages: Sequence[Message],
        tools: Sequence[Declaration],
        tool_choice: ToolChoice,
        seconds: float,
        check_stop: StopCheck = lambda: None,
    ) -> Reply:
        """If nobody has called `load`, this does, and `seconds` start once that is done."""
        started = time.monotonic()
        if not Deadline(started + seconds, check_stop).acquire(self._lock):
            raise ModelError(Fault.SLOW.value if self._network else self.status())
        try:
            waited = time.monotonic() - started
            network = self._loaded()
            started = time.monotonic() - waited
            deadline = Deadline(started + seconds, check_stop)
            step = next_step(messages, tool_choice if tools else "none")
            if isinstance(step, Prompt):
                written, usage = network.write(step, deadline)
                if again := step.again(written):
                    written, more = network.write(again, deadline)
                    step, usage = again, usage + more
                move = step.read(written)
            else:
                move, usage = step, Usage()
        except SetupError as error:
            raise ModelError(str(error)) from None
        except TimeoutError:
            raise ModelError(Fault.SLOW.value) from None
        except OverflowError as error:
            raise ModelError(Fault.OVERFLOW.value, str(error), overflow=True) from None
        finally:
            self._lock.release()
        reply = read_reply({"choices": [{"message": _message(move)}]}, messages)
        reply.usage += usage + Usage(seconds=time.monotonic() - started)
        return reply

    def _loaded(self) -> "Network":
        if self._network is None:
            try:
                self._network = self._load()
            except SetupError as error:
                self._status = str(error)
                raise
            self._status = (
                f"Answers come from {self.name}, a very small model on this computer's processor: "
                "expect a wait, and wrong queries for all but simple questions."
            )
        return self._network

    def _load(self) -> "Network":
        if not (find_spec("torch") and find_spec("transformers")):
            raise SetupError(
                'The local model needs the extra "local". In the project\'s folder, run: '
                "pip install '.[local]'"
            )
        # Otherwise torch's idle threads spin, and starve each other on a busy machine.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        self._status = f"Loading the local model {self.name}."
        try:
            with Console(stderr=True).status(self):
                folder = self.name if Path(self.name).is_dir() else self._download()
                from transformers.utils.logging import disable_progress_bar

                from bot.demo.local_network import Network

                disable_progress_bar()
                return Network(folder)
        except Exception as error:  # The hub's client and torch share no base class of errors.
            raise SetupError(
                f"The local model {self.name} could not be loaded ({type(error).__name__}). Check "
                "that Hugging Face can be reached, and that 4 GB of disk and 8 GB of memory "
                "are free."
            ) from error

    def _download(self) -> str:
        from huggingface_hub import snapshot_download
        from tqdm.auto import tqdm

        downloads = self._downloads

        class Watched(tqdm):  # type: ignore[misc]
            def __init__(self, *args: Any, **options: Any) -> None:
                options.pop("name", None)
                super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})
                downloads.append(self)

        try:
            return str(
                snapshot_download(
                    self.name,
                    allow_patterns=["*.json", "*.safetensors", "*.jinja", "merges.txt"],
                    ignore_patterns=["*/*"],
                    tqdm_class=Watched,
                )
            )
        finally:
            self._downloads = []


def _message(move: str | Calls) -> Json:
    if isinstance(move, str):
        return {"content": move}
    functions = [{"name": name, "arguments": json.dumps(given)} for name, given in move]
    return {"content": None, "tool_calls": [{"function": function} for function in functions]}
