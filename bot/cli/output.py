"""Printing for people and for programs."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tools.wording import spelt_out

as_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def say(text: str, *, err: bool = False) -> None:
    click.echo(_printable(text), err=err)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], empty: str = "") -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(Text(_printable(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_printable(spelt_out(cell, ""))) for cell in row))
    # A pipe has no width, and whatever reads it wants a row on one line.
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    console.print(table if table.rows else Text(empty))


def _printable(text: str) -> str:
    """Text from a model or a database must not drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "�", text)
