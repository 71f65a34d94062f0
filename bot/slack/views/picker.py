"""The inputs that both admin forms share: a source, and a search over its views."""

from collections.abc import Container, Iterable

from bot.access.changes import Access, Key
from bot.access.grants import Grants
from bot.access.wording import from_source
from bot.slack.format import blocks
from bot.slack.views.interaction import Interaction
from bot.state.questions import reference
from tools.errors import SetupError
from tools.results import Json

MOST_OPTIONS = 100
LONGEST_VALUE = 75


def source_choice(grants: Grants, holder: str, chosen: str = "") -> tuple[Json, str]:
    """The input, and the source that it starts on."""
    names = list(grants.sources)
    if not names:
        raise SetupError("No database is set up. Set DATABASE_URL and restart datadesk.")
    wanted = chosen or min(grants.of(holder).sources, default="default")
    position = names.index(wanted) if wanted in names else 0
    block = blocks.choice("Source", "source", [blocks.option(name) for name in names], position)
    return block | {"dispatch_action": True}, names[position]


def view_picker(label: str, id: str, source: str, *, optional: bool) -> Json:
    block = blocks.field(label, id, "multi_external_select", optional=optional, min_query_length=0)
    return block | {"block_id": f"{id}:{source}"}  # A new id empties it when the source changes.


def suggest_grantable(grants: Grants, typing: Interaction) -> Json:
    catalog = grants.source(typing.kept["source"]).catalog()
    tables = {name for name, relation in catalog.items() if relation.kind == "table"}
    return _options(catalog, typing.body["value"], tables)


def suggest_granted(grants: Grants, typing: Interaction) -> Json:
    return _options(granted_names(grants.of(typing.kept["holder"])), typing.body["value"])


def granted_names(access: Access) -> dict[str, Key]:
    return {view + from_source(source): (source, view) for source, view in access.by_view()}


def picked(values: Iterable[str], among: Iterable[str]) -> list[str]:
    long_names = {_value(name): name for name in among if len(name) > LONGEST_VALUE}
    return [long_names.get(value, value) for value in values]


def _options(names: Iterable[str], typed: str, tables: Container[str] = ()) -> Json:
    """An exact name comes first and base tables last: views are made to be shown."""
    words = typed.casefold().split()
    matching = (name for name in names if all(word in name.casefold() for word in words))
    best = sorted(matching, key=lambda name: ([name.casefold()] != words, name in tables, name))
    return {
        "options": [
            blocks.option(_label(name + " (table)" * (name in tables)), _value(name))
            for name in best[:MOST_OPTIONS]
        ]
    }


def _label(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else f"{text[:30]}…{text[-44:]}"


def _value(name: str) -> str:
    return name if len(name) <= LONGEST_VALUE else reference(name)
