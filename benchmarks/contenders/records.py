"""What the same-logic scripts of the Python peers keep in place of drawings."""

from dataclasses import dataclass


@dataclass(slots=True)
class Level:
    key: float
    price: float
    start: float
    ended_at: float | None = None


@dataclass(slots=True)
class Zone:
    top: float
    bottom: float
    start: float
    created_at: float
    ended_at: float | None = None
