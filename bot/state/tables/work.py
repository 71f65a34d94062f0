"""Work that is owed, and what has been posted."""

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Column, Double, Integer, Text

from bot.state.tables.base import Serial, metadata

# Everything that is still owed to someone. A row goes when its work is done.
work = sa.Table(
    "datadesk_work",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("channel", Text, nullable=False, index=True),
    Column("lane", Text, nullable=False, index=True),  # One lane's work runs singly, in order.
    Column("priority", Integer),  # Questions only; lower goes first.
    Column("run", Text, nullable=False),  # The queue's id for this attempt.
    Column("attempt", Integer, nullable=False, default=1),
    Column("queued", Boolean, nullable=False, default=False),
    Column("stopped", Boolean, nullable=False, default=False),
    Column("starts", Integer, nullable=False, server_default="0"),  # Of this attempt, on SQLite.
)

steps = sa.Table(
    "datadesk_steps",
    metadata,
    Column("job", Text, sa.ForeignKey(work.c.id, ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("output", JSON, nullable=False),
)

posts = sa.Table(
    "datadesk_posts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("intent_at", Double, nullable=False),
    Column("ts", Text),
    Column("progress_of", Text, index=True),  # A question's id, while the post says "working".
)
