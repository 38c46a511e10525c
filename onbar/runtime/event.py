"""An event, as a result holds it. Times are epoch milliseconds."""

from dataclasses import dataclass, field
from typing import Any

from onbar.core.manifest import Intent


class Fields:
    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass
class Event(Fields):
    event: str
    intent: Intent
    label: str
    subtitle: str | None
    bar_index: int
    bar_time: int
    """The opening of the bar that emitted it."""
    start: int
    known_at: int
    """That bar's close: the first moment at which anyone could act on it."""
    price: float
    payload: dict[str, Any]
    trading_date: str | None = field(default=None, kw_only=True)
    """Such as "2024-03-11", for a bar of a day or longer. Dicts and frames have it only then."""

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        if self.trading_date is None:
            fields.pop("trading_date", None)
        return fields
