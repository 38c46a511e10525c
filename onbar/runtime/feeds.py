"""A dependency's checked rows, on their way to its dependents."""

from pydantic_core import to_json

from onbar.core.memory import Charge
from onbar.market.bars import Values
from onbar.runtime.audit import read_data
from onbar.runtime.replies import Page, columns_of

_TABLES = ("events", "puts", "ends")


class Feed:
    """One slice of one dependency. Its rows are JSON in UTF-8, in pieces that only a request joins."""

    def __init__(self, charge: Charge, readers: int) -> None:
        self.items = 0
        self._charge = charge
        self._readers = readers
        self._tables: dict[str, list[bytes]] = {name: [] for name in _TABLES}
        self.series: list[Values] = []

    @property
    def size(self) -> int:
        return self._charge.size

    def add_rows(self, page: Page) -> None:
        self.items += len(page.puts)
        for data in map(columns_of("puts", "data"), page.puts):
            if data is not None:
                read_data(data)
        for name, parts in self._tables.items():
            if rows := getattr(page, name):
                part = to_json(rows)[1:-1]
                self._charge.add(len(part))
                parts += (b",", part) if parts else (part,)

    def add_series(self, series: list[Values]) -> None:
        self._charge.add(sum(values.nbytes for values in series))
        # A view would keep the reply's other columns too.
        self.series = [values.copy() for values in series]

    def parts(self) -> list[bytes]:
        parts: list[bytes] = []
        for name, rows in self._tables.items():
            parts += (b"," if parts else b"{", f'"{name}":['.encode(), *rows, b"]")
        return [*parts, b"}"]

    def done(self) -> None:
        """Each dependent calls this once, when it has been sent the feed."""
        self._readers -= 1
        if not self._readers:
            self._tables.clear()
            self.series = []
            self._charge.release()
