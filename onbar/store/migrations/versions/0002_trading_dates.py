"""Bars keep their trading dates and closing times, and a collection what its run processes before its start.

Blocks of bars without those are read as format 0001 read them. A flow keeps its market and params, and
a revision who saved it.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("onbar_flows", sa.Column("settings", sa.Text))
    op.add_column("onbar_revisions", sa.Column("author", sa.Text))
    op.add_column("onbar_revisions", sa.Column("restored_from", sa.Integer))
    op.add_column("onbar_bars", sa.Column("trading_dates", sa.LargeBinary))
    op.add_column("onbar_bars", sa.Column("close_times", sa.LargeBinary))
    # Format 0001 ran only the declared warm-up before a collection's start.
    op.add_column(
        "onbar_collections", sa.Column("warmup", sa.Text, nullable=False, server_default="declared")
    )
