"""Exceptions for the host's own mistakes. What a definition does wrong goes into a result instead."""


class OnbarError(Exception):
    """Base class. Its message is written for the user; the command line prints it and exits with 2."""


class UsageError(OnbarError, ValueError):
    """An argument that cannot be used: an unknown param, a missing file, a bad limit."""


class DataError(OnbarError, ValueError):
    """Market data that cannot be read without guessing."""


class BusyError(OnbarError):
    """Every worker is in use and the queue is full, or the system has no process or descriptor to spare."""


class QuotaError(OnbarError):
    """The tenant has all that its quota allows. `quota` is the field of `Quota`, and `limit` its value."""

    def __init__(self, message: str, quota: str, limit: int) -> None:
        super().__init__(message, quota, limit)
        self.quota = quota
        self.limit = limit

    def __str__(self) -> str:
        return str(self.args[0])


class CancelledError(OnbarError):
    """The host cancelled the call."""


class IsolationError(OnbarError):
    """The jail was required, and this machine cannot provide it."""
