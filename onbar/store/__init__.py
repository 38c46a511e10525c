"""Drafts, published versions and collected events, in SQLite or PostgreSQL."""

from onbar.store.approvals import Approval
from onbar.store.errors import InvalidDefinitionError, StaleRevisionError, StoreError
from onbar.store.flow import Draft, Flow, FlowState
from onbar.store.library import LibraryEntry
from onbar.store.store import Store
from onbar.store.versions import Version

__all__ = [
    "Approval",
    "Draft",
    "Flow",
    "FlowState",
    "InvalidDefinitionError",
    "LibraryEntry",
    "StaleRevisionError",
    "Store",
    "StoreError",
    "Version",
]
