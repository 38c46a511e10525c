"""The tables as they are now. Any change needs a migration and a new FORMAT.

Names start with `onbar_`, so that they can share a PostgreSQL database with a host's own tables.
Times are epoch milliseconds.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

from onbar.store.columns import AnyJson, AnyText

FORMAT = "0002"
"""The newest migration. They are numbered, so a store's age shows without importing Alembic."""
FORMAT_TABLE = "onbar_format"

metadata = MetaData()


def _key(name: str, type: Any) -> Column[Any]:
    return Column(name, type, primary_key=True, autoincrement=False)


def _required(name: str, type: Any) -> Column[Any]:
    return Column(name, type, nullable=False)


def _flow_part(name: str, *columns: Column[Any]) -> Table:
    owner = ForeignKeyConstraint(
        ["tenant", "flow_id"], [flows.c.tenant, flows.c.id], name=f"{name}_flow", ondelete="CASCADE"
    )
    return Table(name, metadata, _key("tenant", AnyText), _key("flow_id", AnyText), *columns, owner)


def _collection_part(name: str, *columns: Column[Any], **options: Any) -> Table:
    owner = ForeignKey(collections.c.id, name=f"{name}_collection", ondelete="CASCADE")
    collection_id = Column("collection_id", BigInteger, owner, primary_key=True, autoincrement=False)
    return Table(name, metadata, _required("tenant", AnyText), collection_id, *columns, **options)


flows = Table(
    "onbar_flows",
    metadata,
    _key("tenant", AnyText),
    _key("id", AnyText),
    Column("title", AnyText),
    _required("revision", Integer),
    _required("changes", BigInteger),
    Column("chart", AnyJson),
    Column("viewport", AnyJson),
    _required("created_at", BigInteger),
    _required("updated_at", BigInteger),
    Column("settings", AnyJson),
    Column("note_changes", BigInteger, nullable=False, server_default="0"),
)

revisions = _flow_part(
    "onbar_revisions",
    _key("revision", Integer),
    _required("files", AnyJson),
    _required("saved_at", BigInteger),
    Column("author", AnyText),
    Column("restored_from", Integer),
)

approvals = _flow_part(
    "onbar_approvals",
    _key("indicator_id", AnyText),
    _key("version", Integer),
    _required("status", Text),
    _required("reason", AnyText),
    _required("requested_at", BigInteger),
    Column("decided_at", BigInteger),
)

notes = _flow_part("onbar_notes", _key("name", AnyText), _required("value", AnyJson))

versions = Table(
    "onbar_versions",
    metadata,
    _key("tenant", AnyText),
    _key("id", AnyText),
    _key("version", Integer),
    _required("digest", Text),
    # No foreign key: a version outlives the draft that it came from.
    Column("flow_id", AnyText),
    Column("flow_revision", Integer),
    _required("published_at", BigInteger),
    _required("manifest", AnyJson),
    _required("files", AnyJson),
)

collections = Table(
    "onbar_collections",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _required("tenant", AnyText),
    _required("published_id", AnyText),
    _required("version", Integer),
    _required("params", AnyJson),
    _required("symbol", AnyText),
    _required("timeframe", Text),
    # A digest of the five columns above, which could be too long for an index.
    _required("digest", Text),
    # Still being written, or left by a collect that was killed. No query sees it.
    _required("staged", Boolean),
    # Declarations can depend on params, so the version's manifest will not do.
    _required("manifest", AnyJson),
    _required("first_bar_time", BigInteger),
    _required("start_time", BigInteger),
    _required("last_bar_time", BigInteger),
    _required("end_time", BigInteger),
    _required("bars", BigInteger),
    _required("events", BigInteger),
    _required("updated_at", BigInteger),
    Column("warmup", Text, nullable=False, server_default="declared"),
    Column("tick_size", Double),
    Column("event_bytes", BigInteger, nullable=False, server_default="0"),
    Index("onbar_collections_published", "tenant", "published_id"),
    # The migration gives PostgreSQL the same condition. Naming it here would import that whole dialect.
    Index("onbar_collections_live", "tenant", "digest", unique=True, sqlite_where=text("NOT staged")),
    # Writers detect each other by id, so an id is never used twice.
    sqlite_autoincrement=True,
)

bar_blocks = _collection_part(
    "onbar_bars",
    _key("first_index", BigInteger),
    _required("data", LargeBinary),
    Column("trading_dates", LargeBinary),
    Column("close_times", LargeBinary),
    Column("extra", LargeBinary),
)

other_bar_blocks = _collection_part(
    "onbar_other_bars",
    _key("symbol", AnyText),
    _key("first_index", BigInteger),
    _required("timeframe", Text),
    _required("data", LargeBinary),
    Column("trading_dates", LargeBinary),
    Column("close_times", LargeBinary),
    Column("extra", LargeBinary),
)

events = _collection_part(
    "onbar_events",
    _key("bar_time", BigInteger),
    _key("position", BigInteger),
    _required("event", AnyText),
    _required("intent", Text),
    _required("label", AnyText),
    Column("subtitle", AnyText),
    _required("bar_index", BigInteger),
    _required("known_at", BigInteger),
    _required("start", BigInteger),
    _required("price", Double),
    _required("payload", AnyJson),
    sqlite_with_rowid=False,
)

watches = Table(
    "onbar_watches",
    metadata,
    _key("tenant", AnyText),
    _key("digest", Text),
    _required("started_at", BigInteger),
)

alerts = Table(
    "onbar_alerts",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _required("tenant", AnyText),
    _required("queue", Text),
    _required("body", AnyJson),
    sqlite_autoincrement=True,
)

streams = Table(
    "onbar_streams",
    metadata,
    _key("id", Text),
    _required("tenant", AnyText),
    _required("expires_at", BigInteger),
    Index("onbar_streams_tenant", "tenant"),
)
