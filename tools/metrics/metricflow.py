"""MetricFlow as a compiler. It is given no connection."""

import logging
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

from tools.errors import ToolError
from tools.metrics.definitions import TIME
from tools.metrics.request import Item, Request

# By sqlglot's name: MetricFlow's engine, and its renderer's module and name. SQL that is
# translated for another engine gives wrong figures without an error, so none is.
RENDERERS = {
    "duckdb": ("DUCKDB", "duckdb_renderer", "DuckDb"),
    "postgres": ("POSTGRES", "postgres", "PostgresSQL"),
    "redshift": ("REDSHIFT", "redshift", "Redshift"),
    "snowflake": ("SNOWFLAKE", "snowflake", "Snowflake"),
    "bigquery": ("BIGQUERY", "big_query", "BigQuery"),
    "databricks": ("DATABRICKS", "databricks", "Databricks"),
    "trino": ("TRINO", "trino", "Trino"),
    "clickhouse": ("CLICKHOUSE", "clickhouse", "ClickHouse"),
}
NOT_INSTALLED = "dbt's metrics need the extra \"metrics\": pip install '.[metrics]'"


class Compiler:
    """Safe to share between threads."""

    def __init__(self, manifest: str, dialect: str) -> None:
        if not find_spec("metricflow"):
            raise ToolError("refused", NOT_INSTALLED)
        from metricflow.engine.metricflow_engine import MetricFlowEngine
        from metricflow.protocols.sql_client import SqlEngine
        from metricflow_semantics.model import dbt_manifest_parser
        from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup

        for name in ("metricflow", "metricflow_semantics", "metricflow_semantic_interfaces"):
            logging.getLogger(name).setLevel(logging.CRITICAL)  # It would log filters' values.
        engine, module, name = RENDERERS[dialect]
        renderer = getattr(
            import_module(f"metricflow.sql.render.{module}"), f"{name}SqlPlanRenderer"
        )
        client: Any = SimpleNamespace(
            sql_engine_type=SqlEngine[engine], sql_plan_renderer=renderer()
        )
        self.manifest = dbt_manifest_parser.parse_manifest_from_dbt_generated_manifest(manifest)
        self.lookup = SemanticManifestLookup(self.manifest)
        self._engine = MetricFlowEngine(self.lookup, client)

    def explain(self, **request: Any) -> str:
        """Raises MetricFlow's own errors, which can name anything in the manifest."""
        from metricflow.engine import metricflow_engine as flow

        order = flow.OutputColumnOrderMode.INPUT_ORDER
        asked = flow.MetricFlowQueryRequest.create(output_column_order_mode=order, **request)
        return self._engine.explain(asked).sql_statement.without_descriptions.sql

    def sql(self, request: Request) -> str:
        order_by = [
            f"{_object(one)}.descending({down})" if one.part else "-" * down + one.column
            for one, down in request.order_by
        ]
        try:
            return self.explain(
                metric_names=list(request.metrics),
                group_by_names=[
                    _object(one) if one.part else one.column for one in request.group_by
                ],
                # As a Jinja string, a value's own braces stay text.
                where_constraints=[
                    test.sql(f"{{{{ {_object(test.item)} }}}}", lambda text: f"{{{{ {text!r} }}}}")
                    for test in request.tests
                ],
                time_constraint_start=request.start,
                time_constraint_end=request.end,
                order_by_names=order_by,
                limit=request.limit,
            )
        except Exception:  # They share no class.
            raise ToolError(
                "invalid",
                "These metrics cannot be worked out in this way. One that is cumulative, offset "
                f"or filled in needs {TIME} in group_by. Otherwise, ask for less at a time.",
            ) from None


@lru_cache(maxsize=4)
def compiler(manifest: str, dialect: str) -> Compiler:
    return Compiler(manifest, dialect)


def _object(item: Item) -> str:
    if item.per:
        return f"Metric({item.name!r}, group_by=[{item.per!r}])"
    if item.part:
        return f"TimeDimension({item.name!r}, date_part_name={item.part!r})"
    if item.grain:
        return f"TimeDimension({item.name!r}, {item.grain!r})"
    return f"{'Entity' if item.dimension.is_entity else 'Dimension'}({item.name!r})"
