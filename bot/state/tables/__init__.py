"""The bot's own tables. Times are Unix seconds. A change here needs a migration."""

from bot.state.tables import access, knowledge, people, questions, work
from bot.state.tables.base import metadata

__all__ = ["access", "knowledge", "metadata", "people", "questions", "work"]
