"""What a watched engine sends, beside its usual rows. See stdlib/js/engine/tracing.js."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from onbar.core.constants import MOST_TRACED_CALL_DEPTH, SLICE_BARS
from onbar.linker.tracing import MOST_PARTS
from onbar.runtime.engine import Engine
from onbar.runtime.replies import Count, Message, Sentence

_Calls = Annotated[tuple[Count, ...], Field(max_length=MOST_TRACED_CALL_DEPTH)]
_Bits = Annotated[str, StringConstraints(pattern=f"^[0-9a-f]{{{2 * -(-SLICE_BARS // 8)}}}$")]
"""In hexadecimal, a bit for each bar of a slice."""
_Part = tuple[Annotated[int, Field(ge=-1, lt=MOST_PARTS)], Literal[0, 1], str, Sentence]
"""Its index, or -1 for the whole condition; how many bars ago; its value as JSON; and as text."""

# A mark is twice a site's number, plus one if its result was true.
Row = (
    tuple[Literal["condition"], Count, _Calls, Count, Annotated[list[_Part], Field(fail_fast=True)]]
    | tuple[Literal["series"], Sentence, str, Sentence]
    | tuple[Literal["mark"], Count, _Calls, _Bits]
    | tuple[Literal["emit"], Count, _Bits]
    | tuple[Literal["value"], Count, str, Sentence]
    | tuple[Literal["error"], Count, Sentence]
    | tuple[Literal["end"], Count, Annotated[int, Field(ge=0, le=SLICE_BARS)], Count]
)
Listener = Callable[[Any], None]
"""Takes one row. It raises a violation for one that it does not expect."""


class _Rows(Message):
    rows: Annotated[list[Row], Field(fail_fast=True)]


def listen(engine: Engine, listener: Listener) -> None:
    def take(text: str) -> None:
        for row in engine.parse(_Rows, text).rows:
            listener(row)

    engine.on_trace = take
