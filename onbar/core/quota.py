"""What one tenant may hold, over all its calls."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from typing import Protocol

from onbar.core.errors import QuotaError, UsageError


@dataclass(frozen=True, kw_only=True)
class Quota:
    """A runtime keeps `workers`, `queue` and `streams`; a store keeps `flows` and `stored_mb`."""

    workers: int | None = None
    """Calls that run at once. By default half of the runtime's, and at least one."""
    queue: int | None = None
    """Calls that wait. By default as many as the runtime's `queue`."""
    streams: int | None = None
    flows: int | None = None
    stored_mb: int | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value, least = getattr(self, field.name), 1 if field.name == "workers" else 0
            if value is not None and (not isinstance(value, int) or isinstance(value, bool) or value < least):
                raise UsageError(
                    f"Quota.{field.name} must be None or a whole number of at least {least}, not {value!r}"
                )


def checked_quota(quota: object) -> Quota:
    if not isinstance(quota, Quota | None):
        raise UsageError(f"quota must be an onbar.Quota, not {type(quota).__name__}")
    return quota or Quota()


class StreamCounter(Protocol):
    """Counts each tenant's open streams. A `Store` does so for all the processes that share it."""

    def hold_stream(self, tenant: str, most: int) -> AbstractContextManager[None]:
        """Raises QuotaError on entry if the tenant already has `most`."""


def require_room_for_stream(held: int, most: int) -> None:
    if held >= most:
        message = f"no stream was opened: Quota.streams allows {most:,} at once"
        raise QuotaError(message + ("; close one first" if most else ""), "streams", most)
