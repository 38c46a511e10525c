"""The other symbols of a run: their bars, and which of them each of the run's own bars may see."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError, UsageError
from onbar.market import Bars, Timeframe
from onbar.market.columns import concatenated
from onbar.market.extra import find_column, with_columns
from onbar.market.timeframe import DAY, format_time
from onbar.market.trading_dates import dates_covered, format_date

Others = Mapping[str, Bars | Callable[[], Bars]]
"""Bars by symbol. A function is called only if the definition uses its symbol."""
T = TypeVar("T")

_ROWS_IN_SLICE = 20_000
_OTHER_HOLIDAYS = 2
"""So many dates that only the other symbol has are more than a row lost from a file."""


def checked_others(others: Others | None) -> Others:
    example = 'others maps symbols to Bars, as in {"SPY": read_bars("spy.csv")}'
    if not isinstance(others, Mapping | None):
        raise UsageError(f"{example}, and is {type(others).__name__}")
    for symbol, bars in (others or {}).items():
        if not isinstance(symbol, str) or not (isinstance(bars, Bars) or callable(bars)):
            raise UsageError(f"{example}, and has a {type(bars).__name__} for {symbol!r:.60}")
    return others or {}


def find_symbol(given: Mapping[str, T], symbol: str) -> T | None:
    """Under that name, else under the only one that differs from it in case."""
    if symbol in given:
        return given[symbol]
    found = [name for name in given if name.casefold() == symbol.casefold()]
    return given[found[0]] if len(found) == 1 else None


def load_symbols(others: Others, symbols: Iterable[str]) -> dict[str, Bars]:
    """Those of the symbols that were given."""
    loaded = {}
    for symbol in symbols:
        if (source := find_symbol(others, symbol)) is not None:
            loaded[symbol] = bars = source if isinstance(source, Bars) else source()
            if not isinstance(bars, Bars):
                raise UsageError(f'others["{symbol}"] must give Bars, not {type(bars).__name__}')
    return loaded


def closed_counts(other: Bars, bars: Bars) -> NDArray[np.intp]:
    """For each of the bars, how many of the other's had closed by its close."""
    counts = np.searchsorted(other.close_time, bars.close_time, side="right")
    if bars.trading_date is None:
        return counts
    length = Timeframe.parse(bars.timeframe)
    next_date = dates_covered(bars.trading_date, length)[1]
    # A week or month that is dated by its last day has a close_time far into the next one.
    end = next_date + (bars.time - bars.trading_date)
    overshoots = bars.close_time > end + DAY // 2
    if other.trading_date is None:
        return np.where(overshoots, np.searchsorted(other.close_time, end, side="right"), counts)
    # A close that is only reckoned as a day after the open may reach into a later date of another exchange.
    is_reckoned = overshoots | (bars.close_time == length.close_times(bars.time))
    return np.where(is_reckoned, np.minimum(counts, np.searchsorted(other.trading_date, next_date)), counts)


def require_same_columns(bars: Bars, first: Bars, names: Iterable[str]) -> None:
    for name in names:
        if len(bars) and find_column(first.extra, name) and not find_column(bars.extra, name):
            raise DataError(
                f'these bars lack the column "{name}", which the earlier ones had; give NaN for a gap'
            )


class Closed(NamedTuple):
    """What one slice brings of another symbol."""

    bars: Bars
    counts: NDArray[np.intp]
    """How many of them close on each bar of the slice."""


class _Supply:
    """The bars of one symbol that some reader has yet to take."""

    def __init__(self, bars: Bars) -> None:
        self.bars = bars[:0]
        self.dropped = 0
        self.readers: list[SymbolReader] = []
        self.latest = bars[:0]
        self.longest_step = 2 * Timeframe.parse(bars.timeframe).ms

    def add(self, new: Bars, waiting: Bars) -> None:
        steps = np.diff(np.concatenate((self.latest.close_time, new.close_time)))
        self.longest_step = int(steps.max(initial=self.longest_step))
        self.bars, self.latest = waiting, new[-1:]

    def drop_taken(self) -> None:
        taken = min((reader.taken or 0 for reader in self.readers), default=self.dropped)
        self.bars, self.dropped = self.bars[taken - self.dropped :], taken


class SymbolReader:
    """One handle's place among the bars of a symbol."""

    def __init__(self, supply: _Supply, lookback: int) -> None:
        self.timeframe = Timeframe.parse(supply.bars.timeframe)
        self.taken: int | None = None
        self._supply = supply
        self._lookback = lookback
        supply.readers.append(self)

    def take(self, bars: Bars) -> Closed:
        supply = self._supply
        seen = closed_counts(supply.bars, bars) + supply.dropped
        # Of what closed before the first bar, a definition can reach only its lookback.
        first = max(0, int(seen[0]) - self._lookback - 1) if self.taken is None else self.taken
        seen = np.maximum.accumulate(np.maximum(seen, first))
        self.taken = int(seen[-1])
        rows = supply.bars[first - supply.dropped : self.taken - supply.dropped]
        return Closed(rows, np.diff(seen, prepend=first))


