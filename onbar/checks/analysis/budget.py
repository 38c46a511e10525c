"""Lint runs in the host, on a stranger's code, so all its work is counted."""

_STEPS = 1_000_000


class OutOfStepsError(Exception):
    """The code is too tangled to follow any further."""


class Budget:
    """Counts steps and not seconds, so that a definition gets the same report on every host."""

    def __init__(self) -> None:
        self._left = _STEPS

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise OutOfStepsError
