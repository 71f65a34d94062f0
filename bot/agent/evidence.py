"""Which results are shown under an answer, and how."""

from collections.abc import Mapping, Sequence

from bot.agent.outcome import Evidence
from tools.render.chart_data import if_drawable, suggest_chart
from tools.results import Chart, Result

MOST_SHOWN = 4


def choose_evidence(
    chosen: Sequence[tuple[str, str]],
    referred_to: Sequence[str],
    own: Sequence[str],
    results: Mapping[str, Result],
    charts: Mapping[str, Chart],
) -> list[Evidence]:
    """What the model chose. Failing that, the results behind its figures and charts, and failing
    those, the last of `own`: the results of this question's queries."""
    if not (chosen := [(kind, id) for kind, id in chosen if id in results]):
        ids = [*referred_to, *(id for id in own if id in charts)] or own[-MOST_SHOWN:]
        ids = sorted(list(dict.fromkeys(ids))[:MOST_SHOWN], key=list(results).index)
        return [Evidence(id=id, chart=charts.get(id) if id in own else None) for id in ids]

    evidence = []
    for id in list(dict.fromkeys(id for _, id in chosen))[:MOST_SHOWN]:
        chart = (charts.get(id) or _any_chart(results[id])) if ("chart", id) in chosen else None
        table = ("table", id) in chosen or not chart or _may_lack_a_font(results[id])
        evidence.append(Evidence(id=id, table=table, chart=chart))
    return evidence


def _any_chart(result: Result) -> Chart | None:
    if not (chart := suggest_chart(result)) and result.kinds[:2] == ["text", "number"]:
        return if_drawable(Chart(kind="bar", x=result.columns[0], y=[result.columns[1]]), result)
    return chart


def _may_lack_a_font(result: Result) -> bool:
    """Only Latin, Greek and Cyrillic can be drawn on every machine. Else the table must stay."""
    return any(letter > "\u052f" for letter in f"{result.columns}{result.rows}")
