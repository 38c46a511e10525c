"""The shape of everything that an engine sends. A broken one may send anything, so all is checked."""

import re
from collections.abc import Callable
from operator import itemgetter
from types import GenericAlias
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, create_model

from onbar.core.colors import COLOR_PATTERN
from onbar.core.constants import (
    MOST_ISSUES,
    MOST_TABLE_COLUMNS,
    MOST_TABLE_ROWS,
    MOST_WARNINGS,
    ROW_COLUMNS,
    SLICE_BARS,
)
from onbar.core.manifest import Id, ParamValue
from onbar.core.output_kinds import OutputField
from onbar.core.text import printable
from onbar.market.bars import EARLIEST, LATEST
from onbar.runtime.drawing_rows import ROW_LAYOUTS, RowLayout
from onbar.sandbox import WorkerError

Count = Annotated[int, Field(ge=0, lt=2**53)]
BarIndex = Annotated[int, Field(ge=-1, lt=2**53)]
Instant = Annotated[int, Field(ge=EARLIEST, lt=LATEST)]
Color = Annotated[str, StringConstraints(pattern=COLOR_PATTERN, max_length=80)]
Sentence = Annotated[str, StringConstraints(max_length=2000)]
Place = tuple[Count, Count] | None
"""A line and column of the linked program, or 0 and one of the linker's site numbers."""

# ROW_COLUMNS names the columns of these rows. None stands for the default.
EventRow = tuple[Count, Count, str, str | None, float | None, Instant | None, list[ParamValue | None]]
PutRow = tuple[
    Count, Count, Count, str | None, float, float | None, str | None, Color | None, Instant | None, str | None
]
"""An hline has its price as its top, and no bottom. The data is JSON."""
EndRow = tuple[Count, Count, Count, str]
ColorsRow = tuple[Count, Count, Annotated[list[Color], Field(max_length=SLICE_BARS, fail_fast=True)]]
"""The slice's last bar, the output's number, and its distinct colors. The reply's data has the codes."""
RemovalRow = tuple[Count, Count, str]
"""The slice's last bar, the output's number, and a key. These follow all that the slice drew."""
_Content = str | bool | Annotated[int, Field(gt=-(2**53), lt=2**53)] | float | None
_Cell = _Content | tuple[_Content, Color | None, Color | None]
_CellRow = Annotated[list[_Cell], Field(max_length=MOST_TABLE_COLUMNS, fail_fast=True)]


def columns_of(table: str, *names: str) -> Callable[[tuple[Any, ...]], Any]:
    """Reads those columns out of a row: one value for one name, and otherwise a tuple."""
    return itemgetter(*map(ROW_COLUMNS[table].index, names))


def _table() -> Any:
    # Without fail_fast, a page of wrong rows would cost an error object for each.
    return Field(default_factory=list, fail_fast=True)


class Message(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Problem(Message):
    kind: Literal["script", "timeout", "limit"]
    rule: Literal[
        "declaration",
        "dependency-version",
        "entry-file",
        "events-need-flow",
        "forbidden-global",
        "limit",
        "output-mode",
        "payload-field",
        "top-level",
    ]
    message: Annotated[str, StringConstraints(max_length=4000)]
    help: Sentence | None
    place: Place

    @property
    def text(self) -> str:
        return f"{self.message}; {self.help}" if self.help else self.message


class _CommonTables(Message):
    events: list[EventRow] = _table()
    puts: list[PutRow] = _table()
    ends: list[EndRow] = _table()
    colors: list[ColorsRow] = _table()
    removals: list[RemovalRow] = _table()
    logs: list[tuple[BarIndex, str]] = _table()
    failures: list[tuple[Count, Problem]] = _table()

    def drawing_rows(self, layout: RowLayout) -> list[tuple[Any, ...]]:
        rows: list[tuple[Any, ...]] = getattr(self, layout.kind.table)
        return rows


def _column_type(column: OutputField) -> Any:
    if column.type == "choice":
        return Literal[column.choices]
    if column.type == "cells":
        return Annotated[list[_CellRow], Field(max_length=MOST_TABLE_ROWS, fail_fast=True)]
    value: Any = {"time": Instant, "price": float, "text": str, "color": Color, "data": str}[column.type]
    return value | None if column.optional else value


def _drawing_table(layout: RowLayout) -> Any:
    row = GenericAlias(tuple, (Count, Count, *map(_column_type, layout.columns)))
    return GenericAlias(list, row), _table()


if TYPE_CHECKING:
    Page = _CommonTables
else:
    _DRAWING_TABLES = {layout.kind.table: _drawing_table(layout) for layout in ROW_LAYOUTS}
    Page = create_model("Page", __base__=_CommonTables, __module__=__name__, **_DRAWING_TABLES)


class LoadReply(Message):
    manifest: dict[str, Any] | None
    issues: Annotated[list[Problem], Field(max_length=MOST_ISSUES + 1, fail_fast=True)]
    halt: Problem | None
    params: dict[Id, ParamValue]
    wrong_params: Annotated[list[Sentence], Field(max_length=20, fail_fast=True)]
    page: Page


WarningCode = Literal[
    "accum_cut",
    "items_evicted",
    "keys_forgotten",
    "late_start",
    "no_volume",
    "not_ready",
    "calendar_dropped_bars",
    "infinity_skipped",
    "replaced_at_once",
    "stream_skipped",
    "surplus_argument",
    "night_dropped",
    "session_never_open",
    "session_straddled",
    "start_in_1970",
    "timeframe_closes_late",
]


class SummaryReply(Message):
    warnings: Annotated[
        list[tuple[WarningCode, Sentence, Place]], Field(max_length=MOST_WARNINGS, fail_fast=True)
    ]
    has_used_accum: bool = True
    """False saves a push the round trip that would fetch an empty accum."""


class SliceReply(Message):
    """Its data is the doubles of each output's columns in turn, then 16-bit codes for each `ColorsRow`."""

    processed: Count
    is_stopped: bool
    halt: Problem | None
    page: Page
    suppressed: list[Count] = _table()
    logs_dropped: Count
    summary: SummaryReply | None = None


def violation(what: str) -> WorkerError:
    return WorkerError("crash", f"the engine broke the protocol, and was ended: {printable(what[:300])}")


def invalid(error: ValidationError) -> WorkerError:
    first = error.errors(include_url=False, include_input=False)[0]
    return violation(f"{'.'.join(map(str, first['loc'])) or 'its reply'}: {first['msg']}")


# JSON.stringify escapes a surrogate only where it stands alone, and the parser would refuse it.
_LONE_SURROGATE = re.compile(r"(\\\\)|\\ud[89a-f][0-9a-f]{2}")

M = TypeVar("M", bound=BaseModel)


def parse(shape: type[M], text: str) -> M:
    if "\\ud" in text:
        text = _LONE_SURROGATE.sub(lambda found: found[1] or "\ufffd", text)
    try:
        return shape.model_validate_json(text)
    except ValidationError as error:
        raise invalid(error) from None
