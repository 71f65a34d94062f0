"""How often a job has been started."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column(
        "datadesk_work", sa.Column("starts", sa.Integer(), nullable=False, server_default="0")
    )
