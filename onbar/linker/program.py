"""The linked script, and the way back from a place in it to the author's file."""

import re
from array import array
from bisect import bisect_right

from onbar.core.diagnostics import Position
from onbar.linker.source import Source

FIRST_LINE = 20_000
"""Blank lines before the program. The engine names no files, so lines tell it from the runtime's code."""

# Where a piece of the program came from: the file, the offset there, and whether it is a plain copy.
_Origin = tuple[Source, int, bool] | None

Edit = tuple[int, int, str] | tuple[int, int, str, int]
"""A span, the text that replaces it, and where that counts as being, if not at the span's start."""


class Program:
    def __init__(self, pieces: list[tuple[str, _Origin]], loops: list[Position]) -> None:
        body = "".join(text for text, _ in pieces)
        self.source = "\n" * FIRST_LINE + body
        self.loops = loops
        """The loops and throws, by the site number that `hooks.tick` or `hooks.thrown` is given."""
        self._line_starts = array("q", [FIRST_LINE])
        self._line_starts.extend(FIRST_LINE + found.end() for found in re.finditer("\n", body))
        self._line_starts.append(len(self.source) + 1)
        self._origins = [origin for _, origin in pieces]
        self._piece_starts = array("q", [FIRST_LINE])
        for text, _ in pieces[:-1]:
            self._piece_starts.append(self._piece_starts[-1] + len(text))

    def locate(self, line: int, column: int) -> Position | None:
        """The author's position for a frame of the engine, whose columns count UTF-8 bytes from 1."""
        index = line - FIRST_LINE - 1
        if not 0 <= index < len(self._line_starts) - 1:
            return None
        start, end = self._line_starts[index], self._line_starts[index + 1] - 1
        width = max(column - 1, 0)
        before = self.source[start : min(start + width, end)].encode()[:width]
        offset = start + len(before.decode(errors="ignore"))
        piece = bisect_right(self._piece_starts, offset) - 1
        origin = self._origins[piece]
        if origin is None:
            return None
        source, at, is_copy = origin
        return source.position(at + offset - self._piece_starts[piece] if is_copy else at)


class ProgramWriter:
    def __init__(self) -> None:
        self.pieces: list[tuple[str, _Origin]] = []

    def own(self, text: str) -> None:
        """Adds code of the linker's own, which has no place in any file."""
        self.pieces.append((text, None))

    def standing_for(self, source: Source, offset: int, text: str) -> None:
        """Adds code of the linker's own, all of which counts as being at one place in a file."""
        self.pieces.append((text, (source, offset, False)))

    def edited(self, source: Source, code: str, edits: list[Edit]) -> None:
        """Adds a file's code, with each (start, end) replaced. Edits at one place keep their order."""
        done = 0
        for start, end, text, *origin in sorted(edits, key=lambda edit: edit[:2]):
            if start < done:
                continue
            if start > done:
                self.pieces.append((code[done:start], (source, done, True)))
            self.pieces.append((text, (source, origin[0] if origin else start, False)))
            done = end
        self.pieces.append((code[done:], (source, done, True)))
