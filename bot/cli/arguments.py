"""Arguments and options that several commands share."""

from collections.abc import Iterable

import click

from bot.access.names import could_be_id_or_name
from bot.cli.output import say
from bot.cli.wiring import Parts
from bot.state.questions import TERMINAL
from tools.errors import SetupError

source_option = click.option("--source", default="", metavar="NAME", help="Which database.")
channel_option = click.option(
    "--channel", default=TERMINAL, show_default=True, metavar="ID", help="Whose grants apply."
)


class ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and (args[0] in self.commands or args[0] in ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["list", *args])


def find_holder(parts: Parts, typed: str) -> str:
    """As `Parts.holder`, but a word such as GENERAL is an ID only if no channel has that name."""
    word = typed.strip()
    if could_be_id_or_name(word):
        try:
            if parts.settings.slack_bot_token:
                _ = parts.slack.me  # Gives up sooner than the look-up if Slack is out of reach.
            return parts.holder(f"#{word}")
        except SetupError:
            if word.upper().startswith("D"):  # No grant is held under such an ID.
                raise
            say(f'Could not find a channel "#{word.lower()}", so taking it for an ID.', err=True)
    return parts.holder(word)


class Names:
    """Channels' and people's names, if Slack can be asked."""

    def __init__(self, parts: Parts, ids: Iterable[str]) -> None:
        wanted = set(ids) - {TERMINAL, ""}
        can_ask = wanted and parts.settings.slack_bot_token
        self.known = parts.directory.names(wanted) if can_ask else {}

    def label(self, id: str) -> str:
        return f"{self.known[id]} ({id})" if id in self.known else id


def label_of(parts: Parts, id: str) -> str:
    return Names(parts, [id]).label(id)
