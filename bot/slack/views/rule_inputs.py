"""The inputs for a rule, which both admin forms have."""

from collections.abc import Sequence

from bot.access.choosing import checked
from bot.access.names import split_columns
from bot.slack.format import blocks
from bot.slack.views.interaction import WrongInput
from tools.errors import SetupError
from tools.results import Json
from tools.sources.grants import Grant, Rule
from tools.sources.source import Source

_INPUTS = (
    ("where", "In those views, only rows where", "SQL, such as: region = 'EU'"),
    ("hide", "Hide these columns", "Separated by commas."),
    ("only", "Or show only these columns", "A column that is added later stays hidden."),
)


def rule_inputs() -> list[Json]:
    return [
        blocks.text_input(label, id, optional=True) | {"hint": blocks.plain(hint)}
        for id, label, hint in _INPUTS
    ]


def ruled_grants(source: Source, views: Sequence[str], inputs: Json) -> list[Grant]:
    """The views under the rule that was filled in. None, if no rule was."""
    typed = {id: text for id, _, _ in _INPUTS if (text := inputs.get(id, "").strip())}
    if typed and not views:
        raise WrongInput(next(iter(typed)), "Under Allow views, pick the views for this rule.")
    parts = {id: text if id == "where" else split_columns(text) for id, text in typed.items()}

    def under(rule: Json, blamed: str) -> list[Grant]:
        try:
            return [checked(source, view, Rule(**rule)) for view in views]
        except SetupError as error:
            raise WrongInput(blamed, str(error)) from None

    # The columns are checked first and by themselves, to show a mistake at its own input.
    for id in (id for id in parts if id != "where"):
        if not parts[id]:
            raise WrongInput(id, "Name the columns, or leave this empty.")
        under({id: parts[id]}, id)
    return under(parts, next(iter(parts))) if parts else []
