"""A working folder with a `.env`, in which commands read their settings as they do for people."""

import os
from contextlib import chdir, contextmanager
from unittest.mock import patch

from click.testing import CliRunner

from bot.cli.main import main
from bot.cli.settings import is_setting


def write_env(folder, values, more=""):
    path = folder / ".env"
    path.write_text("".join(f"{name}={value}\n" for name, value in values.items()) + more)
    path.chmod(0o600)
    return path


def without_settings():
    """The environment, less any setting of the developer's own."""
    return {name: value for name, value in os.environ.items() if not is_setting(name)}


@contextmanager
def working_in(folder, **exported):
    with chdir(folder), patch.dict(os.environ, without_settings() | exported, clear=True):
        yield


def run_in(folder, *arguments, input=None, **exported):
    with working_in(folder, **exported):
        return CliRunner().invoke(main, arguments, input, catch_exceptions=False)
