"""Checked, read-only columns of bars."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from onbar.core.constants import EARLIEST_TIME, LATEST_TIME
from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError, UsageError
from onbar.market.timeframe import DAY, WEEK, Timeframe, Times, format_time
from onbar.market.trading_dates import dates_of_openings

Values = NDArray[np.float64]

PRICES = ("open", "high", "low", "close")
FIELDS = (*PRICES, "volume")
# The years 1700 to 2199: inside what pandas can index, and short of any time in microseconds.
EARLIEST, LATEST = EARLIEST_TIME, LATEST_TIME


class BarColumns:
    """The columns of `Bars`. The readers build these, so that `Bars.from_frame` can import the readers."""

    time: Times
    close_time: Times
    trading_date: Times | None
    open: Values
    high: Values
    low: Values
    close: Values
    volume: Values
    extra: Mapping[str, Values]
    tick_size: float | None
    timeframe: str
    symbol: str
    warnings: tuple[Notice, ...]
    synthetic: bool

    def __init__(
        self,
        time: ArrayLike,
        open: ArrayLike,
        high: ArrayLike,
        low: ArrayLike,
        close: ArrayLike,
        volume: ArrayLike | None = None,
        *,
        timeframe: str | Timeframe,
        symbol: str = "",
        warnings: Iterable[Notice] = (),
        synthetic: bool = False,
        trading_date: ArrayLike | None = None,
        close_time: ArrayLike | None = None,
        extra: Mapping[str, ArrayLike] | None = None,
        tick_size: float | None = None,
    ) -> None:
        length = Timeframe.parse(timeframe)
        times = _checked_times(time)
        given = (open, high, low, close, np.zeros(len(times)) if volume is None else volume)
        columns = {
            name: _checked_values(name, values, times) for name, values in zip(FIELDS, given, strict=True)
        }
        _refuse(columns["high"] < columns["low"], times, "has its high below its low")
        self.__setstate__(
            {
                "time": times,
                "close_time": length.close_times(times)
                if close_time is None
                else _checked_closes(close_time, times),
                "trading_date": _checked_dates(trading_date, times, length),
                **columns,
                "extra": _checked_extra({} if extra is None else extra, times),
                "tick_size": checked_tick_size(tick_size),
                "timeframe": str(length),
                "symbol": symbol,
                "warnings": tuple(warnings),
                "synthetic": synthetic,
            }
        )

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice) -> Self:
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError(
                "Bars takes a slice with no step, such as bars[5:6]; for a value use bars.close[5]"
            )
        part = object.__new__(type(self))
        # A push slices its bars about ten times, so this is kept to the least work.
        state = part.__dict__ = self.__dict__.copy()
        if rows.indices(len(self.time))[:2] != (0, len(self.time)):
            for name in ("time", "close_time", "trading_date", *FIELDS):
                if state[name] is not None:
                    state[name] = state[name][rows]
        state["extra"] = {name: values[rows] for name, values in self.extra.items()}
        return part

    def _with(self, **fields: Any) -> Self:
        """A copy with other values, which are not checked, for those fields."""
        copy = object.__new__(type(self))
        copy.__setstate__(vars(self) | fields)
        return copy

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = {"extra": {}, "tick_size": None} | state
        # Unpickled arrays come back writable.
        for value in (*state.values(), *state["extra"].values()):
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        vars(self).update(state)
        if "trading_date" not in state:
            # The first release pickled bars without it.
            self.__setstate__(
                {"trading_date": _checked_dates(None, self.time, Timeframe.parse(self.timeframe))}
            )

    def __repr__(self) -> str:
        words = ["synthetic" if self.synthetic else "", self.symbol, f"{len(self):,} x {self.timeframe}"]
        if len(self):
            words.append(f"from {format_time(self.time[0])} to {format_time(self.time[-1])}")
        return f"<Bars {' '.join(filter(None, words))}>"


AnyBars = TypeVar("AnyBars", bound=BarColumns)
"""For a function that returns the class that it is given."""


def checked_tick_size(size: object) -> float | None:
    if size is None:
        return None
    if isinstance(size, bool) or not isinstance(size, Real) or not 0 < float(size) < math.inf:
        raise UsageError(f"--tick-size (tick_size) is a number above 0, such as 0.25, not {size!r:.60}")
    return float(size)


def concatenated(parts: Iterable[AnyBars], like: AnyBars) -> AnyBars:
    """Those bars in turn, with the extra columns that all of them have, and the symbol of `like`."""
    parts = list(parts)
    columns = (np.concatenate([getattr(part, name) for part in parts]) for name in ("time", *FIELDS))
    dates = [part.trading_date for part in parts if part.trading_date is not None]
    shared = [name for name in like.extra if all(name in part.extra for part in parts)]
    return type(like)(
        *columns,
        trading_date=np.concatenate(dates) if dates else None,
        close_time=np.concatenate([part.close_time for part in parts]),
        extra={name: np.concatenate([part.extra[name] for part in parts]) for name in shared},
        tick_size=like.tick_size,
        timeframe=like.timeframe,
        symbol=like.symbol,
        warnings=like.warnings,
        synthetic=like.synthetic,
    )


def _checked_times(time: ArrayLike) -> Times:
    given = np.asarray(time)
    if given.dtype.kind == "M":
        given = given.astype("datetime64[ms]").astype(np.int64)
    if given.ndim != 1 or given.dtype.kind not in "iuf":
        raise DataError("time must be a column of epoch milliseconds; Bars.from_frame reads other forms")
    usable = (given >= EARLIEST) & (given < LATEST)
    if given.dtype.kind == "f":
        usable &= given == np.floor(given)
    if not usable.all():
        index = int(usable.argmin())
        raise DataError(f"bar {index} has the time {given[index]}, which is not whole epoch milliseconds")
    times = given.astype(np.int64)
    _refuse(np.append(False, times[1:] <= times[:-1]), times, "is not later than the bar before it")
    return times


def _checked_closes(close_time: ArrayLike, times: Times) -> Times:
    closes = _checked_times(close_time)
    if closes.shape != times.shape:
        raise DataError(f"close_time must be a column of {len(times):,} values, as time is")
    _refuse(closes <= times, times, "does not close after it opens")
    return closes


def _checked_dates(dates: ArrayLike | None, times: Times, length: Timeframe) -> Times | None:
    if length.ms < DAY:
        if dates is not None:
            raise DataError(f"only bars of a day or longer take a trading_date, and these are {length}")
        return None
    if dates is None:
        return dates_of_openings(times, length)
    given = np.asarray(dates)
    if given.dtype.kind == "M":
        given = given.astype("datetime64[ms]").astype(np.int64)
    if given.shape != times.shape or given.dtype.kind not in "iuf":
        raise DataError(
            f"trading_date must be a column of {len(times):,} datetime64 dates or epoch milliseconds"
        )
    _refuse(given % DAY != 0, times, "has a trading_date that is not a midnight UTC")
    _refuse(np.abs(given - times) > length.ms + WEEK, times, "has a trading_date far from its time")
    _refuse(
        np.diff(given, prepend=given[:1]) < 0, times, "has a trading_date before that of the bar before it"
    )
    return given.astype(np.int64)


def _checked_extra(extra: Mapping[str, ArrayLike], times: Times) -> dict[str, Values]:
    if not isinstance(extra, Mapping) or not all(isinstance(name, str) for name in extra):
        raise DataError('extra must map names to columns of numbers, as in {"open_interest": values}')
    return {name: _checked_values(name, values, times, has_gaps=True) for name, values in extra.items()}


def _checked_values(name: str, values: ArrayLike, times: Times, *, has_gaps: bool = False) -> Values:
    frozen = isinstance(values, np.ndarray) and values.flags.owndata and not values.flags.writeable
    try:
        column = np.asarray(values, dtype=np.float64) if frozen else np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must be a column of numbers: {error}") from None
    if column.shape != times.shape:
        raise DataError(
            f"{name} must be a column of {len(times):,} values, as time is; its shape is {column.shape}"
        )
    _refuse(np.isinf(column) if has_gaps else ~np.isfinite(column), times, f"has no finite {name}")
    return column


def _refuse(faulty: NDArray[np.bool_], times: Times, fault: str) -> None:
    if faulty.any():
        index = int(faulty.argmax())
        raise DataError(f"bar {index} ({format_time(times[index])}) {fault}")
