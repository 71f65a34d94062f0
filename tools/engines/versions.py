"""A relation's version: a hash of its definition, and of every definition under it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

K = TypeVar("K", bound=Hashable)

TABLE = "table"  # The version of what has no definition.

_NAME = r""""(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\]|'(?:[^']|'')*'|[\w$]+"""
_HEAD = re.compile(
    rf"^\s*CREATE\s+VIEW\s+(IF\s+NOT\s+EXISTS\s+)?({_NAME})(\s*\.\s*({_NAME}))*", re.IGNORECASE
)
_WORD = re.compile(r"\w+")


class Definition(NamedTuple):
    text: str  # Without its own name, since dbt builds a view under another.
    reads: Collection[Any]  # The keys of other definitions.


def versions(definitions: Mapping[K, Definition]) -> dict[K, str]:
    own = {key: _hash(one.text) for key, one in definitions.items()}
    found = {}
    for key in definitions:
        reached: set[K] = set()
        queue = [key]
        while queue:
            other = queue.pop()
            if other in own and other not in reached:
                reached.add(other)
                queue += definitions[other].reads
        found[key] = _hash(own[key] + "".join(sorted({own[other] for other in reached})))
    return found


def from_sql(listed: Iterable[Sequence[str]]) -> dict[tuple[str, str], str]:
    """For engines that record no dependencies: from each definition's schema, name and SQL.

    A definition counts as reading whatever it has the words of, which errs towards a new version.
    """
    texts = defaultdict(list)  # A function can have a view's name, and overloads.
    for schema, called, sql in listed:
        texts[schema, called].append(_HEAD.sub("", sql or "").strip())
    by_word = defaultdict(list)
    for key in texts:
        name = _WORD.findall(key[1].lower())
        by_word[max(name, key=len, default="")].append((key, set(name)))
    definitions = {}
    for key, bodies in texts.items():
        body = " ".join(sorted(bodies))
        words = {"", *_WORD.findall(body.lower())}
        reads = [other for word in words for other, name in by_word.get(word, ()) if name <= words]
        definitions[key] = Definition(body, reads)
    return versions(definitions)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
