"""Lets asynchronous code wait for a call, and stop it."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from onbar.sandbox import Cancellation

Value = TypeVar("Value")


class Following(Cancellation):
    """A cancellation that follows another one, but does not cancel that one in turn."""

    def __init__(self, other: Cancellation | None) -> None:
        super().__init__()
        self._other = other

    @property
    def cancelled(self) -> bool:
        return super().cancelled or (self._other is not None and self._other.cancelled)


def start_thread(work: Callable[[], object], name: str) -> threading.Thread:
    """It has the caller's context, so that its spans have the caller's as their parent."""
    thread = threading.Thread(target=contextvars.copy_context().run, args=(work,), name=name, daemon=True)
    thread.start()
    return thread


async def on_own_thread(work: Callable[[], Value], name: str) -> Value:
    """The loop's own executor has an unbounded queue, which would stand in front of the runtime's."""
    future: Future[Value] = Future()
    future.set_running_or_notify_cancel()

    def settle() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    start_thread(settle, name)
    return await asyncio.wrap_future(future)
