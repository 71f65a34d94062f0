"""Reads the metrics in a team's own YAML file."""

import re

from tools.errors import ToolError
from tools.files.matcher import Matcher
from tools.files.units import read_format
from tools.files.user_files import known_keys, plain_key
from tools.files.yaml_file import Entries
from tools.metrics.definitions import (
    GRAINS,
    TIME,
    Dimension,
    Measure,
    Metric,
    Metrics,
    OwnMetric,
    columns_in,
    kind_of,
)
from tools.metrics.own_sql import own_sql
from tools.metrics.request import Request
from tools.results import QueryLimits
from tools.sources.relations import Relation
from tools.sources.scope import Scope

ABOUT = ["description", "owner", "unit", "format"]
KEYS = ["view", "measure", "time", "dimensions", "metric", "ratio", "where", *ABOUT]
_MEASURE = re.compile(
    r"(sum|count|avg|min|max)\s*\(\s*(distinct\b)?(.+)\)", re.IGNORECASE | re.DOTALL
)


def read_team_metrics(written: Entries, whole: Scope, matcher: Matcher) -> Metrics:
    """One that builds on another comes after it."""
    metrics = Metrics()
    for typed in written:
        name, item = plain_key(typed), known_keys(written.mapping(typed), KEYS)
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,60}", name) or name in metrics.by_name:
            raise written.error(typed, "A metric needs a name of its own, in letters and digits.")
        if sum(key in item for key in ("measure", "metric", "ratio")) != 1:
            raise written.error(typed, f'Give "{typed}" one of "measure", "metric" and "ratio".')
        own, dimensions, text = (
            _from_measure(item, matcher) if "measure" in item else _from_metrics(item, metrics)
        )
        if where := item.text("where"):
            text += f" where {where}"
            for measure in own.measures:
                measure.where = f"({measure.where}) AND ({where})" if measure.where else where
        if not (style := read_format(item.text("unit"), item.text("format"))):
            raise written.error(typed, "Write a unit like EUR or kg, and a format like 0.0%.")
        base = metrics.by_name.get(plain_key(item.text("metric")), Metric(definition=""))
        metric = Metric(
            description=" ".join(item.text("description").split())[:1_000],
            definition=" ".join(text.split())[:500],
            owner=item.text("owner")[:100] or base.owner,
            unit=style[0] or base.unit,
            places=base.places if style[1] is None else style[1],
            own=own,
        )
        sql = own_sql(Request({name: metric}), whole)
        try:
            views = whole.query(whole.select_first(0, f"* FROM ({sql}) m"), QueryLimits()).views
        except ToolError as error:
            raise written.error(typed, f'"{typed}" does not run. {error}') from None
        # The metric's name may also be a column's. As the result's alias, it is no use of that.
        body = sql.replace(f" AS {whole.granted.syntax.quote(name)}\nFROM ", " FROM ")
        metric.needs = {view: columns_in(body, whole.relations[view]) for view in views}
        metrics.add(name, metric, dimensions)
    return metrics


def _from_measure(item: Entries, matcher: Matcher) -> tuple[OwnMetric, dict[str, Dimension], str]:
    view = item.text("view")
    if not (relation := matcher.relation("", view)):
        raise item.error("view", f'"view" must name one view of the source, not "{view}".')
    found = _MEASURE.fullmatch(item.text("measure"))
    if not found or not _is_balanced(found[3]):
        raise item.error(
            "measure", "A measure is one sum, count, avg, min or max, like sum(total)."
        )
    function = found[1].lower() + ("(DISTINCT " if found[2] else "(")
    measure = Measure(function=function, of=found[3].strip())
    time = item.text("time") and _column(item, "time", item.text("time"), relation)
    dimensions = {}
    if time:
        dimensions[TIME] = Dimension(kind="time", needs={relation.name: [time]}, grains=[*GRAINS])
    listed = item.get("dimensions") or []
    for typed in re.split(r"[,;]", listed) if isinstance(listed, str) else listed:
        column = _column(item, "dimensions", str(typed), relation)
        kind = kind_of(column, relation)
        grains = [*GRAINS] if kind == "time" else []
        dimensions[plain_key(column)] = Dimension(
            kind=kind, needs={relation.name: [column]}, grains=grains
        )
    own = OwnMetric(view=relation.name, time=time, measures=[measure])
    return own, dimensions, f"{item.text('measure')} in {relation.name}"


def _from_metrics(item: Entries, metrics: Metrics) -> tuple[OwnMetric, dict[str, Dimension], str]:
    key = "ratio" if "ratio" in item else "metric"
    if extra := [one for one in ("view", "time", "dimensions") if one in item]:
        raise item.error(extra[0], f'Leave out "{extra[0]}": it comes from the "{key}".')
    names = [plain_key(typed) for typed in item.text(key).split("/")]
    parts = [metrics.by_name[name] for name in names if name in metrics.by_name]
    owns = [one.own for one in parts if one.own]
    if len(owns) != len(names) or len(names) != 1 + (key == "ratio"):
        form = "two metrics, like revenue / orders," if key == "ratio" else "a metric"
        raise item.error(key, f'"{key}" must name {form} from higher up in this file.')
    measures = [measure.model_copy() for one in owns for measure in one.measures]
    if len(measures) > 2 or len({(one.view, one.time) for one in owns}) > 1:
        raise item.error(key, "The parts of a ratio must be measures with one view and one time.")
    first, last = (metrics.dimensions[one.dimensions] for one in (parts[0], parts[-1]))
    shared = {name: one for name, one in first.items() if name in last}
    return owns[0].model_copy(update={"measures": measures}), shared, " / ".join(names)


def _column(item: Entries, key: str, typed: str, relation: Relation) -> str:
    for column in relation.columns:
        if column.name.casefold() == typed.strip().casefold():
            return column.name
    raise item.error(key, f'"{relation.name}" has no column "{typed.strip()}".')


def _is_balanced(sql: str) -> bool:
    """In sum(a) / count(b), the first bracket closes early."""
    bare = re.sub(r"'[^']*'", "", sql)
    return all(bare.count("(", 0, end) >= bare.count(")", 0, end) for end in range(len(bare) + 1))
