"""What differs from one JavaScript engine to another. The defaults suit an engine with no quirks."""

from collections.abc import Callable
from dataclasses import dataclass

from onbar.core.diagnostics import Position
from onbar.core.engines import EngineName
from onbar.linker.module import Module
from onbar.linker.rewriting import Pass


@dataclass(frozen=True)
class Target:
    engine: EngineName = "quickjs"
    workarounds: tuple[Pass, ...] = ()
    blank_lines: int = 0
    """How many blank lines come before the program."""
    line_end: str = "\n"
    """A regular expression for what the engine counts as the end of a line."""
    column_encoding: str = "utf-16-le"
    """A stack frame's column counts the code units of this encoding, from 1."""
    align: Callable[[str, Module, Position], Position] = lambda _message, _module, at: at
    """Moves a frame's position, given the failure's message if any, to where every engine reports it."""
    reword: Callable[[str, Module, Position], str] = lambda message, _module, _at: message
    """Improves one of the engine's own error messages from the source at its position."""
