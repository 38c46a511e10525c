"""A run that is given its bars as they close."""

import asyncio
import threading
import time
from collections import deque
from typing import Self

from onbar.core.errors import UsageError
from onbar.core.manifest import Manifest, ParamValue
from onbar.core.metering import Meter
from onbar.market import Bars, Timeframe
from onbar.runtime.assembly import Assembly
from onbar.runtime.continuity import Continuity
from onbar.runtime.execution import Execution
from onbar.runtime.others import Others, checked_others, require_same_columns
from onbar.runtime.result import Result
from onbar.runtime.stream_places import Place
from onbar.runtime.threads import on_own_thread, start_thread
from onbar.sandbox import Cancellation


class Stream:
    """Made by `Runtime.stream`. Any thread may push; pushes take turns."""

    def __init__(
        self,
        assembly: Assembly,
        execution: Execution,
        timeframe: Timeframe,
        symbol: str | None,
        tick_size: float | None,
        *,
        cancel: Cancellation,
        meter: Meter,
        place: Place,
    ) -> None:
        """`cancel` is the assembly's, and stops no other call."""
        self.timeframe = str(timeframe)
        self.manifest: Manifest | None = execution.root.loaded.manifest
        self.params: dict[str, ParamValue] = dict(execution.root.loaded.params)
        self.last_time: int | None = None
        """The opening time of the last bar that was pushed."""
        self._assembly = assembly
        self._execution = execution
        self._symbol = symbol
        self._continuity = Continuity(timeframe, symbol)
        self._tick_size = tick_size
        self._sample: Bars | None = None
        self._first_time: int | None = None
        self._cancel = cancel
        self._meter = meter
        self._place = place
        # The host's `on_usage` runs within a push, and may close the stream.
        self._lock = threading.RLock()
        self._last_apush: threading.Event | None = None
        self._closed = False

    def push(self, bars: Bars, others: Others | None = None) -> Result:
        """The result for just these closed bars, with the items that they created, changed or ended.

        `others` are further bars of other symbols. Those that the stream has are skipped, and each waits
        unseen until a bar closes at or after its own close.
        Bars that do not follow the last one raise DataError, and the stream goes on without any of them.
        Once a run would have stopped, every later push gives the failure that stopped it.
        """
        require_bars(bars)
        with self._lock, self._meter.measure("push") as call:
            if self._closed:
                raise UsageError("this stream is closed; make a new one, and push its history again")
            if self._sample is not None:
                require_same_columns(bars, self._sample, self._execution.root.columns)
            take_in_others = self._execution.others.receive(checked_others(others))
            warnings = self._continuity.accept(bars)
            take_in_others()
            try:
                result = self._advance(bars)
            except BaseException:
                # Cut off midway, the engines have seen bars of which the caller has no result.
                self._end()
                raise
            result.warnings[:0] = warnings
            call.status = result.status
            return result

    async def apush(self, bars: Bars, others: Others | None = None) -> Result:
        """As `push`, in the order that the calls were awaited.

        Cancelling the task closes the stream, since the caller could not know whether it had taken the bars.
        """
        earlier, ended = self._last_apush, threading.Event()

        def work() -> Result:
            if earlier:
                earlier.wait()
            return self.push(bars, others)

        self._last_apush = ended
        try:
            return await on_own_thread(work, "onbar-apush")
        except asyncio.CancelledError:
            self._closed = True
            self._cancel.cancel()
            start_thread(self.close, "onbar-close")
            raise
        finally:
            ended.set()

    def _advance(self, bars: Bars) -> Result:
        started, execution = time.monotonic(), self._execution
        if len(bars):
            if self._first_time is None:
                self._first_time = int(bars.time[0])
                self._sample = bars[:0]._with(
                    symbol=self._symbol or bars.symbol, tick_size=self._tick_size or bars.tick_size
                )
                execution.start(self._sample)
            self.last_time = int(bars.time[-1])
            warmup_bars = execution.warmup.count_in(bars, execution.bars_done, self._first_time)
            deque(execution.advance(bars, warmup_bars, is_push=True), maxlen=0)
        return execution.cut(bars, started, is_over=False)

    def close(self) -> None:
        """Ends its processes. It waits for a push that is under way; a Cancellation does not."""
        with self._lock:
            self._end()

    def _end(self) -> None:
        self._closed = True
        try:
            self._execution.settle()
        finally:
            self._assembly.close()
            self._place.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def require_bars(bars: object) -> None:
    if not isinstance(bars, Bars):
        raise UsageError(
            f"push takes Bars, such as bars[5:6] or Bars.from_frame(…), not {type(bars).__name__}"
        )
