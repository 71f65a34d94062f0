"""Reads a file of descriptions or definitions and matches it to a source's catalog."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tools.context.descriptions import Definition, Descriptions
from tools.errors import SetupError
from tools.files import dbt, guide
from tools.files.matcher import NAMES_SHOWN, Matcher
from tools.files.semantic_manifest import read_semantic_manifest
from tools.files.team_file import read_team_file
from tools.files.user_files import load_yaml, read_bytes
from tools.files.yaml_file import Entries
from tools.sources.relations import Relation
from tools.sources.scope import Scope
from tools.wording import count, listing

MAX_MANIFEST_BYTES = 300_000_000
UNREAD_SECTIONS = ("metrics", "semantic_models", "saved_queries", "exposures")  # Of dbt's.


def read_context(
    path: Path, catalog: Mapping[str, Relation], guide_views: str = "", whole: Scope | None = None
) -> tuple[Descriptions, list[str]]:
    """What the file holds, and lines that tell the operator what matched and what did not.

    Metrics are checked against the `whole` source.
    """
    matcher = Matcher(catalog)
    if path.suffix.lower() in guide.SUFFIXES:
        found = Descriptions(definitions=_read_guide(path, matcher, guide_views))
    else:
        found = _read_document(path, whole, matcher)
    return found, _imported(found) + matcher.problems()


def _read_document(path: Path, whole: Scope | None, matcher: Matcher) -> Descriptions:
    document = _load_json(path) if path.suffix.lower() == ".json" else load_yaml(path)
    if isinstance(document, dict) and "nodes" in document:
        views = matcher.views(dbt.read_manifest(path, document))
    elif whole and isinstance(document, dict) and "project_configuration" in document:
        return Descriptions(metrics=read_semantic_manifest(path, document, whole, matcher))
    elif not isinstance(document, Entries) or not document:
        raise SetupError(
            f"{path} holds nothing to import. "
            "Give a dbt manifest.json or schema.yml, YAML with definitions, or a Markdown guide."
        )
    elif any(section in document for section in dbt.SECTIONS):
        if "definitions" in document:
            raise document.error("definitions", "Put definitions in a file apart from dbt's.")
        schema = dbt.SchemaFile(document)
        views = matcher.views(schema.read())
        matcher.unmatched["No doc block was found for"] += sorted(schema.missing_docs)
    else:
        return read_team_file(document, whole, matcher)
    matcher.unmatched["Not read"] += [key for key in UNREAD_SECTIONS if document.get(key)]
    if document.get("metrics"):
        matcher.unmatched["For the metrics, import"].append("target/semantic_manifest.json")
    return Descriptions(views=views)


def _read_guide(path: Path, matcher: Matcher, typed_views: str) -> list[Definition]:
    """A section is for the channels that have what it names, or else all that the guide names."""
    sections = guide.read_sections(path)
    named = {title: matcher.views_in(f"{title} {body}") for title, body in sections.items()}
    usual = matcher.views_typed(typed_views) if typed_views else set().union(*named.values())
    if sections and not (usual or typed_views):
        raise SetupError(
            f"{path} names no view, so say which channels may see it: --views NAME,… for those "
            "that are granted these views, or --views all."
        )
    definitions = []
    for title, body in sections.items():
        needed = (named[title] | usual) if typed_views else (named[title] or usual)
        definitions += [
            Definition(term=term, meaning=text, views=sorted(needed), guide=path.name)
            for term, text in guide.passages(title, body)
        ]
    return definitions


def _load_json(path: Path) -> Any:
    content = read_bytes(path, MAX_MANIFEST_BYTES, "Import the project's schema.yml files instead.")
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise SetupError(
            f"{path}, line {error.lineno}: This is not valid JSON ({error.msg}). Run: dbt parse"
        ) from None
    except (ValueError, RecursionError):
        raise SetupError(f"{path} is not UTF-8 JSON as dbt writes it. Run: dbt parse") from None


def _imported(found: Descriptions) -> list[str]:
    lines = []
    if found.views:
        columns = sum(
            len({*view.columns, *view.units, *view.categories}) for view in found.views.values()
        )
        views = listing(sorted(found.views), NAMES_SHOWN)
        lines.append(f"Described {views}, with {count(columns, 'column', 'columns')}")
    lines += [
        f'Defined "{one.term}" for {one.audience}' for one in found.definitions if not one.guide
    ]
    if names := sorted(found.metrics.by_name):
        lines.append(
            f"Read {count(len(names), 'metric', 'metrics')}: {listing(names, NAMES_SHOWN)}"
        )
    from_guides = Counter((one.guide, one.audience) for one in found.definitions if one.guide)
    for (name, audience), number in from_guides.items():
        lines.append(f"Read {count(number, 'passage', 'passages')} of {name} for {audience}")
    if found.week_starts:
        lines.append(f"The week starts on {found.week_starts}")
    if found.fiscal_year_starts:
        lines.append(f"The fiscal year starts on {found.fiscal_year_starts}")
    return lines
