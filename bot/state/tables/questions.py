"""Questions, their threads, and what people thought of the answers."""

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Column, Double, Index, Text

from bot.state.tables.base import Prose, Serial, metadata

threads = sa.Table(
    "datadesk_threads",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("thread_ts", Text, primary_key=True),
    Column("first_asker", Text, nullable=False),
    Column("mentions_only", Boolean, nullable=False),
)

questions = sa.Table(
    "datadesk_questions",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("channel", Text, nullable=False),
    Column("holder", Text, nullable=False),
    Column("thread_ts", Text, nullable=False),
    Column("ts", Text, nullable=False),
    Column("user", Text, nullable=False),
    Column("asked_at", Double, nullable=False, index=True),
    Column("turned_away", Text, nullable=False),
    Column("erased", Boolean, nullable=False, default=False),
    Column("text", Prose, nullable=False),
    Column("outcome", JSON(none_as_null=True)),
    Column("is_report", Boolean, nullable=False, server_default=sa.false()),
    # Why an admin should review it: "unanswered" or "marked". Empty once one has.
    Column("concern", Text, nullable=False, server_default="", index=True),
    Column("content", JSON, nullable=False, server_default="{}"),
    Column("token", Text, nullable=False, server_default=""),
    Index("ix_datadesk_questions_thread", "channel", "thread_ts"),
    Index("ix_datadesk_questions_user", "user", "asked_at"),
)

# A row for each table of a file, or for what could not be read. One with neither is being read.
attachments = sa.Table(
    "datadesk_attachments",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("question", Text, nullable=False, index=True),  # The first that it was read for.
    Column("key", Text, nullable=False, index=True),  # Like the next two, the `Shared`'s.
    Column("ts", Text, nullable=False, index=True),
    Column("user", Text, nullable=False),
    Column("note", Prose, nullable=False),
    Column("table", JSON(none_as_null=True)),
    Column("parquet", sa.LargeBinary),
)

feedback = sa.Table(
    "datadesk_feedback",
    metadata,
    Column("question", Text, primary_key=True),
    Column("user", Text, primary_key=True),
    Column("good", Boolean, nullable=False),
    Column("comment", Prose, nullable=False),
    Column("at", Double, nullable=False),
    Column("handled", Boolean, nullable=False, server_default=sa.false()),
)
