"""Whether the data under a schedule is late, by the team's limit or by its earlier runs."""

from collections.abc import Mapping
from statistics import median

from tools.results import Freshness

RETRY_SECONDS = 15 * 60
LONGEST_WAIT_HOURS = 2
RUNS_KEPT = 7
LEAST_MARGIN_HOURS = 3
LIVE_HOURS = 48  # Data that is usually older than this is not loaded by the day.

History = Mapping[str, list[float]]


def with_usual_limits(found: list[Freshness], history: History) -> list[Freshness]:
    """Where the team has set no limit, data is late if it is clearly older than it usually is."""
    return [
        one.model_copy(update={"late_after_hours": one.late_after_hours or _limit(ages)})
        for one in found
        for ages in [history.get(one.view, [])]
    ]


def remembered(found: list[Freshness], history: History) -> dict[str, list[float]]:
    return {one.view: [*history.get(one.view, []), one.hours_old][-RUNS_KEPT:] for one in found}


def _limit(ages: list[float]) -> float | None:
    if not ages or (usual := median(ages)) > LIVE_HOURS:
        return None
    return usual + max(LEAST_MARGIN_HOURS, 3 * median(abs(age - usual) for age in ages))
