"""The model's tools: how they are declared to it, and how one of its calls is run."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from tools.calls.declaration import Declaration
from tools.calls.describe_table import DescribeTable
from tools.calls.find_values import FindValues
from tools.calls.list_tables import ListTables
from tools.calls.query_metrics import QueryMetrics, for_statement
from tools.calls.run_query import RunQuery
from tools.calls.tool import Tool, ToolOutput, failed
from tools.context.outline import one_line
from tools.context.scoped_catalog import ScopedCatalog
from tools.errors import ToolError
from tools.results import Json, QueryLimits

TOOLS: tuple[type[Tool], ...] = (ListTables, DescribeTable, RunQuery, FindValues, QueryMetrics)
WHICH_SOURCE = "Needed only if several sources have a table of that name."
MAX_ARGUMENT_CHARACTERS = 200_000


def declarations(
    tools: Sequence[type[Tool]] = TOOLS, *, strict: bool = False, several_sources: bool = False
) -> list[Declaration]:
    """The tools, in the part of JSON Schema that every provider takes."""
    declared = []
    for tool in tools:
        schema = tool.model_json_schema()
        if several_sources:
            schema["properties"]["source"] = {"type": "string", "description": WHICH_SOURCE}
        parameters = _plain(schema, schema.get("$defs", {}), strict)
        description = parameters.pop("description", "")
        declared.append(Declaration(tool.name, description, parameters, strict))
    return declared


def run_tool(
    name: str,
    arguments: str | None,
    catalog: ScopedCatalog,
    limits: QueryLimits,
    tools: Sequence[type[Tool]] = TOOLS,
) -> ToolOutput:
    """Whatever is wrong with the call comes back as data for the model."""
    try:
        return read_call(name, arguments or "", tools).run(catalog, limits)
    except ToolError as error:
        return failed(error, catalog, "Tool call")


def read_arguments(arguments: str) -> Json:
    if len(arguments) > MAX_ARGUMENT_CHARACTERS:
        raise ToolError(
            "invalid", f"The arguments are over {MAX_ARGUMENT_CHARACTERS:,} characters."
        )
    try:
        fields = from_json(arguments.strip().encode() or b"null", allow_inf_nan=False)
    except ValueError as error:
        raise ToolError("invalid", f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(fields, dict | None):
        raise ToolError("invalid", "The arguments must be a JSON object.")
    return fields or {}


def read_call(name: str, arguments: str, tools: Sequence[type[Tool]]) -> Tool:
    known = {tool.name: tool for tool in tools}
    if name not in known:
        raise ToolError(
            "invalid", f'There is no tool "{one_line(name, 60)}". Use: {", ".join(known)}.'
        )
    try:
        call = known[name].model_validate(read_arguments(arguments))
        return for_statement(call.sql, call.chart) if isinstance(call, RunQuery) else call
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()]
        raise ToolError(
            "invalid", f"Wrong arguments for {name}. {'; '.join(problems[:5])}."
        ) from None


def _plain(schema: Json, definitions: Json, strict: bool) -> Json:
    """Inline references, read "X or null" as an optional X, and drop all but the basic keywords."""
    if "anyOf" in schema:
        (only,) = (option for option in schema["anyOf"] if option.get("type") != "null")
        schema = only | schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    plain: dict[str, Any] = {key: schema[key] for key in ("type", "enum") if key in schema}
    if "description" in schema:
        plain["description"] = " ".join(schema["description"].split())
    if "items" in schema:
        plain["items"] = _plain(schema["items"], definitions, strict)
    if "properties" in schema:
        required = schema.get("required", [])
        plain["properties"] = {}
        for name, field in schema["properties"].items():
            field = _plain(field, definitions, strict)
            if strict and name not in required:
                field = {"anyOf": [field, {"type": "null"}]}
            plain["properties"][name] = field
        if strict:
            plain |= {"required": list(plain["properties"]), "additionalProperties": False}
        elif required:
            plain["required"] = required
    return plain
