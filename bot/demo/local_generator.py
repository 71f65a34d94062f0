"""Run a small language model on the CPU with transformers. Needs the extra "local"."""

import threading
from itertools import takewhile
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from bot.demo.local_prompt import FENCE, Prompt
from bot.model.messages import Usage

CONTEXT_TOKENS = 4096


class Generator:
    """Greedy decoding, for one caller at a time. It rereads only what is new in a prompt."""

    def __init__(self, name: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        # Most processors have no bfloat16 units, and read a prompt several times slower in it.
        self._model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        self._fence = self._tokenizer.encode(FENCE, add_special_tokens=False)
        self._cache = DynamicCache()
        self._cached: list[int] = []

    def write(self, prompt: Prompt, given_up: threading.Event) -> tuple[str, Usage]:
        """Continue the prompt. Raises `OverflowError` if it is too long."""
        chat = self._tokenizer.apply_chat_template(
            prompt.messages, tokenize=False, add_generation_prompt=True
        )
        tokens = self._tokenizer.encode(chat + prompt.opening, add_special_tokens=False)
        start = len(tokens)
        if start + prompt.most_tokens > CONTEXT_TOKENS:
            raise OverflowError(f"{start} tokens")
        pairs = zip(self._cached, tokens[:-1], strict=False)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        cache, self._cache = self._cache, DynamicCache()  # A failure would leave it half written.
        cache.crop(shared - len(self._cached))
        self._cached = []

        def written(output: Any) -> str:
            return str(self._tokenizer.decode(output[0, start:], skip_special_tokens=True))

        def ended(output: Any, scores: Any, **_: Any) -> Any:
            return torch.tensor([given_up.is_set() or prompt.ends(written(output))])

        output = self._model.generate(
            torch.tensor([tokens]),
            attention_mask=torch.ones(1, start, dtype=torch.long),
            cache=cache,
            do_sample=False,
            max_new_tokens=prompt.most_tokens,
            sequence_bias=[[self._fence, -float(prompt.sql_penalty)]],
            stopping_criteria=[ended],
        )
        self._cache, self._cached = cache, output[0, : cache.get_seq_length()].tolist()
        total = output.shape[1]
        return written(output), Usage(
            prompt_tokens=start,
            cached_tokens=shared,
            completion_tokens=total - start,
            total_tokens=total,
        )
