"""Published versions. Rows are only ever added."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from onbar.core.definition import Definition
from onbar.core.manifest import Manifest
from onbar.store.columns import now_ms
from onbar.store.schema import versions

PLATFORM = ""
"""The `tenant` of the platform library's rows. A real tenant's name is never blank."""


@dataclass(frozen=True)
class Version:
    """A published version. `Store.resolve` gives its files."""

    id: str
    version: int
    manifest: Manifest
    digest: str
    published_at: int
    flow_id: str | None = None
    flow_revision: int | None = None
    """With `flow_id`, the draft that it came from, if it came from one."""
    platform: bool = False
    """Whether it is of the platform library."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "version": self.version,
            "kind": self.manifest.kind,
            "name": self.manifest.name,
            "digest": self.digest,
            "published_at": self.published_at,
            "flow_id": self.flow_id,
            "flow_revision": self.flow_revision,
        }


def read_versions(connection: Connection, tenant: str, wanted: ColumnElement[bool]) -> list[Version]:
    columns = [column for column in versions.c if column.name not in ("tenant", "files")]
    rows = connection.execute(select(*columns).where(versions.c.tenant == tenant, wanted)).mappings()
    found = [_version(dict(row), tenant) for row in rows]
    # Sorted here, because the databases order text differently.
    return sorted(found, key=lambda each: (each.id, each.version))


def _version(row: dict[str, Any], tenant: str) -> Version:
    return Version(
        **{**row, "manifest": Manifest.model_validate(row["manifest"])}, platform=tenant == PLATFORM
    )


def is_latest() -> ColumnElement[bool]:
    later = versions.alias("later")
    same_id = (later.c.tenant == versions.c.tenant) & (later.c.id == versions.c.id)
    return ~select(later.c.version).where(same_id, later.c.version > versions.c.version).exists()


def highest_version(connection: Connection, tenant: str, id: str) -> int | None:
    highest: int | None = connection.scalar(
        select(func.max(versions.c.version)).where(versions.c.tenant == tenant, versions.c.id == id)
    )
    return highest


def add_version(
    connection: Connection,
    tenant: str,
    id: str,
    definition: Definition,
    manifest: Manifest,
    flow_id: str | None = None,
    flow_revision: int | None = None,
) -> Version:
    """The caller has checked the definition, and is the only writer of this tenant's versions."""
    row = {
        "id": id,
        "version": (highest_version(connection, tenant, id) or 0) + 1,
        "manifest": manifest.model_dump(),
        "digest": definition.digest,
        "published_at": now_ms(),
        "flow_id": flow_id,
        "flow_revision": flow_revision,
    }
    connection.execute(versions.insert().values(tenant=tenant, files=definition.files, **row))
    return _version(row, tenant)
