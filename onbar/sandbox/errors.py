"""How a call to a worker fails."""

from typing import Literal

from onbar.core.errors import OnbarError

WorkerErrorKind = Literal["timeout", "memory", "crash", "script"]


class WorkerError(OnbarError):
    """The call failed, and its worker is dead. For "script", the message and stack are untrusted text."""

    def __init__(self, kind: WorkerErrorKind, message: str, stack: str = "") -> None:
        super().__init__(kind, message, stack)
        self.kind = kind
        self.message = message
        self.stack = stack

    def __str__(self) -> str:
        return self.message
