"""One engine's rules of spelling, and what may be called on it."""

import re
import string
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sqlglot import Dialect

from tools.guard.keywords import RESERVED, words

PLAIN_STRING = r"'(?:[^']|'')*+'"
BACKSLASH_STRING = r"'(?:[^'\\]|''|\\.)*+'"
# Ends in the same place whether or not the engine takes a backslash for an escape.
CAUTIOUS_STRING = r"'(?:[^'\\]|''|\\[^'])*+'"
POSTGRES_STRING = (
    rf"[eE]{BACKSLASH_STRING}|{PLAIN_STRING}|(?P<tag>\$(?:[A-Za-z_]\w*)?\$).*?(?P=tag)"
)
DOUBLE_QUOTED = r'"(?:[^"]|"")*+"'
BACKTICKED = r"`(?:[^`]|``)*+`"

# The engines fold ASCII letters only, whereas str.upper turns a long s into "S".
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)


def lower(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_LOWER)


@dataclass(frozen=True)
class Syntax:
    dialect: str  # sqlglot's name.
    # "lower" and "upper" fold unquoted names; "ignore" folds quoted ones too.
    case: Literal["lower", "upper", "ignore", "exact"]
    functions: frozenset[str]
    function_suffixes: str = ""  # A pattern: what may follow a function's name, as in sumIf.
    takes_lambda: frozenset[str] = frozenset()  # In its place, these call a function by name.
    hidden_names: str = ""  # A pattern: columns that no catalog lists, such as a row's file.
    table_functions: frozenset[str] = frozenset()  # Those that may stand where a table does.
    types: frozenset[str] | None = None  # Listed where a cast can name an object of the catalog.
    refused_words: frozenset[str] = frozenset()

    strings: str = CAUTIOUS_STRING
    quoted_names: str = DOUBLE_QUOTED
    quotes: str = '""'
    backslash_escapes: bool = False
    line_comment: str = r"--[^\r\n]*"
    nested_comments: bool = False
    symbols: str = ""  # Beyond those of every engine.

    source_words: frozenset[str] = words("from join lateral table")  # A table follows.
    allowed_ending: str = ""  # A pattern: the one clause that may follow a query.
    builtin_schema: str = ""  # Qualified with this, a call can only reach the engine's own code.
    pins_schema: bool = False  # Write the schema out, so that no search path has a say.
    in_reads_table: bool = False  # `x IN name`
    in_brackets_reads_table: bool = False  # `x IN (name)`
    arrow_chains_statements: bool = False  # `SELECT 1 ->> SHOW TABLES`
    unpivot_into: bool = False  # `UNPIVOT t ON a INTO NAME k`. No other INTO exists there.
    database_as_schema: bool = False  # `database.table`
    ctes_always_recursive: bool = False
    top_for_limit: bool = False  # `SELECT TOP 5`
    has_dual: bool = False  # `FROM DUAL` reads nothing.
    method_calls: bool = False  # `name.upper()`
    dots_split_quoted_names: bool = False  # `project.dataset.table` in one pair of quotes.

    def key(self, name: str, quoted: bool = True) -> str:
        """Equal for two spellings of one object. A name from the catalog counts as quoted."""
        if self.case == "exact" or (quoted and self.case != "ignore"):
            return name
        return name.translate(_UPPER) if self.case == "upper" else lower(name)

    def column_key(self, name: str, quoted: bool = True) -> str:
        """As `key`. MySQL and BigQuery mind the case of a table's name, but not of a column's."""
        if self.dialect in ("mysql", "bigquery"):
            return lower(name)
        return self.key(name, quoted)

    def has_function(self, name: str) -> bool:
        while name not in self.functions and self.function_suffixes:
            name, cut = re.subn(f"(?:{self.function_suffixes})$", "", name, count=1)
            if not cut:
                break
        return name in self.functions

    def quote(self, name: str) -> str:
        opening, closing = self.quotes[0], self.quotes[1]
        return opening + name.replace(closing, closing * 2) + closing

    def identifier(self, name: str) -> str:
        """The name, quoted only where it has to be."""
        plain = (
            re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)
            and self.key(name, quoted=False) == self.key(name)
            and name.lower() not in self._reserved
        )
        return name if plain else self.quote(name)

    def literal(self, text: str) -> str:
        text = text.replace("\0", "")
        if self.backslash_escapes:
            text = text.replace("\\", "\\\\")
        doubles_quotes = "''" in self.strings
        return "'" + text.replace("'", "''" if doubles_quotes else "\\'") + "'"

    @cached_property
    def _reserved(self) -> frozenset[str]:
        dialect = Dialect.get_or_raise(self.dialect)
        unparsable = (
            word
            for word, kind in dialect.tokenizer_class.KEYWORDS.items()
            if kind not in dialect.parser_class.ID_VAR_TOKENS and " " not in word
        )
        known = " ".join([*unparsable, *dialect.generator_class.RESERVED_KEYWORDS])
        return RESERVED | self.refused_words | words(known.lower())
