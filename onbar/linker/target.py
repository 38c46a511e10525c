"""What differs from one JavaScript engine to another. The defaults suit an engine with no quirks."""

from dataclasses import dataclass

from onbar.linker.rewriting import Pass


@dataclass(frozen=True)
class Target:
    workarounds: tuple[Pass, ...] = ()
    blank_lines: int = 0
    """How many come before the program."""
    column_encoding: str = "utf-16-le"
    """A stack frame's column counts the code units of this encoding, from 1."""
