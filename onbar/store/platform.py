"""The platform library: versions that every tenant can read.

An id never changes its meaning for a tenant. One that the tenant published first stays its own, at every
version, and one that the platform published first cannot be taken.
"""

from sqlalchemy import Connection

from onbar.core.errors import UsageError
from onbar.store.database import Database
from onbar.store.library import built_in_ids
from onbar.store.versions import PLATFORM as PLATFORM
from onbar.store.versions import highest_version

NAMESPACE = "platform:"
"""Stands before an id that a platform's version depends on, so that no tenant's id can take its place."""


def publisher_of(connection: Connection, tenant: str, id: str) -> str:
    """The tenant under which the versions that `tenant` knows as `id` would be stored."""
    return PLATFORM if highest_version(connection, tenant, id) is None else tenant


def claim_id(database: Database, connection: Connection, tenant: str, id: str) -> None:
    """Raises if publishing under `id` would hide something that may already be pinned."""
    if highest_version(connection, tenant, id) is not None:
        return
    database.lock(connection, PLATFORM, "id", id)
    if tenant == PLATFORM and id in built_in_ids():
        raise UsageError(f'"{id}" is a built-in indicator; publish under another id, such as "our-{id}"')
    if highest_version(connection, PLATFORM, id) is not None:
        raise UsageError(f'"{id}" is in the platform library; publish under another id, such as "my-{id}"')
