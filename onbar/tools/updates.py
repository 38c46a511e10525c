"""Tells a host what changed, whichever process changed it."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from onbar.core.errors import UsageError
from onbar.store import Approval, Draft, Flow, FlowState
from onbar.tools.markets import Markets

UpdateKind = Literal["files_updated", "preview_ready", "proposal", "chart_changed", "title_changed"]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Update:
    kind: UpdateKind
    revision: int
    data: dict[str, Any] = field(default_factory=dict)
    """Plain JSON: `paths`; `status` and `market`; the approval; nothing; `title`."""


@dataclass(frozen=True)
class _Snapshot:
    state: FlowState
    draft: Draft
    approvals: list[Approval]
    chart: dict[str, Any]


class Updates:
    """Finds changes by comparing the store with what it held before, so one's own are no special case."""

    def __init__(self, flow: Flow, markets: Markets, after_change: Callable[[], object]) -> None:
        self._flow = flow
        self._markets = markets
        self._after_change = after_change
        self._lock = threading.Lock()
        self._listeners: dict[object, Callable[[Update], object]] = {}
        self._seen: _Snapshot | None = None
        self._wakers: dict[object, Callable[[], object]] = {}
        self._watching: ExitStack | None = None
        self._closed = False

    def watch(self, wake: Callable[[], object]) -> Callable[[], None]:
        """`wake` is called after each update, and after a change that makes none, such as a note's."""
        token = object()
        unsubscribe = self.subscribe(lambda _: wake())
        self._wakers[token] = wake

        def end() -> None:
            self._wakers.pop(token, None)
            unsubscribe()

        return end

    def subscribe(self, listener: Callable[[Update], object]) -> Callable[[], None]:
        token = object()
        with self._lock:
            # The watching begins before the first look, so that no change falls between them.
            if self._watching is None and not self._closed:
                self._watching = ExitStack()
                self._watching.callback(self._flow.watch(self._written))
                self._watching.callback(self._markets.watch(self._market_changed))
            if not self._listeners:
                self._seen = self._look(self._flow.state())
            self._listeners[token] = listener

        def unsubscribe() -> None:
            with self._lock:
                self._listeners.pop(token, None)

        return unsubscribe

    def publish(self, update: Update) -> None:
        with self._lock:
            listeners = list(self._listeners.values())
        for listener in listeners:
            try:
                listener(update)
            except Exception:
                _log.exception("a listener failed on %s", update.kind)

    def refresh(self) -> bool:
        """Publishes what has changed since the last look, and says whether there was anything."""
        with self._lock:
            before = self._seen
            if before is None or not self._listeners or (state := self._flow.state()) == before.state:
                return False
            now = self._seen = self._look(state)
        for update in _differences(before, now):
            self.publish(update)
        return True

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._watching:
            self._watching.close()

    def _look(self, state: FlowState) -> _Snapshot:
        return _Snapshot(state, self._flow.draft(state.revision), self._flow.approvals(), self._flow.chart())

    def _written(self) -> None:
        # The flow may have been deleted, or the toolbox closed.
        with suppress(UsageError):
            if self.refresh():
                self._after_change()
        self._wake()

    def _market_changed(self) -> None:
        if self._listeners:
            with suppress(UsageError):
                self._after_change()
        self._wake()

    def _wake(self) -> None:
        for wake in self._wakers.copy().values():
            wake()


def changed_paths(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))


def _differences(before: _Snapshot, now: _Snapshot) -> Iterator[Update]:
    revision = now.state.revision
    if revision != before.state.revision:
        yield Update("files_updated", revision, {"paths": changed_paths(before.draft.files, now.draft.files)})
    if now.state.title != before.state.title:
        yield Update("title_changed", revision, {"title": now.state.title})
    for approval in now.approvals:
        if approval not in before.approvals:
            yield Update("proposal", revision, approval.to_dict())
    if now.chart != before.chart:
        yield Update("chart_changed", revision)
