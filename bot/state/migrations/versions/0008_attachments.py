"""What a message holds beside its text, and the tables that were read from it."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    content = sa.Column("content", sa.JSON(), nullable=False, server_default="{}")
    op.add_column("datadesk_questions", content)
    op.create_table(
        "datadesk_attachments",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("question", sa.Text(), nullable=False, index=True),
        sa.Column("key", sa.Text(), nullable=False, index=True),
        sa.Column("ts", sa.Text(), nullable=False, index=True),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("table", sa.JSON(none_as_null=True)),
        sa.Column("parquet", sa.LargeBinary()),
    )
