"""What code, not the model, says under an answer."""

from bot.agent.outcome import Outcome
from tools.wording import count, listing


def receipt(outcome: Outcome) -> str:
    results = outcome.results
    if not results:
        return ""
    views = sorted({view for result in results for view in result.views})
    return " · ".join(
        [
            f"Read {listing(views, 8)}" if views else "Read no view",
            count(len(results), "query", "queries"),
            count(sum(len(result.rows) for result in results), "row", "rows"),
            f"{max(0.01, sum(result.seconds for result in results)):.2f} s",
        ]
    )


def warnings(outcome: Outcome) -> list[str]:
    results = outcome.results
    figures = "; ".join(outcome.unverified[:20]) + ("; …" if outcome.unverified[20:] else "")
    possible = [
        (outcome.status == "incomplete", "This answer is incomplete: I reached a limit first."),
        (
            any(output.failure == "down" for output in outcome.outputs),
            f'The database "{outcome.source}" is down or could not be reached.',
        ),
        (outcome.by_model and not results, "No query ran for this answer."),
        (any(not result.rows for result in results), "A query was empty: no rows matched."),
        (
            any(result.truncated or result.cells_cut for result in results),
            "A result was cut, so only part of it was seen.",
        ),
        (
            # "The best one" always fills LIMIT 1, and nobody takes one row for a total.
            any(result.filled_limit and len(result.rows) > 1 for result in results),
            "A query filled its own LIMIT, so more rows may exist.",
        ),
        (
            bool(figures),
            f"Unverified: these marked figures could not be traced to a query result: {figures}",
        ),
    ]
    return [text for applies, text in possible if applies]
