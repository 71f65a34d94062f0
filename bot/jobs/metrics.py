"""What /metrics shows. No label names a channel, person or view: the port may be public."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from bot.agent.outcome import Outcome
from bot.jobs.health import Health

SECONDS = (0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600)


class Counters:
    def __init__(self, health: Health) -> None:
        self._registry = own = CollectorRegistry()
        self._questions = Counter(
            "datadesk_questions", "Questions ended.", ["status"], registry=own
        )
        self._refusals = Counter(
            "datadesk_refusals", "Questions refused.", ["reason"], registry=own
        )
        self._calls = Counter("datadesk_tool_calls", "Tool calls run.", ["outcome"], registry=own)
        self._tokens = Counter("datadesk_tokens", "Model tokens.", ["kind"], registry=own)
        self._seconds = Histogram(
            "datadesk_question_seconds", "From question to reply.", buckets=SECONDS, registry=own
        )
        Gauge(
            "datadesk_backlog", "Questions with no reply yet, on all replicas.", registry=own
        ).set_function(health.backlog)
        Gauge(
            "datadesk_receiving", "1 while Slack's events can arrive.", registry=own
        ).set_function(lambda: health.is_receiving())
        self._sources = health.sources
        self._down = Gauge("datadesk_source_down", "1 while it is down.", ["source"], registry=own)

    def count(self, outcome: Outcome, seconds: float) -> None:
        self._questions.labels(outcome.ending).inc()
        self._seconds.observe(seconds)
        if outcome.status == "refused":
            self._refusals.labels(outcome.reason).inc()
        for output in outcome.outputs:
            self._calls.labels(output.failure or "ok").inc()
        for kind in ("prompt", "cached", "completion"):
            self._tokens.labels(kind).inc(getattr(outcome.usage, f"{kind}_tokens"))

    def render(self) -> bytes:
        for name, source in self._sources.items():
            self._down.labels(name).set(source.down_since is not None)
        return generate_latest(self._registry)
