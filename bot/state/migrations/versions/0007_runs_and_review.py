"""How a schedule's last runs went, what admins have to review, and what questions cost."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table, name, kind, default in (
        ("schedules", "run_state", sa.JSON(), "{}"),
        ("questions", "concern", sa.Text(), ""),
        ("questions", "is_report", sa.Boolean(), sa.false()),
        ("feedback", "handled", sa.Boolean(), sa.false()),
        ("verified", "only_for_eval", sa.Boolean(), sa.false()),
    ):
        column = sa.Column(name, kind, nullable=False, server_default=default)
        op.add_column(f"datadesk_{table}", column)
    op.create_index("ix_datadesk_questions_concern", "datadesk_questions", ["concern"])
    op.add_column("datadesk_audit", sa.Column("cost", sa.Double()))
