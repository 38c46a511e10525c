"""Sends the alerts that wait in the store."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from onbar.core.diagnostics import Notice
from onbar.history.alerts import Alert, summary_of
from onbar.store import Store, StoreError
from onbar.store.alerts import pending_alerts, remove_alerts

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.5, 300
_WINDOW_SECONDS = 60
_MOST_IN_SUMMARY = 10_000
_CLIENTS = ("apprise", "httpx", "httpcore", "urllib3", "requests_oauthlib", "oauthlib")
_is_unlogged = ContextVar("is_unlogged", default=False)


class Destination(Protocol):
    name: str
    """For messages, so it holds no secret."""
    digest: str
    """The same after a restart. It is stored, so it holds no secret either."""
    most_per_minute: int | None
    """Further alerts are joined in a summary."""

    def send(self, alert: Alert) -> str | None:
        """Why it failed, or None."""
        ...


def queue_of(collection_digest: str, destination: Destination) -> str:
    return f"{collection_digest}:{destination.digest}"


@contextmanager
def unlogged() -> Iterator[None]:
    """The clients log their URLs, which hold tokens. What the host's other threads log is left alone."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in _CLIENTS:
            logging.getLogger(name).addFilter(_may_log)
    token = _is_unlogged.set(True)
    try:
        yield
    finally:
        _is_unlogged.reset(token)


def _may_log(_: logging.LogRecord) -> bool:
    return not _is_unlogged.get()


class Delivery(threading.Thread):
    """Serves one destination in order. It has its own thread, so that a slow receiver delays no bar."""

    def __init__(
        self, store: Store, destination: Destination, digests: Iterable[str], warn: Callable[[Notice], object]
    ) -> None:
        super().__init__(daemon=True)
        self._queues = [queue_of(digest, destination) for digest in digests]
        self._store, self._destination, self._warn = store, destination, warn
        self._ending = threading.Event()
        self._window_end, self._sent = 0.0, 0

    def run(self) -> None:
        pause = _SHORTEST_PAUSE
        while True:
            is_last = self._ending.is_set()
            try:
                problem = self._drain(is_last)
            except StoreError as error:
                problem = str(error)
            except Exception as error:
                # A client's own message may quote the URL.
                problem = type(error).__name__
            if problem:
                message = f"an alert was not delivered to {self._destination.name} ({problem}), and is kept"
                self._warn(Notice("alert_pending", message))
            if is_last:
                return
            pause = min(2 * pause, _LONGEST_PAUSE) if problem else _SHORTEST_PAUSE
            self._ending.wait(pause)

    def _drain(self, is_last: bool) -> str | None:
        most = self._destination.most_per_minute
        while True:
            if time.monotonic() >= self._window_end:
                self._sent = 0
            if most is not None and self._sent > most and not is_last:
                return None
            is_flood = most is not None and self._sent >= most
            pending = pending_alerts(self._store, self._queues, _MOST_IN_SUMMARY if is_flood else 1)
            if not pending:
                return None
            alerts = list(pending.values())
            if problem := self._destination.send(summary_of(alerts) if len(alerts) > 1 else alerts[0]):
                return problem
            remove_alerts(self._store, list(pending))
            if not self._sent:
                self._window_end = time.monotonic() + _WINDOW_SECONDS
            self._sent += 1

    def finish(self) -> None:
        """Tries once more. What is left waits for the next start."""
        self._ending.set()
        self.join()
