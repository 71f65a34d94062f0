"""The loop. It has no clock and does no I/O, so that it can be run again over stored steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.model.messages import Call, Message, Reply, ToolChoice, Usage

CLOSING_SECONDS = 60

# Each takes the seconds that it may use. A reply of None means that they ran out.
Complete = Callable[[Sequence[Message], ToolChoice, float], tuple[Reply | None, Usage]]
RunTools = Callable[[Sequence[Call], float], tuple[list[Message], Usage]]


@dataclass(frozen=True)
class Limits:
    rounds: int = 8
    calls_per_round: int = 8
    tokens: int = 400_000
    seconds: float = 300

    def reached(self, spent: Usage) -> bool:
        return spent.total_tokens >= self.tokens or spent.seconds >= self.seconds


@dataclass(frozen=True)
class Answer:
    complete: bool
    reply: Reply | None
    messages: list[Message]  # All that came before the reply. Every call in it has its result.


def converse(
    prompt: Sequence[Message], complete: Complete, run_tools: RunTools, limits: Limits
) -> Answer:
    """Alternate model and tools until the model answers or a limit is reached."""
    messages = list(prompt)
    spent = Usage()

    for _ in range(limits.rounds):
        reply, usage = complete(messages, "auto", limits.seconds - spent.seconds)
        spent += usage
        if reply is None:
            break
        if not reply.calls:
            return Answer(not reply.cut_off, reply, messages)

        results, usage = run_tools(reply.calls, limits.seconds - spent.seconds)
        spent += usage
        messages += [reply.message, *results]
        if limits.reached(spent):
            break

    reply, _usage = complete(messages, "none", min(CLOSING_SECONDS, limits.seconds))
    return Answer(False, reply, messages)
