"""The one budget for all that the host holds for a call. Each part is charged before it is allocated."""

import sys
from collections import Counter
from typing import Literal

from onbar.core.limits import Limits

Share = Literal["host_mb", "result_mb", "series_mb"]
"""A share of the budget, by the name of the limit that sizes it."""

_EMPTY_TEXT_BYTES = sys.getsizeof("")
_CONTAINER_BYTES = 200
_VALUE_BYTES = 64
MOST_PARSED_PER_CHARACTER = _CONTAINER_BYTES + 4
"""A bound on `parsed_bytes` that needs no counting."""


def text_bytes(text: str) -> int:
    """One wide character makes Python keep every character of the text in two bytes, or four."""
    return len(text) if text.isascii() else sys.getsizeof(text) - _EMPTY_TEXT_BYTES


def parsed_bytes(text: str) -> int:
    """About the most that this JSON takes as Python objects."""
    # An escape may stand for a wide character in a text that is all ASCII.
    characters = 4 * len(text) if "\\u" in text else text_bytes(text)
    containers = text.count("[") + text.count("{")
    return characters + _CONTAINER_BYTES * containers + _VALUE_BYTES * (text.count(",") + text.count('":'))


class OverBudgetError(Exception):
    """It never leaves onbar: its message, which names the largest part, goes into a failure."""


class MemoryBudget:
    def __init__(self, limits: Limits) -> None:
        self.has_refused = False
        self._sizes: dict[Share, int] = {
            "host_mb": limits.host_bytes,
            "result_mb": limits.result_mb << 20,
            "series_mb": limits.series_mb << 20,
        }
        self._held: dict[Share, Counter[str]] = {share: Counter() for share in self._sizes}

    def room(self, share: Share = "host_mb") -> int:
        return self._sizes[share] - self._held[share].total()

    def require(self, what: str, size: int, share: Share = "host_mb") -> None:
        """For what is gone again before anything else is charged."""
        if size > self.room(share):
            self.has_refused = True
            largest, amount = (self._held[share] + Counter({what: size})).most_common(1)[0]
            raise OverBudgetError(
                f"the host would hold more than {self._sizes[share] >> 20:,} MB for this call "
                f"(Limits.{share}), of which {amount / 2**20:,.0f} MB for {largest}"
            )

    def charge(self, what: str, size: int, share: Share = "host_mb") -> None:
        """A negative size gives room back."""
        if size > 0:
            self.require(what, size, share)
        self._held[share][what] += size


class Charge:
    """What one owner holds of a budget."""

    def __init__(self, budget: MemoryBudget, what: str, share: Share = "host_mb") -> None:
        self.size = 0
        self._budget = budget
        self._what = what
        self._share: Share = share

    def add(self, size: int) -> None:
        if size:
            self._budget.charge(self._what, size, self._share)
            self.size += size

    def set(self, size: int) -> None:
        self.add(size - self.size)

    def release(self) -> None:
        self.set(0)
