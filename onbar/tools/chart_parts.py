"""What the chart tools share: ids, and changes that are checked against the whole state."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, ValidationError

from onbar.chart.state import Drawing, MovingAverage, Part, PriceLine
from onbar.core.text import printable
from onbar.tools.arguments import explain
from onbar.tools.results import Refusal, no_such


def _one_line(id: str) -> str:
    if not id.strip() or printable(id) != id:
        raise ValueError("an id is one line of text, and not blank")
    return id


ChosenId = Annotated[str, Field(min_length=1, max_length=64), AfterValidator(_one_line)]
Ids = Annotated[list[str], Field(min_length=1, max_length=500)]
Label = Annotated[str, Field(max_length=120)]

_Part = TypeVar("_Part", bound=Part)
_Named = TypeVar("_Named", bound=MovingAverage | PriceLine | Drawing)


def build(kind: type[_Part], fields: Mapping[str, Any], context: str = "") -> _Part:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise Refusal(f"Nothing changed. {context}{explain(error)}") from None


def find(parts: Sequence[_Named], id: str, kind: str) -> _Named:
    for part in parts:
        if part.id == id:
            return part
    raise Refusal(no_such(kind, id, [part.id for part in parts]))


def put(parts: Sequence[_Named], new: _Named, kind: str, most: int) -> tuple[_Named, ...]:
    """Puts `new` in the place of the part that has its id, or else last."""
    if any(part.id == new.id for part in parts):
        return tuple(new if part.id == new.id else part for part in parts)
    if len(parts) >= most:
        raise Refusal(f"The chart has {len(parts)} {kind}s, the most it can hold. Remove some first.")
    return (*parts, new)


def without(parts: Sequence[_Named], gone: Iterable[_Named]) -> tuple[_Named, ...]:
    ids = {part.id for part in gone}
    return tuple(part for part in parts if part.id not in ids)
