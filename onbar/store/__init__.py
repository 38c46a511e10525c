"""Drafts, published versions and collected events, in SQLite or PostgreSQL."""

from onbar.store.approvals import Approval
from onbar.store.errors import InvalidDefinitionError, MergeConflictError, StaleRevisionError, StoreError
from onbar.store.flow import Draft, Flow, FlowState, Revision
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
    "MergeConflictError",
    "Revision",
    "StaleRevisionError",
    "Store",
    "StoreError",
    "Version",
]
