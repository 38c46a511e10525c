"""What a rule reports."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from onbar.core.diagnostics import Position
from onbar.linker import Linked
from onbar.linker.estree import Node
from onbar.linker.problems import listing, nearest


class Finding(NamedTuple):
    place: Node | Position
    message: str
    help: str | None
    declaration: Node | None = None
    """The declaring call, for a fault that deriving the manifest finds too."""
    subject_id: str | None = None
    """The id of the event or output, for a fault that the typechecker finds too."""


def repair_name(name: str, known: Collection[str], what: str, otherwise: str) -> str:
    """A near name if there is one; else `otherwise`, and the names to choose from."""
    return nearest(name, known) or otherwise + (f"; the {what} are {listing(known)}" if known else "")


def found_by_linker(linked: Linked, rule: str) -> Iterator[Finding]:
    """For a rule that the linker must check itself, since nothing can run without it."""
    for issue in linked.issues:
        if issue.rule == rule:
            yield Finding(Position(issue.path, issue.line, issue.column), issue.message, issue.help)
