"""A store's database as a host's tenants meet it: no message says where it is, or what is wrong with it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from onbar.store.database import Database
from onbar.store.errors import DiskFullError, StoreError

UNAVAILABLE = "The store is not available. Try again soon."
_log = logging.getLogger(__name__)


class ConcealedDatabase(Database):
    def __init__(self, database: Database) -> None:
        self._whole = database
        self.location = replace(database.location, name="the host's store")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._concealing(), self._whole.read() as connection:
            yield connection

    @contextmanager
    def write(self, *subject: str, **options: Any) -> Iterator[Connection]:
        with self._concealing(), self._whole.write(*subject, **options) as connection:
            yield connection

    @contextmanager
    def _concealing(self) -> Iterator[None]:
        if self._closed:
            raise StoreError(UNAVAILABLE)
        try:
            yield
        except StoreError as error:
            _log.error("the store failed: %s", error)
            raise (DiskFullError if isinstance(error, DiskFullError) else StoreError)(UNAVAILABLE) from None
