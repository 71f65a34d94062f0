"""Grants from several sources, with rules; roles; and requests that can be made again."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

holders = sa.table(
    "datadesk_holders",
    sa.column("id"),
    sa.column("source"),
    sa.column("views", sa.JSON),
    sa.column("holdings", sa.JSON),
)
audit = sa.table(
    "datadesk_audit",
    *map(sa.column, ("seq", "kind", "outcome", "channel", "source", "user", "at")),
    sa.column("views", sa.JSON),
)


def upgrade() -> None:
    for name, empty in (("holdings", "[]"), ("roles", "{}")):
        column = sa.Column(name, sa.JSON(), nullable=False, server_default=empty)
        op.add_column("datadesk_holders", column)
    _convert_grants(op.get_bind())
    op.drop_column("datadesk_holders", "source")
    op.drop_column("datadesk_holders", "views")
    op.create_table(
        "datadesk_roles",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("grants", sa.JSON(), nullable=False),
    )
    op.create_table(
        "datadesk_breakages",
        sa.Column("holder", sa.Text(), primary_key=True),
        sa.Column("source", sa.Text(), primary_key=True),
        sa.Column("fingerprint", sa.Text(), primary_key=True),
    )
    op.add_column(
        "datadesk_requests", sa.Column("repeats", sa.Integer(), nullable=False, server_default="0")
    )


def _convert_grants(connection: sa.Connection) -> None:
    allowed = audit.select().where(audit.c.kind == "access", audit.c.outcome == "allowed")
    latest = {
        (entry.channel, entry.source, view): {"by": entry.user, "at": entry.at}
        for entry in connection.execute(allowed.order_by(audit.c.seq))
        for view in entry.views
    }
    for row in connection.execute(holders.select()).all():
        holdings = [
            {"grant": {"source": row.source, "view": view}, "until": until}
            | latest.get((row.id, row.source, view), {})
            for view, until in row.views.items()
        ]
        connection.execute(holders.update().where(holders.c.id == row.id).values(holdings=holdings))
