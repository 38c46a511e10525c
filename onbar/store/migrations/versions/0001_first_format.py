"""The first format. A released migration never changes, so it shares no code with schema.py."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_flows()
    _create_versions()
    _create_collections()


def _not_null(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, type, nullable=False) for name, type in types.items()]


def _create_flows() -> None:
    op.create_table(
        "onbar_flows",
        *_not_null(tenant=sa.Text, id=sa.Text),
        sa.Column("title", sa.Text),
        *_not_null(revision=sa.Integer, changes=sa.BigInteger),
        sa.Column("chart", sa.Text),
        sa.Column("viewport", sa.Text),
        *_not_null(created_at=sa.BigInteger, updated_at=sa.BigInteger),
        sa.PrimaryKeyConstraint("tenant", "id"),
    )
    _create_flow_part(
        "onbar_revisions",
        ["revision"],
        *_not_null(revision=sa.Integer, files=sa.Text, saved_at=sa.BigInteger),
    )
    _create_flow_part(
        "onbar_approvals",
        ["indicator_id", "version"],
        *_not_null(indicator_id=sa.Text, version=sa.Integer, status=sa.Text, reason=sa.Text),
        *_not_null(requested_at=sa.BigInteger),
        sa.Column("decided_at", sa.BigInteger),
    )
    _create_flow_part("onbar_notes", ["name"], *_not_null(name=sa.Text, value=sa.Text))


def _create_flow_part(table: str, key: list[str], *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        *_not_null(tenant=sa.Text, flow_id=sa.Text),
        *columns,
        sa.PrimaryKeyConstraint("tenant", "flow_id", *key),
        sa.ForeignKeyConstraint(
            ["tenant", "flow_id"],
            ["onbar_flows.tenant", "onbar_flows.id"],
            name=f"{table}_flow",
            ondelete="CASCADE",
        ),
    )


def _create_versions() -> None:
    op.create_table(
        "onbar_versions",
        *_not_null(tenant=sa.Text, id=sa.Text, version=sa.Integer, digest=sa.Text),
        sa.Column("flow_id", sa.Text),
        sa.Column("flow_revision", sa.Integer),
        *_not_null(published_at=sa.BigInteger, manifest=sa.Text, files=sa.Text),
        sa.PrimaryKeyConstraint("tenant", "id", "version"),
    )


def _create_collections() -> None:
    big = sa.BigInteger
    op.create_table(
        "onbar_collections",
        sa.Column("id", big().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *_not_null(tenant=sa.Text, published_id=sa.Text, version=sa.Integer, params=sa.Text),
        *_not_null(symbol=sa.Text, timeframe=sa.Text, digest=sa.Text, staged=sa.Boolean, manifest=sa.Text),
        *_not_null(first_bar_time=big, start_time=big, last_bar_time=big, end_time=big),
        *_not_null(bars=big, events=big, updated_at=big),
        sqlite_autoincrement=True,
    )
    op.create_index("onbar_collections_published", "onbar_collections", ["tenant", "published_id"])
    op.create_index(
        "onbar_collections_live",
        "onbar_collections",
        ["tenant", "digest"],
        unique=True,
        sqlite_where=sa.text("NOT staged"),
        postgresql_where=sa.text("NOT staged"),
    )
    _create_collection_part("onbar_bars", ["first_index"], *_not_null(first_index=big, data=sa.LargeBinary))
    _create_collection_part(
        "onbar_events",
        ["bar_time", "position"],
        *_not_null(bar_time=big, position=big, event=sa.Text, intent=sa.Text, label=sa.Text),
        sa.Column("subtitle", sa.Text),
        *_not_null(bar_index=big, known_at=big, start=big, price=sa.Double, payload=sa.Text),
        sqlite_with_rowid=False,
    )


def _create_collection_part(table: str, key: list[str], *columns: sa.Column[Any], **options: Any) -> None:
    op.create_table(
        table,
        *_not_null(tenant=sa.Text, collection_id=sa.BigInteger),
        *columns,
        sa.PrimaryKeyConstraint("collection_id", *key),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["onbar_collections.id"], name=f"{table}_collection", ondelete="CASCADE"
        ),
        **options,
    )
