"""Arguments and options that several commands share."""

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
