"""Asks a provider again after a failure that may pass."""

import time
from collections.abc import Callable
from typing import TypeVar

from onbar.core.errors import DataError

T = TypeVar("T")

# A machine that is offline should reach its cache soon, while a rate limit takes longer to lift.
_ATTEMPTS = 3
_ATTEMPTS_WHEN_LIMITED = 6
_LONGEST_WAIT_S = 120


class ProviderUnavailableError(DataError):
    """The provider is out of reach, down or limiting requests, so a later call may succeed."""

    def __init__(self, message: str, *, is_limited: bool = False, retry_after: float = 0) -> None:
        super().__init__(message)
        self.is_limited = is_limited
        self.retry_after = retry_after


def pause(seconds: float) -> None:
    time.sleep(seconds)


def retried(request: Callable[[], T]) -> T:
    """Waits 1, 2, 4… seconds between attempts, or longer where the provider says so."""
    from tenacity import RetryCallState, Retrying, retry_if_exception_type

    def failure(state: RetryCallState) -> ProviderUnavailableError:
        error = state.outcome and state.outcome.exception()
        assert isinstance(error, ProviderUnavailableError)
        return error

    def should_stop(state: RetryCallState) -> bool:
        error = failure(state)
        most = _ATTEMPTS_WHEN_LIMITED if error.is_limited else _ATTEMPTS
        return state.attempt_number >= most or error.retry_after > _LONGEST_WAIT_S

    return Retrying(
        retry=retry_if_exception_type(ProviderUnavailableError),
        wait=lambda state: max(2.0 ** (state.attempt_number - 1), failure(state).retry_after),
        stop=should_stop,
        sleep=pause,
        reraise=True,
    )(request)
