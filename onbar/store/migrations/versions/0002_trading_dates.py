"""Bars keep their trading dates and closing times, and a collection what its run processes before its start.

Blocks of bars without those are read as format 0001 read them. A flow keeps its market and params, and
a revision who saved it. A collection keeps the other symbols, the extra columns and the tick size of its run.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("onbar_flows", sa.Column("settings", sa.Text))
    op.add_column("onbar_flows", sa.Column("note_changes", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("onbar_revisions", sa.Column("author", sa.Text))
    op.add_column("onbar_revisions", sa.Column("restored_from", sa.Integer))
    op.add_column("onbar_bars", sa.Column("trading_dates", sa.LargeBinary))
    op.add_column("onbar_bars", sa.Column("close_times", sa.LargeBinary))
    # Format 0001 ran only the declared warm-up before a collection's start.
    op.add_column(
        "onbar_collections", sa.Column("warmup", sa.Text, nullable=False, server_default="declared")
    )
    op.add_column("onbar_collections", sa.Column("tick_size", sa.Double))
    op.add_column("onbar_bars", sa.Column("extra", sa.LargeBinary))
    owner = sa.ForeignKey("onbar_collections.id", name="onbar_other_bars_collection", ondelete="CASCADE")
    op.create_table(
        "onbar_other_bars",
        sa.Column("tenant", sa.Text, nullable=False),
        sa.Column("collection_id", sa.BigInteger, owner, primary_key=True, autoincrement=False),
        sa.Column("symbol", sa.Text, primary_key=True),
        sa.Column("first_index", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("timeframe", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.Column("trading_dates", sa.LargeBinary),
        sa.Column("close_times", sa.LargeBinary),
        sa.Column("extra", sa.LargeBinary),
    )
    op.create_table(
        "onbar_watches",
        sa.Column("tenant", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("started_at", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "onbar_alerts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("tenant", sa.Text, nullable=False),
        sa.Column("queue", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    _add_what_quotas_need()


def _add_what_quotas_need() -> None:
    op.create_table(
        "onbar_streams",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("tenant", sa.Text, nullable=False),
        sa.Column("expires_at", sa.BigInteger, nullable=False),
    )
    op.create_index("onbar_streams_tenant", "onbar_streams", ["tenant"])
    op.add_column(
        "onbar_collections", sa.Column("event_bytes", sa.BigInteger, nullable=False, server_default="0")
    )
    text = "event || label || coalesce(subtitle, '') || payload"
    size = (
        f"length(CAST({text} AS BLOB))" if op.get_bind().dialect.name == "sqlite" else f"octet_length({text})"
    )
    op.execute(
        f"UPDATE onbar_collections SET event_bytes = (SELECT coalesce(sum(64 + {size}), 0) "
        "FROM onbar_events WHERE collection_id = onbar_collections.id)"
    )
