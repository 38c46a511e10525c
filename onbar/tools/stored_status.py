"""The draft's status in a note of the flow, which spares a one-shot command the start of a runtime."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from onbar.core.diagnostics import Diagnostic
from onbar.core.engines import EngineName
from onbar.core.errors import OnbarError
from onbar.core.manifest import Manifest
from onbar.store import Draft, Flow
from onbar.tools.status import DraftStatus

_NOTE = "draft-status"
_MOST_CHARACTERS = 50_000


def stored_status(flow: Flow, draft: Draft, engine: EngineName) -> DraftStatus | None:
    note = flow.note(_NOTE)
    if not isinstance(note, dict) or note.get("key") != _key(draft, engine):
        return None
    manifest = note["manifest"] and Manifest.model_validate(note["manifest"])
    errors = [Diagnostic(**each) for each in note["link_errors"]]
    return DraftStatus(draft, note["entry"], note["roles"], manifest, errors, [], [])


def store_status(flow: Flow, status: DraftStatus, engine: EngineName) -> None:
    """Only one that hangs on the files alone: a dependency may come or go, and a timeout may not recur."""
    manifest = status.manifest
    if status.draft.files and not (status.runnable and manifest and not manifest.dependencies):
        return
    note = {
        "key": _key(status.draft, engine),
        "entry": status.entry,
        "roles": status.roles,
        "manifest": manifest and manifest.to_dict(),
        "link_errors": [each.to_dict() for each in status.link_errors],
    }
    if len(json.dumps(note)) <= _MOST_CHARACTERS:
        # A store that is full or read-only costs only the speed.
        with suppress(OnbarError):
            flow.set_note(_NOTE, note)


def _key(draft: Draft, engine: EngineName) -> str:
    """Another installation of onbar may judge the same files otherwise."""
    installed = __file__, Path(__file__).stat().st_mtime_ns
    return hashlib.sha256(json.dumps([draft.definition.digest, engine, installed]).encode()).hexdigest()
