"""Pushes the same bars to many streams."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from onbar.core.errors import OnbarError, UsageError
from onbar.market import Bars
from onbar.runtime.others import Others, checked_others
from onbar.runtime.result import Result
from onbar.runtime.stream import Stream, require_bars
from onbar.runtime.threads import start_thread

_MOST_THREADS = 64
_PATIENCE_SECONDS = 0.01


def push_all(
    streams: Iterable[Stream],
    bars: Bars,
    others: Others | None = None,
    *,
    on_result: Callable[[Stream, Result | OnbarError], object] | None = None,
) -> list[Result | OnbarError]:
    """Each stream's result, in their order. One that refuses the bars has its error there instead.

    A slow stream holds up no other. `on_result` gets each as soon as it is there, on the caller's thread.
    If that raises, the streams that are left still take the bars, and then its error is raised.
    """
    require_bars(bars)
    others, given = checked_others(others), list(streams)
    if not all(isinstance(each, Stream) for each in given) or len(set(given)) < len(given):
        raise UsageError("push_all takes streams from Runtime.stream, each of them once")
    waiting = deque(enumerate(given))
    done: deque[tuple[int, Result | Exception]] = deque()
    has_news = threading.Event()

    def work() -> None:
        with suppress(IndexError):
            while True:
                index, stream = waiting.popleft()
                try:
                    done.append((index, stream.push(bars, others)))
                except Exception as error:
                    done.append((index, error))
                # Waking the caller for each result would have it contend for the interpreter too.
                if on_result or not waiting:
                    has_news.set()

    # Threads contend for the interpreter, so another starts only when all are waiting for slow streams.
    threads = [start_thread(work, "onbar-push") for _ in given[:2]]
    outcomes: dict[int, Result | OnbarError] = {}
    try:
        while len(outcomes) < len(given):
            is_stalled = not has_news.wait(_PATIENCE_SECONDS) and not done
            has_news.clear()
            if is_stalled and waiting and len(threads) < _MOST_THREADS:
                threads.append(start_thread(work, "onbar-push"))
            while done:
                index, outcome = done.popleft()
                if not isinstance(outcome, Result | OnbarError):
                    raise outcome
                outcomes[index] = outcome
                if on_result:
                    on_result(given[index], outcome)
    finally:
        # Stopping halfway would leave some streams a bar behind, and nobody would know which.
        for thread in threads:
            thread.join()
    return [outcomes[index] for index in range(len(given))]
