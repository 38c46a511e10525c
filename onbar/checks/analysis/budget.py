"""Lint runs in the host, on a stranger's code, so all its work is counted."""

_STEPS = 1_000_000
_BYTES_PER_STEP = 128


class OutOfStepsError(Exception):
    """The code is too tangled to follow any further."""


class Budget:
    """Counts steps and not seconds, so that a definition gets the same report on every host."""

    def __init__(self, room_bytes: int | None = None) -> None:
        """Steps bound memory too, so there are fewer where the host has less room."""
        self._left = _STEPS if room_bytes is None else min(_STEPS, room_bytes // _BYTES_PER_STEP)

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise OutOfStepsError
