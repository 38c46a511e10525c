"""Stopping a call from another thread."""

from onbar.core.errors import CancelledError

TICK_SECONDS = 0.02
"""The longest that any wait in the sandbox goes without looking at its cancellation and its clock."""


class Cancellation:
    """Pass it to a call; `cancel()`, from any thread or signal handler, makes that raise CancelledError."""

    def __init__(self) -> None:
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True

    @property
    def cancelled(self) -> bool:
        return self._cancelled


def raise_if_cancelled(cancel: Cancellation | None) -> None:
    if cancel is not None and cancel.cancelled:
        raise CancelledError("the call was cancelled")
