"""Tells when a caller's feed has gone quiet. It takes a thread, as the watch is blocked on that feed."""

import threading
from collections.abc import Callable, Iterable, Iterator

from onbar.history import polling
from onbar.history.live_collection import LiveCollection
from onbar.market import Bars
from onbar.market.timeframe import format_time

_CHECK_SECONDS = 5.0


class SilenceMonitor:
    def __init__(self, live: LiveCollection, clock: Callable[[], int]) -> None:
        self._live, self._clock = live, clock
        self._arrived_at = clock()
        self._is_waiting, self._is_quiet = True, False
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="onbar-silence", daemon=True)

    def __enter__(self) -> "SilenceMonitor":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def follow(self, feed: Iterable[Bars]) -> Iterator[Bars]:
        """The time spent on a bar is no silence, and a repeated bar does not end one."""
        for given in feed:
            with self._lock:
                self._is_waiting = False
            count = len(self._live.bars or ())
            yield given
            with self._lock:
                self._is_waiting = True
                if (bars := self._live.bars) is not None and len(bars) > count:
                    if self._is_quiet:
                        last = format_time(int(bars.close_time[-1]))
                        self._live.warn("feed_resumed", f"bars come again, up to {last}")
                    self._arrived_at, self._is_quiet = self._clock(), False

    def _run(self) -> None:
        while not self._stop.wait(_CHECK_SECONDS):
            with self._lock:
                if self._is_waiting and not self._is_quiet:
                    self._check(self._clock())

    def _check(self, now: int) -> None:
        if (bars := self._live.bars) is None:
            self._is_quiet = polling.is_overdue(self._live.key.timeframe, self._arrived_at, now)
            fact = f"no bar has come since the start at {format_time(self._arrived_at)}"
        else:
            self._is_quiet = polling.is_quiet(bars, now, self._arrived_at)
            fact = f"no bar has closed since {format_time(int(bars.close_time[-1]))}"
        if self._is_quiet:
            self._live.warn("feed_quiet", f"{fact}; the market or the feed has paused")
