"""What a tool returns, and how its text is kept short."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError
from onbar.core.text import printable

MOST_CHARACTERS = 50_000
"""Of any result text. Most tools keep far below it."""

_Item = TypeVar("_Item")
_NAMES_LISTED = 40


@dataclass(frozen=True)
class ToolResult:
    ok: bool
    result: str
    """For the model."""
    data: dict[str, Any] = field(default_factory=dict)
    """For programs. Plain JSON."""

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, "result": self.result, "data": self.data}


class Refusal(UsageError):
    """Raised by a tool before it has changed anything. The message says what to do next."""

    def __init__(self, message: str, **data: Any) -> None:
        super().__init__(message)
        self.data = data


def done(text: str | Iterable[str], /, **data: Any) -> ToolResult:
    """`text` may come as lines, of which the empty ones are left out."""
    return ToolResult(True, text if isinstance(text, str) else "\n".join(filter(None, text)), data)


def clip(text: str, limit: int = 200) -> str:
    """Someone else's text, as part of one line."""
    kept = printable(text[:limit], keep="\t")
    return kept if len(text) <= limit else f"{kept}… (cut from {len(text)} characters)"


def listing(items: Sequence[_Item], line: Callable[[_Item], str], limit: int, more: str = "") -> list[str]:
    """A line for each of the first items, and one that owns up to the rest."""
    lines = [line(item) for item in items[:limit]]
    if len(items) > limit:
        lines.append(f"… cut: {len(items) - limit} more not shown. {more}".rstrip())
    return lines


def names(known: Iterable[str]) -> str:
    return ", ".join(listing(list(known), clip, _NAMES_LISTED)).removesuffix(".") or "none"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def no_such(kind: str, name: str, known: Iterable[str]) -> str:
    known = list(known)
    near = did_you_mean(name, known)
    return f'There is no {kind} "{clip(name)}"{f"; {near}" if near else "."} Known: {names(known)}.'
