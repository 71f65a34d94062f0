"""Run a small language model on the CPU, as fast as torch allows. Needs the extra "local"."""

import math
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache, DynamicLayer

from bot.demo.local_prompt import FENCE, Prompt
from bot.model.messages import Usage
from bot.model.pacing import Deadline

CONTEXT_TOKENS = 4096
READ_AT_ONCE = 256  # Tokens of the prompt between two looks at the clock.
GUESSED_TOKENS = 7  # Checking this many costs about as much as writing one.


class Network:
    """Greedy decoding that keeps what it read last. One caller at a time."""

    def __init__(self, folder: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16)
        if torch.backends.quantized.engine in ("x86", "fbgemm"):
            _quantise(self._model)
        self._fence = self._tokenizer.encode(FENCE, add_special_tokens=False)[0]
        self._cache = DynamicCache()
        self._cache.layer_class_to_replicate = _PresizedLayer
        self._read: list[int] = []  # The tokens that the cache holds.

    def write(self, prompt: Prompt, patience: Deadline) -> tuple[str, Usage]:
        """Continue the prompt. Raises `OverflowError` if it is too long, and `TimeoutError`."""
        chat = self._tokenizer.apply_chat_template(
            prompt.messages, tokenize=False, add_generation_prompt=True
        )
        tokens: list[int] = self._tokenizer.encode(chat + prompt.opening, add_special_tokens=False)
        start = len(tokens)
        if start + prompt.most_tokens + GUESSED_TOKENS > CONTEXT_TOKENS:
            raise OverflowError(f"{start} tokens")
        cached = _shared_length(self._read, tokens[:-1])
        for end in range(cached + READ_AT_ONCE, start, READ_AT_ONCE):
            self._scores(tokens[:end], 1, patience)

        text, ended = "", False
        while not ended:
            guess = _guess(tokens)
            scores = self._scores(tokens + guess, len(guess) + 1, patience)
            if len(tokens) == start:
                scores[0, self._fence] -= prompt.reluctance
            predicted = scores.argmax(-1).tolist()
            for token in predicted[: _shared_length(guess, predicted) + 1]:
                tokens.append(token)
                text = self._tokenizer.decode(tokens[start:], skip_special_tokens=True)
                ended = (
                    token == self._tokenizer.eos_token_id
                    or len(tokens) - start >= prompt.most_tokens
                    or prompt.ends(text)
                )
                if ended:
                    break
        return text, Usage(
            prompt_tokens=start,
            cached_tokens=cached,
            completion_tokens=len(tokens) - start,
            total_tokens=len(tokens),
        )

    def _scores(self, tokens: list[int], count: int, patience: Deadline) -> Any:
        """The logits after each of the last `count`."""
        patience.check_stop()
        if time.monotonic() >= patience.at:
            raise TimeoutError
        kept = _shared_length(self._read, tokens[:-count])
        self._read = tokens[:kept]
        for layer in self._cache.layers:
            layer.keep(kept)
        with torch.inference_mode():
            output = self._model(
                torch.tensor([tokens[kept:]]), cache=self._cache, logits_to_keep=count
            )
        self._read = tokens
        return output.logits[0].clone()


def _shared_length(one: list[int], other: list[int]) -> int:
    differences = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _guess(tokens: list[int]) -> list[int]:
    """What followed the last tokens before: SQL and answers mostly repeat their prompt."""
    for size in (3, 2, 1):
        for end in range(len(tokens) - 1, size - 1, -1):
            if tokens[end - size : end] == tokens[-size:]:
                return tokens[end : end + GUESSED_TOKENS]
    return []


class _PresizedLayer(DynamicLayer):  # type: ignore[misc]
    """The library's cache copies itself for every new token."""

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        start = self.get_seq_length()
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self._room = keys.new_empty(2, *keys.shape[:2], CONTEXT_TOKENS, keys.shape[3])
        end = start + keys.shape[2]
        self._room[0, :, :, start:end], self._room[1, :, :, start:end] = keys, values
        self.keep(end)
        return self.keys, self.values

    def keep(self, length: int) -> None:
        self.keys, self.values = self._room[:, :, :, :length]


class _Int8Linear(torch.nn.Module):  # type: ignore[misc]
    """A linear layer in 8-bit integers.

    A few of this model's activations are so large that plain rounding leaves nothing of the rest.
    So inputs and weights are both rotated by a Hadamard matrix, which spreads the large ones out
    and leaves the product as it was, and each token gets a scale of its own.
    """

    def __init__(self, linear: Any) -> None:
        super().__init__()
        rotation = torch.ones(1, 1)
        while len(rotation) < math.gcd(linear.in_features, 256):
            rotation = torch.kron(torch.tensor([[1, 1], [1, -1]]) / math.sqrt(2), rotation)
        self._rotation = rotation
        self._bias = linear.bias
        weight, scale = self._rotated(linear.weight.detach().float(), 127)
        integers = torch._make_per_channel_quantized_tensor(
            weight.round_().to(torch.int8), scale.flatten(), torch.zeros(len(scale)).long(), 0
        )
        self._packed = torch.ops.quantized.linear_prepack(integers, None)

    def forward(self, inputs: Any) -> Any:
        rotated, scale = self._rotated(inputs, 63)  # With 8 bits, sums overflow on older CPUs.
        multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        outputs = multiply(rotated, 1.0, 64, self._packed).mul_(scale)
        return outputs if self._bias is None else outputs + self._bias

    def _rotated(self, rows: Any, largest: int) -> tuple[Any, Any]:
        rows = (rows.reshape(-1, len(self._rotation)) @ self._rotation).view(rows.shape)
        peak = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True))
        scale = peak.clamp_(min=1e-8) / largest
        return rows.div_(scale), scale


def _quantise(model: Any) -> None:
    def replace(name: str) -> None:
        model.set_submodule(name, _Int8Linear(model.get_submodule(name)))

    names = [name for name, part in model.named_modules() if isinstance(part, torch.nn.Linear)]
    with warnings.catch_warnings(), ThreadPoolExecutor(min(4, torch.get_num_threads())) as pool:
        warnings.filterwarnings("ignore", ".*quantized tensor creation")  # torch is pinned.
        list(pool.map(replace, names))
    model.float()
