"""Tokens for MCP, where they are allowed, and which one asked."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for table in ("datadesk_questions", "datadesk_audit"):
        op.add_column(table, sa.Column("token", sa.Text(), nullable=False, server_default=""))
    op.create_table("datadesk_token_holders", sa.Column("holder", sa.Text(), primary_key=True))
    op.create_table(
        "datadesk_tokens",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False, unique=True),
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("user", "holder", "name", "ended")
        ),
        *(
            sa.Column(name, sa.Double(), nullable=False)
            for name in ("created_at", "expires_at", "checked_at")
        ),
    )
