"""Runs over history: collected and queried in a store, or swept over data files and params."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from onbar.history.jobs import DataFile, JobResult
from onbar.history.screening import Screened, screen
from onbar.history.sweeping import Sweep, sweep

if TYPE_CHECKING:
    from onbar.history.collecting import Collected, collect
    from onbar.history.event_table import StoredEvent
    from onbar.history.querying import EventPage, Summary, events, export_events, forget, summarize
    from onbar.history.span import BarsChangedError
    from onbar.store.collections import Collection

__all__ = [
    "BarsChangedError",
    "Collected",
    "Collection",
    "DataFile",
    "EventPage",
    "JobResult",
    "Screened",
    "StoredEvent",
    "Summary",
    "Sweep",
    "collect",
    "events",
    "export_events",
    "forget",
    "screen",
    "summarize",
    "sweep",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """What needs the store is imported on first use: SQLAlchemy would slow each sweep worker's start."""
        if name in __all__:
            for module in ("querying", "collecting", "span"):
                if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
