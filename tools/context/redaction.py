"""Cuts descriptions and definitions down to what concerns one set of grants."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from tools.context.descriptions import Definition, Descriptions, ViewDescription
from tools.sources.relations import Relation

NAME = re.compile(r"[\w$]+(?:\.[\w$]+)*")
QUOTES = re.compile(r"[`\"'\[\]]")
SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
CUE_BEFORE = re.compile(r"(?:\b(?:from|join|table|view|model|see):?\s+|[`\"'\[])$")
CUE_AFTER = re.compile(r"\s+(?:table|view|model)s?\b")


class Redactor:
    """A view's name is often a plain word, so only a word written as a name counts as one:
    `salaries`, salaries.pay, staff_pay, FROM salaries, the salaries table."""

    def __init__(self, granted: Mapping[str, Relation], catalog: Iterable[Relation]) -> None:
        self._granted = granted
        self._nothing_written = ViewDescription()
        hidden = [relation for relation in catalog if relation.name not in granted]
        self._hidden = _spellings(hidden) - _spellings(granted.values())
        self._phrases = [name for name in self._hidden if not NAME.fullmatch(name)]

    def relation(self, relation: Relation, descriptions: Descriptions) -> Relation:
        """The relation with the team's descriptions, which win over the database's comments."""
        written = descriptions.views.get(relation.name, self._nothing_written)
        columns = []
        for column in relation.columns:
            text = self._prose(written.columns.get(column.name) or column.description, relation)
            same = text == column.description
            columns.append(column if same else replace(column, description=text))
        description = self._prose(written.description or relation.description, relation)
        if (description, tuple(columns)) == (relation.description, relation.columns):
            return relation
        return replace(relation, description=description, columns=tuple(columns))

    def definitions(self, descriptions: Descriptions) -> list[Definition]:
        return [
            definition
            for definition in descriptions.definitions
            if all(view in self._granted for view in definition.views)
            and not self._names_hidden(f"{definition.term}: {definition.meaning}", definition.views)
        ]

    def _prose(self, text: str, about: Relation) -> str:
        if not self._names_hidden(text, [about.name]):
            return text
        sentences = SENTENCE_END.split(text)
        return " ".join(one for one in sentences if not self._names_hidden(one, [about.name]))

    def _names_hidden(self, text: str, about: list[str]) -> bool:
        if not text or not self._hidden:
            return False
        text = text.casefold()
        named = self._hidden.intersection(_written_as_names(text))
        if named:  # A column may share its name with a view.
            named -= {c.name.casefold() for view in about for c in self._granted[view].columns}
        return bool(named) or any(phrase in text for phrase in self._phrases)


def name_parts(text: str) -> Iterator[str]:
    """Every word and dotted name in a text: hr.pay.amount gives hr, hr.pay, pay and so on."""
    for name in NAME.findall(QUOTES.sub("", text.casefold())):
        parts = name.split(".")
        yield from parts
        yield from map(".".join, pairwise(parts))


def _written_as_names(text: str) -> Iterator[str]:
    for match in NAME.finditer(text):
        start, end = match.span()
        if (
            not match[0].isalpha()
            or CUE_BEFORE.search(text, max(0, start - 12), start)
            or CUE_AFTER.match(text, end)
        ):
            yield from name_parts(match[0])


def _spellings(relations: Iterable[Relation]) -> set[str]:
    return {n.casefold() for r in relations for n in (r.name, r.table, f"{r.schema}.{r.table}")}