class OtherSymbols:
    def __init__(self, symbols: Collection[str], columns: Collection[str]) -> None:
        """Both are what the definition and its dependencies use."""
        self._symbols = symbols
        self._columns = columns
        self._supplies: dict[str, _Supply] = {}
        self.offered: list[str] = []
        self._seen_until: int | None = None
        self._notices: list[Notice] = []
        self._told: set[tuple[str, str]] = set()

    def receive(self, others: Others) -> Callable[[], None]:
        """Checks further bars, and returns the function that takes them in. Known ones are skipped."""
        parts = []
        for symbol, given in load_symbols(others, self._symbols).items():
            new = with_columns(given, self._columns)
            supply = self._supplies.get(symbol) or _Supply(new)
            if new.timeframe != supply.bars.timeframe:
                raise DataError(f'"{symbol}" has {supply.bars.timeframe} bars, and these are {new.timeframe}')
            if len(supply.latest):
                new = new[int(np.searchsorted(new.time, supply.latest.time[0], side="right")) :]
            require_same_columns(new, supply.bars, self._columns)
            waiting = concatenated((supply.bars, new), new) if len(supply.bars) and len(new) else new
            parts.append((symbol, supply, new, waiting))

        def take_in() -> None:
            self.offered = list(others) or self.offered
            for symbol, supply, new, waiting in parts:
                self._supplies[symbol] = supply
                for notice in new.warnings:
                    self._warn(notice.code, symbol, f'in the bars of "{symbol}": {notice.message}')
                if len(new):
                    supply.add(new, waiting)
                    self._warn_if_late(symbol, new)

        return take_in

    def sample(self, symbol: str) -> Bars | None:
        """No bars, but the timeframe and columns of that symbol. None if it was not given."""
        return self._supplies[symbol].bars[:0] if symbol in self._supplies else None

    def reader(self, symbol: str, lookback: int) -> SymbolReader:
        return SymbolReader(self._supplies[symbol], lookback)

    def slice_length(self, bars: Bars) -> int:
        """How many of these bars make a slice that is not too large, where other symbols are denser."""
        count = len(bars)
        for supply in self._supplies.values():
            seen = closed_counts(supply.bars, bars)
            most = seen[0] + _ROWS_IN_SLICE // len(self._supplies)
            count = min(count, int(np.searchsorted(seen, most, side="right")))
        return max(count, 1)

    def begin(self, bars: Bars) -> None:
        """Before those bars are run."""
        for symbol, supply in self._supplies.items() if len(bars) else ():
            self._seen_until = int(bars.close_time[-1])
            supply.drop_taken()
            for code, message in _doubts(symbol, supply, bars):
                self._warn(code, symbol, message)

    def take_warnings(self) -> list[Notice]:
        notices, self._notices = self._notices, []
        return notices

    def _warn_if_late(self, symbol: str, new: Bars) -> None:
        if self._seen_until is not None and new.close_time[0] <= self._seen_until:
            message = (
                f'the bar of "{symbol}" that closed at {format_time(new.close_time[0])} came after a '
                "bar that should have seen it, so the events may differ from a batch run's; "
                "push it with that bar"
            )
            self._warn("symbol_late", symbol, message)

    def _warn(self, code: str, symbol: str, message: str) -> None:
        if (code, symbol) not in self._told:
            self._told.add((code, symbol))
            self._notices.append(Notice(code, message))


def _doubts(symbol: str, supply: _Supply, bars: Bars) -> Iterator[tuple[str, str]]:
    other, end = supply.bars, int(bars.close_time[-1])
    if not supply.dropped and (not len(other) or other.close_time[0] > end):
        yield "symbol_stale", f'no bar of "{symbol}" had closed by {format_time(end)}, so its values are NaN'
    elif end - (last := int(supply.latest.close_time[0])) > supply.longest_step:
        message = (
            f'the last bar of "{symbol}" closed at {format_time(last)}, and the bars up to '
            f"{format_time(end)} go on seeing that one; give its later bars, or end the run earlier"
        )
        yield "symbol_stale", message
    if bars.timeframe == other.timeframe:
        yield from _doubts_of_dates(symbol, other, bars)


def _doubts_of_dates(symbol: str, other: Bars, bars: Bars) -> Iterator[tuple[str, str]]:
    if bars.trading_date is None or other.trading_date is None:
        return
    length = Timeframe.parse(bars.timeframe)
    dates, other_dates = (dates_covered(each, length)[0] for each in (bars.trading_date, other.trading_date))
    _, own, theirs = np.intersect1d(dates, other_dates, return_indices=True)
    if not len(own):
        return
    closes, other_closes = bars.close_time[own], other.close_time[theirs]
    if (other_closes > closes).mean() > 0.5:
        message = (
            f'"{symbol}" closes later than this market on the same date, so each bar sees the one of the '
            "date before; if both keep the same hours, read both with the same --tz"
        )
        yield "symbol_lags", message
        return
    # Other holidays are the only sign of another exchange in files that have nothing but dates.
    apart = np.setdiff1d(other_dates[theirs[0] : theirs[-1]], dates)
    is_undecided = (other_closes == closes) | (closes % DAY == 0)
    if len(apart) >= _OTHER_HOLIDAYS and is_undecided.mean() > 0.5:
        message = (
            f'"{symbol}" trades on {len(apart):,} dates that this market does not, first on '
            f"{format_date(apart[0])}, so it may keep other hours; each bar sees its bar of the same date, "
            "which is look-ahead if it closes later; give each its own zone, with --tz and "
            f"--with {symbol}=FILE,tz=ZONE (in Python, read_bars(path, tz=…))"
        )
        yield "symbol_hours", message
