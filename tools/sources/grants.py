"""One grant: a source's view, and the rule that narrows it."""

import hashlib

from pydantic import BaseModel


class Rule(BaseModel, frozen=True):
    """What a grant withholds. The empty rule withholds nothing."""

    where: str = ""  # A condition on the view's rows, in its source's SQL.
    hide: tuple[str, ...] = ()
    only: tuple[str, ...] = ()  # If given, every other column is hidden, later ones too.


class Grant(BaseModel, frozen=True):
    source: str
    view: str  # A `Relation.name`, or a pattern.
    rule: Rule = Rule()

    @property
    def fingerprint(self) -> str:
        """Keys whatever is kept of what was read under this grant."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]
