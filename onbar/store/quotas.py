"""What a tenant has stored, and the refusal of a write that would pass its quota."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ColumnElement, Connection, LargeBinary, Select, Table, cast, func, literal, select

from onbar.core.errors import QuotaError
from onbar.core.quota import Quota
from onbar.store import schema
from onbar.store.columns import now_ms
from onbar.store.database import Database
from onbar.store.sqlite import WAIT_SECONDS

_ROW_BYTES = 64
_STAGED_COUNTS_FOR_MS = 3_600_000
_OWN_COLUMNS = {
    schema.flows: ("title", "chart", "settings"),
    schema.revisions: ("files",),
    schema.approvals: ("reason",),
    schema.notes: ("value",),
    schema.versions: ("files", "manifest"),
    schema.alerts: ("body",),
}
_BLOCK_COLUMNS = ("data", "trading_dates", "close_times", "extra")
_EVENT_COLUMNS = ("event", "label", "subtitle", "payload")


def stored_bytes(connection: Connection, tenant: str) -> int:
    collections = schema.collections
    # What a killed collect left is removed only by a later one, which it must not keep from running.
    is_kept = ~collections.c.staged | (collections.c.updated_at > now_ms() - _STAGED_COUNTS_FOR_MS)
    counted = (collections.c.tenant == tenant) & is_kept
    sums = [
        *(
            _size(connection, table, names).where(table.c.tenant == tenant)
            for table, names in _OWN_COLUMNS.items()
        ),
        *(
            _size(connection, table, _BLOCK_COLUMNS).where(
                table.c.collection_id.in_(select(collections.c.id).where(counted))
            )
            for table in (schema.bar_blocks, schema.other_bar_blocks)
        ),
        _size(connection, collections, ("params", "manifest")).where(counted),
        select(func.sum(collections.c.event_bytes)).where(counted),
    ]
    row = connection.execute(select(*(each.scalar_subquery() for each in sums))).one()
    return sum(int(each or 0) for each in row)


def event_bytes(connection: Connection, *wanted: ColumnElement[bool]) -> int:
    """Events are too many to measure at each write, so their collection keeps the sum."""
    return int(connection.scalar(_size(connection, schema.events, _EVENT_COLUMNS).where(*wanted)) or 0)


def _size(connection: Connection, table: Table, names: tuple[str, ...]) -> Select[Any]:
    size: ColumnElement[Any] = literal(_ROW_BYTES)
    for column in (table.c[name] for name in names):
        if connection.dialect.name != "sqlite":
            length = func.octet_length(column)
        else:
            # SQLite counts a text's characters, and knows a blob's length without reading it.
            length = func.length(
                column if isinstance(column.type, LargeBinary) else cast(column, LargeBinary)
            )
        size = size + func.coalesce(length, 0)
    return select(func.sum(size)).select_from(table)


@contextmanager
def write_within(
    quota: Quota, database: Database, tenant: str, *subject: str, wait_seconds: float = WAIT_SECONDS
) -> Iterator[Connection]:
    """`Database.write`, undone if it leaves the tenant with more than before, and more than its quota."""
    with database.write(tenant, *subject, wait_seconds=wait_seconds) as connection:
        if quota.stored_mb is None:
            yield connection
            return
        database.lock(connection, tenant, "quota")
        before = stored_bytes(connection, tenant)
        yield connection
        after = stored_bytes(connection, tenant)
        if after > max(before, quota.stored_mb << 20):
            raise QuotaError(
                f"nothing was saved: that would store {after:,} bytes, and Quota.stored_mb allows "
                f"{quota.stored_mb:,} MB ({quota.stored_mb << 20:,}); delete a flow, with its history, or "
                "collected events",
                "stored_mb",
                quota.stored_mb,
            )


def require_room_for_flow(quota: Quota, database: Database, connection: Connection, tenant: str) -> None:
    if quota.flows is None:
        return
    database.lock(connection, tenant, "quota")
    held = connection.scalar(select(func.count()).select_from(schema.flows).filter_by(tenant=tenant))
    if (held or 0) >= quota.flows:
        message = f"no flow was created: Quota.flows allows {quota.flows:,}"
        raise QuotaError(message + ("; delete one first" if quota.flows else ""), "flows", quota.flows)
