"""The linked script, and the way back from a place in it to the author's file."""

import re
from array import array
from bisect import bisect_right

from onbar.core.diagnostics import Position
from onbar.core.memory import Charge, text_bytes
from onbar.linker.edits import Edit, in_order
from onbar.linker.source import Source

_PIECE_BYTES = 240

# Where a piece of the program came from: the file, the offset there, and whether it is a plain copy.
_Origin = tuple[Source, int, bool] | None


class Program:
    def __init__(
        self,
        pieces: list[tuple[str, _Origin]],
        sites: list[Position],
        blank_lines: int,
        column_encoding: str,
        line_end: str,
    ) -> None:
        body = "".join(text for text, _ in pieces)
        self.source = "\n" * blank_lines + body
        self.blank_lines = blank_lines
        self._encoding = column_encoding
        self.sites = sites
        self._line_starts = array("q", [blank_lines])
        self._line_starts.extend(blank_lines + found.end() for found in re.finditer(line_end, body))
        self._line_starts.append(len(self.source) + 1)
        self._origins = [origin for _, origin in pieces]
        self._piece_starts = array("q", [blank_lines])
        for text, _ in pieces[:-1]:
            self._piece_starts.append(self._piece_starts[-1] + len(text))

    @property
    def held_bytes(self) -> int:
        return text_bytes(self.source) + _PIECE_BYTES // 2 * (len(self._origins) + len(self.sites))

    def locate(self, line: int, column: int) -> Position | None:
        """The author's position for a frame of the engine, or for line 0 and the number of a site."""
        if line == 0:
            return self.sites[column] if 0 <= column < len(self.sites) else None
        index = line - self.blank_lines - 1
        if not 0 <= index < len(self._line_starts) - 1:
            return None
        start, end = self._line_starts[index], self._line_starts[index + 1] - 1
        width = max(column - 1, 0)
        before = self.source[start : min(start + width, end)].encode(self._encoding)
        unit = len(" ".encode(self._encoding))
        offset = start + len(before[: width * unit].decode(self._encoding, errors="ignore"))
        piece = bisect_right(self._piece_starts, offset) - 1
        origin = self._origins[piece]
        if origin is None:
            return None
        source, at, is_copy = origin
        return source.position(at + offset - self._piece_starts[piece] if is_copy else at)


class ProgramWriter:
    def __init__(self, charge: Charge) -> None:
        self.pieces: list[tuple[str, _Origin]] = []
        self._charge = charge
        self._owed = 0

    def _add(self, text: str, origin: _Origin) -> None:
        # A program is joined twice, and one wide character anywhere makes all of it four bytes a character.
        self._owed += _PIECE_BYTES + text_bytes(text) + 8 * len(text)
        if self._owed > 1 << 16:
            self._charge.add(self._owed)
            self._owed = 0
        self.pieces.append((text, origin))

    def own(self, text: str) -> None:
        """Adds code of the linker's own, which has no place in any file."""
        self._add(text, None)

    def standing_for(self, source: Source, offset: int, text: str) -> None:
        """Adds code of the linker's own, all of which counts as being at one place in a file."""
        self._add(text, (source, offset, False))

    def edited(self, source: Source, code: str, edits: list[Edit]) -> None:
        """Adds a file's code, with the edits made."""
        done = 0
        for start, end, text, origin in in_order(edits):
            if start > done:
                self._add(code[done:start], (source, done, True))
            self._add(text, (source, start if origin is None else origin, False))
            done = end
        self._add(code[done:], (source, done, True))
