"""What a definition declares. It comes out of the sandbox, so every field is checked again here."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    StringConstraints,
    model_serializer,
)

from onbar.core.colors import COLOR_PATTERN
from onbar.core.constants import (
    DEFAULT_LOOKBACK_BARS,
    LEAST_WIDTH,
    MOST_LOOKBACK_BARS,
    MOST_WARMUP_BARS,
    MOST_WARMUP_DAYS,
    MOST_WIDTH,
)
from onbar.core.diagnostics import Position
from onbar.core.output_kinds import OUTPUT_KINDS

Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")]
PUBLISHED_ID_PATTERN = r"^[a-z][a-z0-9_-]{0,63}$"
PublishedId = Annotated[str, StringConstraints(pattern=PUBLISHED_ID_PATTERN)]
Color = Annotated[str, StringConstraints(pattern=COLOR_PATTERN)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=200)]
ParamValue = bool | int | float | str
Kind = Literal["flow", "indicator"]
Intent = Literal["long", "short", "signal"]
if TYPE_CHECKING:
    OutputKind = str
else:
    OutputKind = Literal[tuple(OUTPUT_KINDS)]
Mode = Literal[
    "extend", "fixed", "replace", "invalidateOnTouch", "invalidateOnEvent", "invalidateOnCustomFunction"
]


class _Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class _Declared(_Checked):
    site: Position
    """The call that declared it."""


class Param(_Declared):
    id: Id
    type: Literal["number", "integer", "boolean", "string", "enum", "source", "color", "time"]
    default: ParamValue
    description: str | None = None
    min: int | float | None = None
    max: int | float | None = None
    options: list[str | int | float] | None = None


class PayloadField(_Checked):
    type: Literal["number", "integer", "string", "boolean", "time"]
    description: str
    nullable: bool = False


class EventDeclaration(_Declared):
    id: Id
    description: str | None = None
    intent: Intent = "signal"
    payload: dict[Id, PayloadField] = {}
    once_per: list[Id] | None = None
    paint: Literal["marker", "none"] = "marker"
    color: Color | None = None


class OutputDeclaration(_Declared):
    id: Id
    kind: OutputKind
    label: str | None = None
    color: Color | None = None
    pane: str = "price"
    mode: Mode | None = None
    bars: int | None = None
    event_ids: list[Id] | None = None
    width: float | None = Field(None, ge=LEAST_WIDTH, le=MOST_WIDTH)
    style: str | None = None
    between: list[Id] | None = None
    """The two lines of a fill."""
    position: str | None = None

    @model_serializer(mode="wrap")
    def _without_unused(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Stored manifests may lack these four, and a definition's manifest must equal its stored one."""
        unused = [name for name in ("width", "style", "between", "position") if getattr(self, name) is None]
        return {name: value for name, value in serialize(self).items() if name not in unused}


class SeriesDeclaration(_Declared):
    id: Id
    timeframe: Annotated[str, StringConstraints(max_length=20)] | None = None
    """The length of the periods that it is computed on, if not on the bars."""


class TimeframeUse(_Declared):
    tf: str
    session: dict[str, Any] | None = None


class SymbolUse(_Declared):
    alias: Id
    symbol: Name


class ColumnUse(_Declared):
    name: Name


class DependencyTimeframe(_Checked):
    """The handle that an indicator runs on: a timeframe's `tf` and `session`, or the alias of a symbol."""

    tf: str | None = None
    session: dict[str, Any] | None = None
    symbol: Id | None = None


class DependencyUse(_Declared):
    kind: Kind
    id: PublishedId
    version: int | None
    """None only in the manifest of an invalid definition."""
    alias: Id
    params: dict[str, ParamValue] = {}
    timeframe: DependencyTimeframe | None = None


class Manifest(_Declared):
    kind: Kind
    name: str | None = None
    short_name: str | None = None
    description: str | None = None
    warmup_bars: int = Field(0, ge=0, le=MOST_WARMUP_BARS)
    warmup_days: int = Field(0, ge=0, le=MOST_WARMUP_DAYS)
    lookback_bars: int = Field(DEFAULT_LOOKBACK_BARS, ge=0, le=MOST_LOOKBACK_BARS)
    params: dict[Id, Param] = {}
    events: dict[Id, EventDeclaration] = {}
    outputs: dict[Id, OutputDeclaration] = {}
    series: dict[Id, SeriesDeclaration] = {}
    """In the order in which they are computed."""
    timeframes: list[TimeframeUse] = []
    bar_timeframes: list[Name] | None = None
    """The lengths of the bars that it is meant for, or None for any."""
    symbols: list[SymbolUse] = []
    columns: list[ColumnUse] = []
    dependencies: dict[Id, DependencyUse] = {}
    """By alias."""

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
