"""Failures and delays that a test asks for, and Slack's own rate limits."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from tools.results import Json

When = Callable[[Json], object]


@dataclass
class Fault:
    method: str
    how: str
    times: float
    when: When
    retry_after: int


@dataclass
class Hold:
    method: str
    when: When
    after_effect: bool
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self) -> None:
        self.released.set()


class RateLimits:
    """A token bucket for each key. Slack's bursts are unpublished, so ours is a setting."""

    def __init__(self) -> None:
        self.burst_seconds = 6.0  # So many seconds' worth of calls can be made at once.
        self._buckets: dict[str, tuple[float, float]] = {}

    def take(self, per_minute: dict[str, int]) -> int:
        """Spend one call from each bucket; or from none, and return the seconds to wait."""
        now, levels = monotonic(), {}
        for key, limit in per_minute.items():
            burst = max(3, limit * self.burst_seconds / 60)
            level, then = self._buckets.get(key, (burst, now))
            levels[key] = min(burst, level + (now - then) * limit / 60)
        wait = max((1 - level) * 60 / per_minute[key] for key, level in levels.items())
        if wait > 0:
            return math.ceil(wait)
        self._buckets |= {key: (level - 1, now) for key, level in levels.items()}
        return 0
