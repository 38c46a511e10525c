"""One test file, read and checked."""

import json
import re
from datetime import tzinfo
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import DataError, UsageError
from onbar.core.manifest import ParamValue
from onbar.market import Bars
from onbar.market.spacing import infer_timeframe
from onbar.market.zones import shifted_zone
from onbar.runtime.window import epoch_ms

FORM = '{"bars": [[time, open, high, low, close, volume], …], "expect": [{"event": "id", "time": …}]}'
Time = int | str


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


class Expected(_Part):
    event: str
    time: Time
    payload: dict[str, ParamValue | None] = {}


class Case(_Part):
    description: str | None = None
    bars: Annotated[list[list[Any]], Field(min_length=1)] | None = None
    data: str | None = None
    timeframe: str | None = None
    symbol: str = ""
    tz: str = "UTC"
    start: Time | None = Field(None, alias="from")
    end: Time | None = Field(None, alias="to")
    params: dict[str, ParamValue] = {}
    others: dict[str, str | Annotated[list[list[Any]], Field(min_length=1)]] = {}
    columns: dict[str, list[float | None]] = {}
    tick_size: float | None = Field(None, alias="tickSize", gt=0)
    expect: list[Expected] | None = None
    outputs: dict[str, list[float | str | dict[str, Any] | None]] = {}

    @property
    def zone(self) -> tzinfo:
        return shifted_zone(self.tz)

    def other_bars(self, symbol: str, rows: list[list[Any]], like: Bars) -> Bars:
        """One row is as long as the test's own bars."""
        timeframe = like.timeframe if len(rows) == 1 else None
        own: dict[str, Any] = {"bars": rows, "symbol": symbol, "timeframe": timeframe, "columns": {}}
        try:
            return self.model_copy(update=own).own_bars()
        except (UsageError, DataError) as error:
            raise UsageError(f"others.{symbol:.100}: {error}") from None

    def own_bars(self) -> Bars:
        times, prices = [], []
        for index, row in enumerate(self.bars or []):
            if len(row) not in (5, 6) or any(type(cell) not in (int, float) for cell in row[1:]):
                raise UsageError(
                    f"bars[{index}] is {json.dumps(row)[:100]}; "
                    "write [time, open, high, low, close, volume], with numbers after the time"
                )
            times.append(self.instant(row[0], f"bars[{index}]"))
            prices.append([*row[1:], 0][:5])
            if index and times[-1] <= times[-2]:
                raise UsageError(f"bars[{index}] is not later than the row before it; put the oldest first")
        if self.timeframe is None and len(times) == 1:
            raise UsageError('one bar does not show its length; add "timeframe", such as "5m"')
        timeframe = self.timeframe or infer_timeframe(np.array(times))
        extra = {name: np.array(values, dtype=np.float64) for name, values in self.columns.items()}
        try:
            return Bars(
                times, *zip(*prices, strict=True), timeframe=timeframe, symbol=self.symbol, extra=extra
            )
        except OverflowError:
            raise DataError("bars holds a number that is too large for a price") from None

    def instant(self, time: Time, place: str, *, is_end: bool = False) -> int:
        try:
            # Seconds would pass for milliseconds in January 1970, and no session would ever open.
            if isinstance(time, int) and 10**9 <= time < 10**10:
                raise UsageError(f"{time} looks like epoch seconds; write milliseconds, {time}000")
            return epoch_ms(time, self.zone, is_end=is_end)
        except (UsageError, OverflowError) as error:
            raise UsageError(f"{place}: {error}") from None


def read_case(text: str) -> Case:
    """Raises UsageError, with the place in the file and the repair."""
    try:
        case = Case.model_validate_json(text.removeprefix("\ufeff").encode(errors="replace"))
    except ValidationError as error:
        raise UsageError(_describe(error.errors(include_url=False)[0])) from None
    if (case.bars is None) == (case.data is None):
        raise UsageError('give either "bars", as rows, or "data", the name of a market such as "equity-1d"')
    if case.data is not None and (case.timeframe or case.symbol or case.columns):
        raise UsageError('"timeframe", "symbol" and "columns" describe "bars"; with "data", leave them out')
    return case


def line_of_expectation(text: str, index: int) -> int:
    """Or of `expect` itself, for an index that it does not have."""
    found = re.search(r'"expect"\s*:', text)
    start = found.start() if found else 0
    entries = re.compile(r'"event"\s*:').finditer(text, start)
    offset = next((entry.start() for at, entry in enumerate(entries) if at == index), start)
    return text.count("\n", 0, offset) + 1


def _describe(fault: Any) -> str:
    # The members of a union add their own names to the place.
    steps = [step for step in fault["loc"] if step not in ("int", "str", "bool", "float")]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in steps)[1:]
    if fault["type"] == "json_invalid":
        return f"this is not JSON: {fault['ctx']['error']}"
    if fault["type"] == "extra_forbidden":
        model = Case if len(steps) == 1 else Expected
        known = [field.alias or name for name, field in model.model_fields.items()]
        repair = did_you_mean(steps[-1], known) or f"the fields are {', '.join(known)}"
        return f"{place} is unknown; {repair}"
    if fault["type"] == "missing":
        return f"{place} is missing; a test is {FORM}"
    if steps and steps[-1] in ("time", "from", "to"):
        return f'{place} must be epoch milliseconds, or text such as "2024-03-11T09:30-04:00"'
    if len(steps) < len(fault["loc"]) and "outputs" not in steps:
        return f"{place} must be a number, text, true or false"
    return f"{place or 'the file'}: {fault['msg'].lower()}; a test is {FORM}"
