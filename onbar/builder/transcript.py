"""What the chat shows. It is kept with the flow, so a reload or a restart loses none of it."""

import threading
from typing import Any

from onbar.builder.notifier import ChangeNotifier
from onbar.store import Flow
from onbar.tools.updates import changed_paths

Entry = dict[str, Any]
"""An `id`, a `kind`, and that kind's fields; js/builder.d.ts lists them."""

_NOTE = "builder-transcript"
_MOST_ENTRIES = 300


class Transcript:
    """Safe from threads. Only `save`, `clear` and `catch_up` touch the store."""

    def __init__(self, flow: Flow, notifier: ChangeNotifier) -> None:
        self._flow = flow
        self._notifier = notifier
        self._lock = threading.RLock()
        self._store_lock = threading.RLock()
        self._entries: list[Entry] = [
            # The server stopped while this step was running.
            {**entry, "status": "failed"} if entry.get("status") == "running" else entry
            for entry in flow.note(_NOTE) or []
        ]
        self._last_id: int = self._entries[-1]["id"] if self._entries else 0
        self._revision = flow.state().revision

    @property
    def entries(self) -> list[Entry]:
        with self._lock:
            return [dict(entry) for entry in self._entries]

    def add(self, kind: str, **fields: object) -> int:
        with self._lock:
            self._last_id += 1
            self._entries = [
                *self._entries[1 - _MOST_ENTRIES :],
                {"id": self._last_id, "kind": kind, **fields},
            ]
            self._notifier.notify()
            return self._last_id

    def amend(self, id: int, **fields: object) -> None:
        with self._lock:
            self._entries = [{**entry, **fields} if entry["id"] == id else entry for entry in self._entries]
            self._notifier.notify()

    def save(self) -> None:
        with self._store_lock:
            self._flow.set_note(_NOTE, self.entries or None)

    def clear(self) -> None:
        with self._store_lock:
            with self._lock:
                self._entries = []
            self.save()
        self._notifier.notify()

    def catch_up(self) -> None:
        """Enters saved edits and proposals, whether the agent, the editor or another process made them."""
        with self._store_lock:
            if self._enter_edits() | self._enter_proposals():
                self.save()

    def _enter_edits(self) -> bool:
        if self._flow.state().revision == self._revision:
            return False
        before, now = self._flow.draft(self._revision), self._flow.draft()
        self._revision = now.revision
        self.add("files", revision=now.revision, paths=changed_paths(before.files, now.files))
        return True

    def _enter_proposals(self) -> bool:
        cards = {
            (entry["indicator"], entry["version"]): entry
            for entry in self.entries
            if entry["kind"] == "proposal"
        }
        changed = False
        for approval in self._flow.approvals():
            card = cards.get((approval.id, approval.version))
            facts = {"status": approval.status, "reason": approval.reason}
            if approval.status == "pending" and (card is None or card["status"] != "pending"):
                self.add("proposal", indicator=approval.id, version=approval.version, **facts)
                changed = True
            elif card and not facts.items() <= card.items():
                self.amend(card["id"], **facts)
                changed = True
        return changed
