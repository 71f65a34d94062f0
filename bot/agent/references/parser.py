"""Reads what stands between {{ and }}. It is parsed here, and never run as code."""

import re
from collections.abc import Mapping
from decimal import Decimal

from bot.agent.references.formulas import Operand, Rows, Value, arithmetic, call
from bot.agent.references.tables import BadReference, Table, fold

SYNONYMS = {"total": "sum", "average": "avg", "mean": "avg", "difference": "diff", "pct": "percent"}
QUOTED = r"""\"[^"]*"|'(?:[^']|'(?=\w))*'|`[^`]*`|“[^”]*”"""
LABEL_PART = re.compile(rf"(?:\s*(?:{QUOTED})|[^,|;])+")
DEEPEST = 12
MOST_CONSTANTS = 6


class Parser:
    def __init__(self, text: str, tables: Mapping[str, Table], given: frozenset[Decimal]) -> None:
        self._rest = re.sub(r"\\(?=[_*|\[\]])", "", text).strip()  # Escapes meant for Markdown.
        self._tables, self._given = tables, given
        self._constants = 0

    def parse(self) -> Operand:
        found = self._sum(0)
        if self._rest:
            raise BadReference(f'"{self._rest[:30]}" cannot be read; write it as r1.column[label]')
        # Arithmetic on the asker's own numbers needs no query.
        if isinstance(found, Value) and not found.results:
            numbers = set(map(Decimal, re.findall(r"\d+(?:\.\d+)?", found.origin)))
            if found.number in numbers or not numbers <= self._given:
                raise BadReference("a constant is not data; refer to a result")
        return found

    def _take(self, pattern: str) -> str:
        match = re.match(pattern, self._rest, re.I)
        self._rest = self._rest[match.end() :].lstrip() if match else self._rest
        return match[0] if match else ""

    def _sum(self, depth: int) -> Operand:
        found = self._product(depth)
        while sign := self._take("[-+−]"):
            found = arithmetic(sign.replace("−", "-"), found, self._product(depth), self._given)
        return found

    def _product(self, depth: int) -> Operand:
        found = self._operand(depth)
        while sign := self._take("[*/×÷]"):
            sign = "*" if sign in "*×" else "/"
            found = arithmetic(sign, found, self._operand(depth), self._given)
        return found

    def _operand(self, depth: int) -> Operand:
        if depth > DEEPEST or self._constants > MOST_CONSTANTS:
            raise BadReference("it is too involved; compute it in SQL")
        if digits := self._take(r"[0-9][0-9_]{0,20}(\.[0-9]{1,12})?(e[0-9]{1,2})?"):
            self._constants += 1
            return Value(Decimal(digits), f"{Decimal(digits):f}")
        if name := self._take(r"r\d+\b").lower():
            return self._rows(name)
        opening = self._take(r"\w*\s*\(|\{\{")
        if not opening:
            raise BadReference("a reference starts with a result's id, as in r1.column[label]")
        operands = [self._sum(depth + 1)]
        name = opening.strip("({ ").lower()
        while name and self._take(","):
            operands.append(self._sum(depth + 1))
        if not self._take(r"\)|\}\}"):
            raise BadReference(f'")" is missing before "{self._rest[:30]}"; close the bracket')
        return call(SYNONYMS.get(name, name), operands, self._given) if name else operands[0]

    def _rows(self, name: str) -> Rows:
        if not (table := self._tables.get(name)):
            known = ", ".join(self._tables) or "none yet, so run a query"
            raise BadReference(f"there is no result {name}; the results are: {known}")
        rows, column, partial, labels = set(table.rows), None, table.cut, []
        while True:
            if column is None and self._take(r"\."):
                column = self._column(table)
            elif self._rest.startswith("["):
                label = self._bracketed()
                named = _column_named(table, _unquoted(label))
                if column is None and named is not None and not table.find_rows(_unquoted(label)):
                    column = named
                    continue
                found, listed = _select(table, label)
                rows &= found
                partial = partial and not listed and len(rows) > 1
                labels.append(label)
                if not rows:
                    raise BadReference(f"no row of {name} has all of these labels; check them")
            else:
                break
        heading = "" if column is None else f".{table.result.columns[column]}"
        origin = name + heading + "".join(f"[{label}]" for label in labels)
        return Rows(table, tuple(sorted(rows)), column, origin, partial)

    def _column(self, table: Table) -> int:
        names = table.result.columns
        spelled = (rf"{re.escape(name)}(?!\w)" for name in sorted(names, key=len, reverse=True))
        name = self._take("|".join([*spelled, QUOTED, r"\w+(\([^()]*\))?"]))
        name = name or (self._bracketed() if self._rest.startswith("[") else "")
        column = _column_named(table, name if name in names else _unquoted(name))
        if column is None:
            raise BadReference(f'{table.name} has no column "{name}"; it has: {", ".join(names)}')
        return column

    def _bracketed(self) -> str:
        depth = 0
        for token in re.finditer(rf"(?<=[\[,=])\s*(?:{QUOTED})(?=\s*[],])|[][]", self._rest):
            depth += {"[": 1, "]": -1}.get(token[0], 0)
            if not depth:
                label = self._rest[1 : token.start()].strip()
                self._rest = self._rest[token.end() :].lstrip()
                return label
        raise BadReference('"]" is missing; put a label that has brackets in quotes')


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if re.fullmatch(QUOTED, text) else text


def _column_named(table: Table, name: str) -> int | None:
    def loose(text: str) -> str:
        return re.sub(r"[\s_]", "", fold(text))

    names = table.result.columns
    found = [c for c in table.columns if names[c] == name]
    found = found or [c for c in table.columns if loose(names[c]) == loose(name)]
    if len(found) > 1:
        raise BadReference(f'{table.name} has several columns "{name}"; give them aliases in SQL')
    return found[0] if found else None


def _select(table: Table, text: str) -> tuple[set[int], bool]:
    """The rows that have all of the labels, or else one row for each label. True in that case."""
    if rows := _labelled(table, text):
        return rows, False
    parts = [_labelled(table, part) for part in LABEL_PART.findall(text)]
    if not parts or not all(parts):
        parts = _with_commas(table, text)
    if not parts:
        known = "; ".join(table.row_name(row) for row in table.rows[:12]) or "none"
        raise BadReference(f'{table.name} has no row "{text[:60]}"; its labels include: {known}')
    if common := set.intersection(*parts):
        return common, False
    if any(len(part) > 1 for part in parts):
        raise BadReference(f"no row of {table.name} has all of these labels; check them")
    return set.union(*parts), True


def _with_commas(table: Table, text: str) -> list[set[int]]:
    """Two labels, of which one has a separator of its own: "Paris, TX, 2024"."""
    for gap in re.finditer(r"[,/ ]", text):
        parts = [_labelled(table, text[: gap.start()]), _labelled(table, text[gap.end() :])]
        if all(parts) and (gap[0] == "," or parts[0] & parts[1]):
            return parts
    return []


def _labelled(table: Table, text: str) -> set[int]:
    if rows := table.find_rows(text.strip()) or table.find_rows(_unquoted(text)):
        return rows
    name, sign, label = text.partition("=")
    column = _column_named(table, _unquoted(name)) if sign else None
    return set() if column is None else table.find_rows(_unquoted(label), column)
