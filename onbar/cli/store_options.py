"""The options of every command that opens the store."""

import threading
from typing import TYPE_CHECKING, Annotated, Self

import typer

from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.core.definition import Definition
    from onbar.store import Store

StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        envvar="ONBAR_STORE",
        metavar="PATH|URL",
        help="A SQLite file or a PostgreSQL URL. By default, a file in your data folder.",
        rich_help_panel="Store",
    ),
]
TenantOption = Annotated[
    str | None,
    typer.Option(
        "--tenant",
        envvar="ONBAR_TENANT",
        metavar="NAME",
        help='Whose flows, versions and events to use. By default, "default".',
        rich_help_panel="Store",
    ),
]


def open_store(store: str | None, tenant: str | None = None) -> "Store":
    """Use it in a `with` block."""
    from onbar.store import Store

    opened = Store(store) if tenant is None else Store(store, tenant=tenant)
    opened.shows_location = store is not None
    return opened


def open_existing_store(store: str | None, tenant: str | None = None) -> "Store":
    """As `open_store`, for a command that only uses what is there, so that a typing error makes no file."""
    from onbar.store.location import locate

    location = locate(store)
    if location.is_absent_file():
        raise UsageError(f"there is no store at {location.name}")
    return open_store(store, tenant)


class LazyResolver:
    """A `Resolver` that opens the store only when asked for an id that is not built in.

    So a definition that needs no store never waits for one, and none is created just to be read.
    Use it in a `with` block.
    """

    def __init__(self, store: str | None, tenant: str | None = None) -> None:
        self._location = store
        self._tenant = tenant
        self._store: Store | None = None
        self._lock = threading.Lock()

    def resolve(self, id: str, version: int) -> "Definition | None":
        store = self._store_for(id)
        return store.resolve(id, version) if store else None

    def latest_version(self, id: str) -> int | None:
        store = self._store_for(id)
        return store.latest_version(id) if store else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._store:
            self._store.close()

    def _store_for(self, id: str) -> "Store | None":
        from onbar.stdlib import BUILT_INS

        if id in BUILT_INS.reserved_ids:
            return None
        from onbar.store.location import locate

        with self._lock:
            if self._store is None and not locate(self._location).is_absent_file():
                self._store = open_store(self._location, self._tenant)
            return self._store
