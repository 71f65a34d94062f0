"""What Slack has said of people and of channels' audiences."""

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Double, Text

from bot.state.tables.base import Prose, Serial, metadata

people = sa.Table(
    "datadesk_people",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Prose, nullable=False),
    Column("admin", Boolean, nullable=False),
    Column("guest", Boolean, nullable=False),
    Column("outsider", Boolean, nullable=False),
    Column("timezone", Text, nullable=False),
    Column("checked_at", Double, nullable=False),
)

audiences = sa.Table(
    "datadesk_audiences",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("group_dm", Boolean, nullable=False),
    Column("guests", Boolean, nullable=False),
    Column("external", Boolean, nullable=False),
    Column("checked_at", Double, nullable=False),
)

# What has happened to a channel since its audience was checked.
audience_changes = sa.Table(
    "datadesk_audience_changes",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("channel", Text, nullable=False, index=True),
    Column("newcomer", Text),  # Null: look at everyone again.
)
