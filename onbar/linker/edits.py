"""The changes that a pass asks for in a file, and the order in which they are written."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from onbar.linker.estree import Node


class Replace(NamedTuple):
    """Puts text in place of a span, which may be empty. Edits inside the span are dropped."""

    start: int
    end: int
    text: str
    origin: int | None = None
    """The offset that the text counts as being at, if not `start`."""


class Wrap(NamedTuple):
    """Puts text around a span. Wraps nest as their spans do; of two on one span, the earlier is outside."""

    start: int
    end: int
    before: str
    after: str
    origin: int | None = None
    """The offset that both texts count as being at, if not where they stand."""


Edit = Replace | Wrap

_CLOSING, _INSERTING, _OPENING, _REPLACING = range(4)


def wrap(node: Node, before: str, after: str, origin: int | None = None) -> Wrap:
    return Wrap(node.start, node.end, before, after, origin)


def in_order(edits: Iterable[Edit]) -> Iterator[Replace]:
    """As replacements that do not overlap, from the start of the file to its end."""
    ranked: list[tuple[tuple[int, int, int, int], Replace]] = []
    for number, edit in enumerate(edits):
        start, end = edit.start, edit.end
        if isinstance(edit, Wrap):
            ranked.append(((start, _OPENING, -end, number), Replace(start, start, edit.before, edit.origin)))
            ranked.append(((end, _CLOSING, -start, -number), Replace(end, end, edit.after, edit.origin)))
        else:
            ranked.append(((start, _INSERTING if start == end else _REPLACING, -end, number), edit))
    done = 0
    for _, replacement in sorted(ranked):
        if replacement.start >= done:
            done = replacement.end
            yield replacement
