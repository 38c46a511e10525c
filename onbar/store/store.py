"""One tenant's view of a store."""

import copy
import os
import shlex
from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, Self

from sqlalchemy import Connection, select

from onbar.core.definition import Definition
from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError
from onbar.core.quota import Quota, checked_quota
from onbar.store.columns import checked_name, is_serial, now_ms
from onbar.store.concealed import ConcealedDatabase
from onbar.store.database import Database
from onbar.store.flow import STATE_COLUMNS, Draft, Flow, FlowState, count_change
from onbar.store.leases import StreamLeases
from onbar.store.library import LibraryEntry, built_in_entry, built_in_ids, latest_built_in
from onbar.store.location import locate
from onbar.store.platform import NAMESPACE, PLATFORM, claim_id, publisher_of
from onbar.store.publishing import check_id, checked_manifest, refuse_hiding, refuse_unapproved
from onbar.store.quotas import require_room_for_flow, stored_bytes, write_within
from onbar.store.schema import approvals, flows, notes, revisions, versions
from onbar.store.search import rank
from onbar.store.versions import Version, add_version, highest_version, is_latest, read_versions
from onbar.store.watcher import announce

if TYPE_CHECKING:
    from onbar.runtime import Runtime


class Store:
    """Flows, published versions and events. Safe from threads and processes; also a `Resolver`."""

    def __init__(
        self,
        location: str | os.PathLike[str] | None = None,
        *,
        tenant: str = "default",
        quota: Quota | None = None,
    ) -> None:
        """`location` is a SQLite path or a PostgreSQL URL; by default ONBAR_STORE, or the user's own file.

        A new store is created, and an older one is brought up to date. `quota` is each tenant's.
        """
        self.tenant = checked_name("a tenant", tenant)
        self.quota = checked_quota(quota)
        self._database = Database(locate(location))
        self._leases = StreamLeases(self._database)
        self._owns_database = True
        self.shows_location = False
        """Whether a suggested command has `--store`. A host's tenants are not to learn where it is."""

    @property
    def location(self) -> str:
        """The path or URL, without its password."""
        return self._database.location.name

    def approve_command(self, flow_id: str, id: str) -> str:
        """The command line by which the user approves an indicator."""
        store = ["--store", self._database.location.argument()] if self.shows_location else []
        tenant = [] if self.tenant == "default" else ["--tenant", self.tenant]
        return shlex.join(["onbar", "approve", id, "--flow", flow_id, *store, *tenant])

    def for_tenant(self, tenant: str, *, quota: Quota | None = None) -> Self:
        """Another tenant's view, on this store's connections. It costs nothing and needs no closing.

        Unless it is given a `quota`, it has this view's.
        """
        view = copy.copy(self)
        view.quota = checked_quota(quota or self.quota)
        view.tenant = checked_name("a tenant", tenant)
        view._owns_database = False
        return view

    def concealed(self) -> Self:
        """A view whose errors do not say where the store is. What they leave out is logged."""
        view = self.for_tenant(self.tenant)
        view._database = ConcealedDatabase(self._database)
        view.shows_location = False
        return view

    def platform_library(self) -> Self:
        """The host's view for publishing what every tenant can search and pin. No tenant's name gives it."""
        view = self.for_tenant("default", quota=Quota())
        view.tenant = PLATFORM
        return view

    def stored_bytes(self) -> int:
        """What counts against `Quota.stored_mb`."""
        with self._database.read() as connection:
            return stored_bytes(connection, self.tenant)

    def hold_stream(self, tenant: str, most: int) -> AbstractContextManager[None]:
        """For `Runtime.for_tenant(store=)`: one of that tenant's places, over all processes."""
        return self._leases.hold(self._database, checked_name("a tenant", tenant), most)

    def close(self) -> None:
        if self._owns_database:
            self._leases.close()
            self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Store({self.location!r}, tenant={self.tenant!r})"

    def flow(self, id: str, *, create: bool = False) -> Flow:
        """An unknown id is an error, unless `create` asks for a new flow, with no files, at revision 0."""
        flow = Flow(self._database, self.tenant, id, self.quota)
        with self._database.read() as connection:
            if self._has_flow(connection, id):
                return flow
        if not create:
            repair = did_you_mean(id, (state.id for state in self.flows()))
            raise UsageError(
                f'there is no flow "{id}" in {self.location}; {repair or "`onbar flows` lists what there is"}'
            )
        with write_within(self.quota, self._database, self.tenant, "flow", id) as connection:
            if not self._has_flow(connection, id):
                require_room_for_flow(self.quota, self._database, connection, self.tenant)
                now = now_ms()
                row = {"revision": 0, "changes": 0, "created_at": now, "updated_at": now}
                connection.execute(flows.insert().values(tenant=self.tenant, id=id, **row))
        return flow

    def _has_flow(self, connection: Connection, id: str) -> bool:
        return connection.scalar(select(flows.c.id).filter_by(tenant=self.tenant, id=id)) is not None

    def flows(self) -> list[FlowState]:
        """By id."""
        with self._database.read() as connection:
            rows = connection.execute(select(*STATE_COLUMNS).filter_by(tenant=self.tenant))
            return sorted((FlowState(*row) for row in rows), key=lambda state: state.id)

    def rename_flow(self, id: str, new_id: str) -> Flow:
        """Moves all of it to an unused id. Handles on the old id act as on a deleted flow."""
        self.flow(id)
        renamed = Flow(self._database, self.tenant, new_id, self.quota)
        if new_id == id:
            return renamed
        with self._database.write(self.tenant, "flow", id) as connection:
            if self._has_flow(connection, new_id):
                raise UsageError(f'there is already a flow "{new_id}"; choose another id')
            row = connection.execute(select(flows).filter_by(tenant=self.tenant, id=id)).mappings().first()
            if row is None:
                raise UsageError(f'the flow "{id}" has been deleted')
            connection.execute(flows.insert(), {**row, "id": new_id})
            for table in (revisions, approvals, notes, versions):
                owned = table.update().filter_by(tenant=self.tenant, flow_id=id)
                connection.execute(owned.values(flow_id=new_id))
            connection.execute(flows.delete().filter_by(tenant=self.tenant, id=id))
            announce(connection, self.tenant, id)
            count_change(connection, self.tenant, new_id)
        return renamed

    def delete_flow(self, id: str) -> None:
        """Deletes its drafts, approvals, chart and notes. What was published from it stays."""
        self.flow(id)
        with self._database.write(self.tenant, "flow", id) as connection:
            connection.execute(flows.delete().filter_by(tenant=self.tenant, id=id))
            announce(connection, self.tenant, id)

    def publish(
        self,
        definition: Definition | Draft | Mapping[str, str] | str | os.PathLike[str],
        id: str,
        *,
        runtime: "Runtime | None" = None,
    ) -> Version:
        """Makes it the next version of `id`, for ever. `definition` is a draft, or what `onbar.load` takes.

        Raises InvalidDefinitionError for a lint or type error, or a draft's unapproved indicator.
        """
        from onbar.linker import load

        check_id(id)
        draft = definition if isinstance(definition, Draft) else None
        loaded = definition.definition if isinstance(definition, Draft) else load(definition)
        manifest = checked_manifest(loaded, runtime, self)
        if draft:
            unapproved = self.flow(draft.flow_id).unapproved(manifest)
            refuse_unapproved(unapproved, partial(self.approve_command, draft.flow_id))
        origin = (draft.flow_id, draft.revision) if draft else (None, None)
        with write_within(self.quota, self._database, self.tenant, "versions") as connection:
            claim_id(self._database, connection, self.tenant, id)
            if id in built_in_ids() and highest_version(connection, self.tenant, id) is None:
                others = read_versions(connection, self.tenant, versions.c.id != id)
                refuse_hiding(id, [manifest, *(each.manifest for each in others)])
            for flow_id in {id, origin[0] or id}:
                count_change(connection, self.tenant, flow_id)
            return add_version(connection, self.tenant, id, loaded, manifest, *origin)

    def resolve(self, id: str, version: int) -> Definition | None:
        """A published version's files, or None. A runtime adds the built-in indicators by itself."""
        if not is_serial(version):
            return None
        with self._database.read() as connection:
            publisher = PLATFORM if id.startswith(NAMESPACE) else publisher_of(connection, self.tenant, id)
            id = id.removeprefix(NAMESPACE)
            files = connection.scalar(
                select(versions.c.files).filter_by(tenant=publisher, id=id, version=version)
            )
        if files is None:
            return None
        definition = Definition(files, name=id)
        if publisher == PLATFORM:
            definition.namespace = NAMESPACE
        return definition

    def latest_version(self, id: str) -> int | None:
        with self._database.read() as connection:
            return highest_version(connection, self.tenant, id) or highest_version(connection, PLATFORM, id)

    def version(self, id: str, version: int | None = None) -> Version:
        """That version, by default the latest. The error for an unknown one says what there is."""
        latest = self.latest_version(checked_name("a published id", id))
        if latest is None:
            if id in built_in_ids():
                raise UsageError(f'"{id}" is a built-in indicator, not a published definition')
            known = self.library_ids()
            repair = did_you_mean(id, known) or "`onbar library` lists what there is"
            raise UsageError(f'nothing is published as "{id}"; {repair}')
        _check_version(id, version, latest)
        with self._database.read() as connection:
            wanted = (versions.c.id == id) & (versions.c.version == (version or latest))
            return read_versions(connection, publisher_of(connection, self.tenant, id), wanted)[0]

    def versions(self, id: str) -> list[Version]:
        """Oldest first."""
        with self._database.read() as connection:
            return read_versions(connection, publisher_of(connection, self.tenant, id), versions.c.id == id)

    def published(self) -> list[Version]:
        """The latest version of each of this tenant's own ids."""
        with self._database.read() as connection:
            return read_versions(connection, self.tenant, is_latest())

    def library(self, *, runtime: "Runtime | None" = None) -> list[LibraryEntry]:
        """The built-in indicators, the platform's versions and the tenant's own, each at its latest."""
        published = self._visible()
        built_in = [built_in_entry(id, None, runtime) for id in sorted(built_in_ids()) if id not in published]
        return built_in + [_entry(each) for each in published.values()]

    def library_ids(self) -> list[str]:
        """Those of `library`, without running anything."""
        return list(dict.fromkeys([*built_in_ids(), *self._visible()]))

    def _visible(self) -> dict[str, Version]:
        with self._database.read() as connection:
            shared, own = (read_versions(connection, each, is_latest()) for each in (PLATFORM, self.tenant))
        hidden = {each.id for each in own}
        return {each.id: each for each in [*(each for each in shared if each.id not in hidden), *own]}

    def entry(self, id: str, version: int | None = None, *, runtime: "Runtime | None" = None) -> LibraryEntry:
        """As `version`, for the built-in indicators too."""
        latest = latest_built_in(checked_name("a published id", id))
        if latest is None or self.latest_version(id) is not None:
            return _entry(self.version(id, version))
        _check_version(id, version, latest)
        return built_in_entry(id, version, runtime)

    def search(self, query: str, *, runtime: "Runtime | None" = None) -> list[LibraryEntry]:
        """The library's entries that match, best first. A blank query gives them all."""
        if not isinstance(query, str):
            raise UsageError(f"a query must be text, not {type(query).__name__}")
        entries = self.library(runtime=runtime)
        return rank(entries, query) if query.strip() else entries


def _entry(version: Version) -> LibraryEntry:
    return LibraryEntry(version.id, version.version, version.manifest, platform=version.platform)


def _check_version(id: str, version: int | None, latest: int) -> None:
    if version is not None and not (is_serial(version) and version <= latest):
        raise UsageError(f'"{id}" has no version {version!r}; its latest is {latest}')
