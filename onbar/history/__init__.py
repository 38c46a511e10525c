"""Runs over history: collected and queried in a store, swept over data files and params, or watched live."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from onbar.history.jobs import DataFile, JobResult
from onbar.history.screening import Screened, screen
from onbar.history.sweeping import Sweep, sweep

if TYPE_CHECKING:
    from onbar.history.collecting import Collected, collect
    from onbar.history.event_table import StoredEvent
    from onbar.history.live_collection import WatchFailedError
    from onbar.history.notifier import Notifier
    from onbar.history.polling import Market
    from onbar.history.querying import EventPage, Summary, events, export_events, forget, summarize
    from onbar.history.span import BarsChangedError
    from onbar.history.watching import watch, watch_bars
    from onbar.history.webhook import Webhook
    from onbar.store.collections import Collection

__all__ = [
    "BarsChangedError",
    "Collected",
    "Collection",
    "DataFile",
    "EventPage",
    "JobResult",
    "Market",
    "Notifier",
    "Screened",
    "StoredEvent",
    "Summary",
    "Sweep",
    "WatchFailedError",
    "Webhook",
    "collect",
    "events",
    "export_events",
    "forget",
    "screen",
    "summarize",
    "sweep",
    "watch",
    "watch_bars",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """What needs the store is imported on first use: SQLAlchemy would slow each sweep worker's start."""
        if name in __all__:
            for module in ("querying", "collecting", "span", "watching", "notifier", "webhook"):
                if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
