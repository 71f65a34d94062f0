"""A tool as a model is told of it, in no provider's form."""

from dataclasses import dataclass

from tools.results import Json


@dataclass(frozen=True)
class Declaration:
    name: str
    description: str
    parameters: Json  # JSON Schema.
    strict: bool = False  # The provider is asked to hold the model to the schema.
