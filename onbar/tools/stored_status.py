"""The draft's status in a note of the flow, which spares a one-shot command the start of a runtime."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from onbar.core.diagnostics import Diagnostic
from onbar.core.engines import EngineName
from onbar.core.errors import OnbarError
from onbar.core.manifest import Manifest
from onbar.store import Draft, Flow
from onbar.tools.status import DraftStatus

_NOTE = "draft-status"
_MOST_CHARACTERS = 50_000
_WAIT_SECONDS = 0.05
_PACKAGE = Path(__file__).parents[1]
_JUDGES = ("core", "linker", "runtime", "stdlib")


def stored_status(flow: Flow, draft: Draft, engine: EngineName) -> DraftStatus | None:
    note = flow.note(_NOTE)
    # A note of any other form is only a miss.
    with suppress(KeyError, TypeError, ValueError):
        if note["key"] == _key(draft, engine):
            manifest = note["manifest"] and Manifest.model_validate(note["manifest"])
            errors = [Diagnostic(**each) for each in note["link_errors"]]
            return DraftStatus(draft, note["entry"], note["roles"], manifest, errors, [], [])
    return None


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
        # A store that is full, busy or read-only costs only the speed.
        with suppress(OnbarError):
            flow.set_note(_NOTE, note, wait_seconds=_WAIT_SECONDS)


def _key(draft: Draft, engine: EngineName) -> str:
    return hashlib.sha256(f"{draft.definition.digest} {engine} {_installed_code()}".encode()).hexdigest()


@cache
def _installed_code() -> list[tuple[int, int]]:
    """Changes with an update of onbar, which may judge the same files otherwise."""
    files = (file for part in _JUDGES for file in (_PACKAGE / part).rglob("*.*") if file.suffix != ".pyc")
    return sorted((each.st_size, each.st_mtime_ns) for each in map(Path.stat, files))
