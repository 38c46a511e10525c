"""One file's text, and the line and column of each place in it."""

import re
from array import array
from bisect import bisect_right

from onbar.core.diagnostics import Position


class Source:
    """Offsets count characters of `text`, which has no byte order mark and ends its lines with "\\n".

    As in an editor, and unlike in JavaScript, U+2028 and U+2029 begin no new line.
    """

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.line_starts = array("q", [0])
        self.line_starts.extend(found.end() for found in re.finditer("\n", self.text))

    def position(self, offset: int) -> Position:
        line = bisect_right(self.line_starts, offset)
        return Position(self.path, line, offset - self.line_starts[line - 1] + 1)
