"""When each watch first started and from which source, and the alerts that wait for delivery."""

import hashlib
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select

from onbar.store.schema import alerts, watches
from onbar.store.store import Store


def first_start(store: Store, digest: str, now: int) -> int:
    with store._database.write(store.tenant, "collection", digest) as connection:
        return record_start(connection, store.tenant, digest, now)


def record_start(connection: Connection, tenant: str, digest: str, now: int) -> int:
    """Returns the first start, which is `now` unless there was an earlier one."""
    found = connection.scalar(select(watches.c.started_at).filter_by(tenant=tenant, digest=digest))
    if found is None:
        connection.execute(watches.insert().values(tenant=tenant, digest=digest, started_at=now))
    return now if found is None else int(found)


def record_source(connection: Connection, tenant: str, digest: str, source: str, now: int) -> None:
    """The source of an unpublished flow has a row of its own, beside its collection's."""
    record_start(connection, tenant, _source_key(digest, source), now)


def has_other_source(store: Store, digest: str, source: str) -> bool:
    query = select(watches.c.digest).filter_by(tenant=store.tenant)
    with store._database.read() as connection:
        found = connection.scalars(query.where(watches.c.digest.startswith(f"{digest}:"))).all()
    return any(key != _source_key(digest, source) for key in found)


def _source_key(digest: str, source: str) -> str:
    return f"{digest}:{hashlib.sha256(source.encode()).hexdigest()}"


def add_alerts(connection: Connection, tenant: str, queue: str, bodies: Sequence[dict[str, Any]]) -> None:
    if bodies:
        connection.execute(alerts.insert(), [{"tenant": tenant, "queue": queue, "body": b} for b in bodies])


def pending_alerts(store: Store, queues: Sequence[str], limit: int) -> dict[int, dict[str, Any]]:
    query = select(alerts).filter_by(tenant=store.tenant).where(alerts.c.queue.in_(queues))
    with store._database.read() as connection:
        return {row.id: row.body for row in connection.execute(query.order_by(alerts.c.id).limit(limit))}


def remove_alerts(store: Store, ids: Sequence[int]) -> None:
    with store._database.write(store.tenant, "alerts") as connection:
        connection.execute(alerts.delete().filter_by(tenant=store.tenant).where(alerts.c.id.in_(ids)))
