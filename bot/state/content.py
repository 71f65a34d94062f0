"""What a message holds beside its text. It is stored, so a change needs a default."""

from pydantic import BaseModel


class Shared(BaseModel, frozen=True):
    """A file or a pasted table."""

    key: str  # Slack's id of a file.
    name: str
    ts: str = ""  # Its message.
    user: str = ""
    address: str = ""  # Where a file is, if that is known.
    size: int = 0
    pasted: str = ""  # A pasted table's cells, with tabs between them.


class Content(BaseModel, frozen=True):
    quotes: list[str] = []  # Forwarded messages, cards, previews and the start of pasted tables.
    shared: list[Shared] = []
    unread: list[str] = []  # What a person sees there and the model will not.

    def __bool__(self) -> bool:
        return bool(self.quotes or self.shared or self.unread)
