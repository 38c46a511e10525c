"""Makes a folder the draft: its saves reach the store, and the store's reach it."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from onbar.core.errors import OnbarError
from onbar.store import MergeConflictError
from onbar.tools.folder import Folder, Sides

_POLL_SECONDS = 0.25
_ATTEMPTS = 3
_log = logging.getLogger(__name__)


class FolderWatcher:
    def __init__(self, folder: Folder, after_change: Callable[[], object]) -> None:
        """Raises if the folder cannot be the draft."""
        self.problem: str | None = None
        """Why the folder and the draft are out of step, until that is mended."""
        self._folder = folder
        self._after_change = after_change
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._poller = threading.Thread(target=self._poll, name="onbar-folder", daemon=True)
        if not folder.sides().folder:
            # An empty folder at the start is a new one, not a wish to delete every file.
            folder.pull()
        self._exchange()

    def start(self) -> None:
        self._poller.start()

    def sync(self) -> bool:
        """Brings both sides up to date, and says whether anything changed. A failure sets `problem`."""
        with self._lock:
            before, has_changed = self.problem, False
            try:
                has_changed = self._exchange()
                self.problem = None
            except OnbarError as error:
                self.problem = f"The folder and the draft are out of step: {error}"
                if self.problem != before:
                    _log.warning("%s", self.problem)
            return has_changed or self.problem != before

    def close(self) -> None:
        self._closed.set()
        if self._poller.is_alive() and self._poller is not threading.current_thread():
            self._poller.join()

    def _exchange(self) -> bool:
        for attempt in range(_ATTEMPTS):
            if _is_settled(self._folder.sides()):
                return attempt > 0
            self._folder.push(mark_conflicts=True)
            # A conflict here comes from a save since the push, which the next attempt takes in.
            with suppress(MergeConflictError):
                self._folder.pull()
        return True

    def _poll(self) -> None:
        last: Sides | None = None
        while not self._closed.wait(_POLL_SECONDS):
            try:
                now = self._folder.sides()
            except OnbarError:
                now = None
            # An editor may save in several steps, so the folder must look the same twice.
            is_steady, last = now == last, now
            if is_steady and (self.problem or now is None or not _is_settled(now)) and self.sync():
                self._after_change()


def _is_settled(sides: Sides) -> bool:
    return sides.base == sides.folder == sides.draft
