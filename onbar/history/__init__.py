"""Runs over history: collected and queried in a store, or swept over data files and params."""

from onbar.history.collecting import Collected, collect
from onbar.history.event_table import StoredEvent
from onbar.history.jobs import DataFile, JobResult
from onbar.history.querying import EventPage, Summary, events, export_events, forget, summarize
from onbar.history.span import BarsChangedError
from onbar.history.sweeping import Sweep, sweep
from onbar.store.collections import Collection

__all__ = [
    "BarsChangedError",
    "Collected",
    "Collection",
    "DataFile",
    "EventPage",
    "JobResult",
    "StoredEvent",
    "Summary",
    "Sweep",
    "collect",
    "events",
    "export_events",
    "forget",
    "summarize",
    "sweep",
]
