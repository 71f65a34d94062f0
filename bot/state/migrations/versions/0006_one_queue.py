"""DBOS runs every job and keeps its steps. A job that was under way starts again."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.drop_table("datadesk_steps")
    op.add_column(
        "datadesk_work",
        sa.Column("failed", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    # A new `run`, since DBOS ignores the id of a workflow that it already has.
    op.execute("UPDATE datadesk_work SET failed = (attempt > 1), queued = false, run = run || '-2'")
    with op.batch_alter_table("datadesk_work") as work:
        work.drop_index("ix_datadesk_work_lane")
        for column in ("priority", "attempt", "starts"):
            work.drop_column(column)
