"""Exceptions for the host's own mistakes. What a definition does wrong goes into a result instead."""


class OnbarError(Exception):
    """Base class. Its message is written for the user; the command line prints it and exits with 2."""


class UsageError(OnbarError, ValueError):
    """An argument that cannot be used: an unknown param, a missing file, a bad limit."""


class DataError(OnbarError, ValueError):
    """Market data that cannot be read without guessing."""


class BusyError(OnbarError):
    """Every worker is in use and the queue is full, or the system has no process or descriptor to spare."""


class CancelledError(OnbarError):
    """The host cancelled the call."""


class IsolationError(OnbarError):
    """The jail was required, and this machine cannot provide it."""
