"""Bars keep their trading dates and closing times. Blocks without them are read as format 0001 read them."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("onbar_bars", sa.Column("trading_dates", sa.LargeBinary))
    op.add_column("onbar_bars", sa.Column("close_times", sa.LargeBinary))
