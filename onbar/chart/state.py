"""The chart state: one JSON document, in camelCase, that the chart tools change and the page draws.

Stores keep it, so every document ever written must still load: a new field needs a default, and no field
may be renamed, removed or given a narrower range.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from onbar.core.manifest import Color

Source = Literal["close", "open", "high", "low", "hl2", "hlc3", "ohlc4"]
MaType = Literal["sma", "ema"]
DrawingType = Literal["line", "box", "path"]
LineStyle = Literal["solid", "dotted", "dashed"]
ChartType = Literal["candles", "line"]
PriceScaleMode = Literal["linear", "log"]
Period = Annotated[int, Field(ge=1, le=5000)]
Width = Annotated[float, Field(ge=0.5, le=10)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Percent = Annotated[float, Field(ge=0, le=100)]
Price = Annotated[float, Field(ge=-1e15, le=1e15)]
# The years 1678 to 2261, which pandas and every browser can show.
MAX_TIME_MS = 9_200_000_000_000
TimeMs = Annotated[int, Field(ge=-MAX_TIME_MS, le=MAX_TIME_MS)]
MAX_PATH_POINTS = 64


class Part(BaseModel):
    """Attributes are in snake_case, JSON in camelCase."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
    )

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)


class Indicator(Part):
    enabled: bool = False


class Rsi(Indicator):
    period: Period = 14
    lower_band: Percent = 30
    upper_band: Percent = 70
    ma_period: Period = Field(default=14, description="The period of the RSI's moving average.")
    ma_type: MaType = "sma"
    ma_visible: bool = False
    bands_visible: bool = True
    extreme_fill: bool = Field(default=True, description="Shade the RSI beyond the bands.")
    line_color: Color = "#7e57c2"
    ma_color: Color = "#f5a623"
    band_color: Color = "#787b86"

    @model_validator(mode="after")
    def _bands_in_order(self) -> Self:
        if self.lower_band >= self.upper_band:
            raise ValueError(f"lowerBand ({self.lower_band:g}) must be below upperBand ({self.upper_band:g})")
        return self


class Macd(Indicator):
    fast: Period = 12
    slow: Period = 26
    signal: Period = 9
    source: Source = "close"
    ma_type: MaType = "ema"
    signal_ma_type: MaType = "ema"
    histogram_visible: bool = True
    line_color: Color = "#2962ff"
    signal_color: Color = "#ff6d00"

    @model_validator(mode="after")
    def _fast_below_slow(self) -> Self:
        if self.fast >= self.slow:
            raise ValueError(f"fast ({self.fast}) must be below slow ({self.slow})")
        return self


class Atr(Indicator):
    period: Period = 14
    smoothing: Literal["rma", "sma", "ema"] = "rma"
    line_color: Color = "#e0574f"


class Vwap(Indicator):
    reset_minutes: Annotated[int, Field(ge=0, le=1439)] = Field(
        default=0, description="The daily restart, in minutes after midnight UTC."
    )
    color: Color = "#00acc1"
    width: Width = 2


class BollingerBands(Indicator):
    period: Period = 20
    std_dev: Annotated[float, Field(gt=0, le=50)] = 2
    source: Source = "close"
    ma_type: MaType = "sma"
    fill_visible: bool = True
    fill_opacity: Fraction = 0.08


class Ichimoku(Indicator):
    tenkan_period: Period = 9
    kijun_period: Period = 26
    senkou_b_period: Period = 52
    displacement: Annotated[int, Field(ge=0, le=500)] = 26
    cloud_visible: bool = True


class FairValueGaps(Indicator):
    max_bars_back: Annotated[int, Field(ge=1, le=5000)] = 300
    fill_type: Literal["close", "wick"] = Field(
        default="close", description="What must pass a gap's far edge to fill it."
    )
    delete_after_fill: bool = True
    extend_boxes: bool = Field(
        default=True, description="Draw a gap until it is filled, instead of for boxLength bars."
    )
    box_length: Period = 20
    show_labels: bool = False
    show_inverse: bool = Field(
        default=False, description="Go on drawing a filled gap as a zone of the other direction."
    )


class Volume(Indicator):
    enabled: bool = True
    opacity: Fraction = 0.4
    height: Annotated[float, Field(gt=0, le=1)] = Field(
        default=0.2, description="As a share of the price pane."
    )


class MovingAverage(Part):
    id: str
    ma_type: MaType
    period: Period
    source: Source = "close"
    color: Color = "#f5a623"
    width: Width = 2


class PriceLine(Part):
    id: str
    price: Price
    text: str | None = None
    color: Color = "#787b86"
    line_style: LineStyle = "dashed"


class Point(Part):
    time_ms: TimeMs = Field(description="Not always a bar's time, and it may lie after the last bar.")
    price: Price


class DrawingMeta(Part):
    source: Literal["agent", "user"] = "agent"


class Drawing(Part):
    id: str
    type: DrawingType
    points: tuple[Point, ...]
    color: Color = "#2962ff"
    width: Width = 2
    label: str | None = Field(default=None, description="Names it; not drawn.")
    fill: Color | None = None
    locked: bool = Field(
        default=False, description="Set by the user. No tool changes or removes a locked drawing."
    )
    meta: DrawingMeta = DrawingMeta()

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        count = len(self.points)
        if self.type == "path" and not 2 <= count <= MAX_PATH_POINTS:
            raise ValueError(f"a path takes 2 to {MAX_PATH_POINTS} points, not {count}")
        if self.type != "path" and count != 2:
            raise ValueError(f"a {self.type} takes exactly 2 points, not {count}; a path takes more")
        if self.fill is not None and self.type != "box":
            raise ValueError(f"only a box has a fill, and this is a {self.type}")
        return self


class TimeRange(Part):
    """The bars whose opening times lie from one to the other, both included."""

    start_ms: TimeMs
    end_ms: TimeMs

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start_ms > self.end_ms:
            raise ValueError(f"startMs ({self.start_ms}) must not be after endMs ({self.end_ms})")
        return self


class ChartState(Part):
    rsi: Rsi = Rsi()
    macd: Macd = Macd()
    atr: Atr = Atr()
    vwap: Vwap = Vwap()
    bollinger_bands: BollingerBands = BollingerBands()
    ichimoku: Ichimoku = Ichimoku()
    fair_value_gaps: FairValueGaps = FairValueGaps()
    volume: Volume = Volume()
    moving_averages: tuple[MovingAverage, ...] = ()
    price_lines: tuple[PriceLine, ...] = ()
    drawings: tuple[Drawing, ...] = ()
    visible_range: TimeRange | None = Field(
        default=None, description="The view that the agent last asked for."
    )
    visible_range_serial: int = Field(
        default=0, description="Counts those requests. A page moves its view only when this changes."
    )
    chart_type: ChartType = "candles"
    price_scale_mode: PriceScaleMode = "linear"

    @property
    def indicators(self) -> dict[str, Indicator]:
        """Every indicator by its camelCase name, enabled or not."""
        return {to_camel(name): part for name, part in self if isinstance(part, Indicator)}
