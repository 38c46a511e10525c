"""Which bars a collect runs over: those it was given, joined to those already collected."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError, UsageError
from onbar.market import Bars
from onbar.market.bars import FIELDS, Values
from onbar.market.columns import concatenated
from onbar.market.timeframe import DAY, HOUR, Timeframe, format_time
from onbar.market.trading_dates import bar_name, date_at
from onbar.runtime.window import Window, bar_index
from onbar.store.collections import Collection

_LONGEST_CLOSURE = 4 * DAY
"""A weekend with holidays."""
_NEARBY = 90 * DAY
"""How far on either side of a join to look for the market's usual moves."""


class BarsChangedError(DataError):
    """The bars differ from the collected ones within the span covered, so nothing was stored."""


@dataclass(frozen=True)
class Span:
    bars: Bars
    """Up to the span's last bar. Those before `start` are there to warm up on."""
    start: int
    warnings: tuple[Notice, ...] = ()
    others: Mapping[str, Bars] = field(default_factory=dict)
    """All the known bars of each other symbol. One that closes after the span may be in no later file."""
    collected_others: Mapping[str, Bars] = field(default_factory=dict)
    """The part of those that is already stored."""


def requested_span(bars: Bars, window: Window) -> Span:
    if not len(bars):
        raise UsageError("there are no bars to collect")
    kept = bars if window.end is None else bars[: bar_index(bars, window.end)]
    first = 0 if window.start is None else bar_index(kept, window.start)
    if first == len(kept):
        raise UsageError(f"no bar opens in that window; the bars open from {_ends(bars)}")
    return Span(kept, int(kept.time[first]))


def joined_span(asked: Span, given: Bars, collection: Collection, collected: Bars) -> Span:
    """From the earlier start to the later end. `given` is not cut to the window, so it can fill a hole."""
    start = min(asked.start, collection.start)
    first, stop = _index(collected, int(given.time[0])), _index(collected, int(given.time[-1]) + 1)
    if first == stop:
        # No collected bar lies among the given ones: they come before, after, or fill a hole between files.
        added = asked.bars if first == len(collected) else given
        bars = concatenated([collected[:first], added, collected[first:]], given)
        seams = [seam for seam in (first, first + len(added)) if 0 < seam < len(bars)]
        if not collection.symbol:
            _require_same_market(bars, seams, collected)
        return Span(bars, start, (*_hole_warnings(bars, seams), *_alignment_warnings(given, collected)))
    _require_same_overlap(given, collected, collection.symbol)
    before = given[: _index(given, collection.first_bar_time)]
    after = asked.bars[_index(asked.bars, collection.last_bar_time + 1) :]
    return Span(concatenated([before, collected, after], given), start)


def joined_symbol(symbol: str, given: Bars, collected: Bars) -> Bars:
    """Another symbol's bars, joined to those of it that were collected."""
    if given.timeframe != collected.timeframe:
        raise BarsChangedError(
            f'this collection has {collected.timeframe} bars of "{symbol}", and these are {given.timeframe}, '
            "so nothing was stored. To discard that collection and start over, pass --replace"
        )
    if not len(given):
        return collected
    first, stop = _index(collected, int(given.time[0])), _index(collected, int(given.time[-1]) + 1)
    if first == stop:
        bars = concatenated([collected[:first], given, collected[first:]], given)
        seams = [seam for seam in (first, first + len(given)) if 0 < seam < len(bars)]
        return bars._with(warnings=(*bars.warnings, *_hole_warnings(bars, seams)))
    try:
        _require_same_overlap(given, collected, symbol)
    except BarsChangedError as error:
        raise BarsChangedError(f'in the bars of "{symbol}", {error}') from None
    before, after = _index(given, int(collected.time[0])), _index(given, int(collected.time[-1]) + 1)
    return concatenated([given[:before], collected, given[after:]], given)


def _require_same_market(bars: Bars, seams: list[int], collected: Bars) -> None:
    """With no symbol and no shared bar, only running on in both time and price shows one market."""
    adjoining = [seam for seam in seams if bars.time[seam] - bars.close_time[seam - 1] <= _LONGEST_CLOSURE]
    moves = np.maximum(bars.high[1:], bars.close[:-1]) - np.minimum(bars.low[1:], bars.close[:-1])
    moves = np.r_[bars.high[0] - bars.low[0], moves]
    moves[seams] = (bars.high - bars.low)[seams]
    doubt = None if adjoining else "they neither overlap nor adjoin the collected bars"
    for seam in adjoining:
        time, before, after = int(bars.time[seam]), bars.close[seam - 1], bars.open[seam]
        if abs(after - before) > moves[_index(bars, time - _NEARBY) : _index(bars, time + _NEARBY)].max():
            doubt = f"the price jumps from {before:g} to {after:g} at {bar_name(bars, time)}"
    if doubt:
        raise DataError(
            f"these bars name no symbol, and may be another market's than those collected "
            f"({_ends(collected)}): {doubt}. Nothing was stored. If they are another market's, name it with "
            "--symbol; if they are the same market's, give a file that also holds one of the collected bars, "
            "or collect every file with one --symbol"
        )


def _hole_warnings(bars: Bars, seams: list[int]) -> Iterator[Notice]:
    """Files that do not overlap may or may not follow each other. Only the length of the pause can tell."""
    pauses = bars.time[1:] - bars.close_time[:-1]
    befores = [seam - 1 for seam in seams]
    # Nights and weekends recur. A pause that is seen once may be an earlier hole.
    lengths, counts = np.unique(np.delete(pauses, befores), return_counts=True)
    usual = min(lengths[counts > 1].max(initial=0), _LONGEST_CLOSURE)
    for before in befores:
        if pauses[before] > usual:
            hole = f"{format_time(bars.close_time[before])} to {format_time(bars.time[before + 1])}"
            repair = "if the market was open then, collect a file of just those bars"
            yield Notice(
                "gap_in_span", f"the span now runs across {hole}, for which it has no bars; {repair}"
            )


def _alignment_warnings(given: Bars, collected: Bars) -> Iterator[Notice]:
    """A collection's key holds no session, so only the bars' times show that two sessions differ."""
    length = min(Timeframe.parse(given.timeframe).ms, DAY)
    if DAY % length:
        return
    new, old = (np.unique(bars.time % length) for bars in (given, collected))
    # A clock change moves a session by an hour.
    if not any(np.isin((new + shift) % length, old).any() for shift in (0, HOUR, -HOUR)):
        message = (
            f"these {given.timeframe} bars open at other times of day than the collected ones, such as "
            f"{format_time(given.time[0])} and {format_time(collected.time[0])}, and were joined to them; if "
            "--session or --tz differed, start over with --replace, and give each its own --symbol"
        )
        yield Notice("bars_misaligned", message)


def _require_same_overlap(given: Bars, collected: Bars, symbol: str) -> None:
    first = int(max(given.time[0], collected.time[0]))
    last = int(min(given.time[-1], collected.time[-1]))
    new, old = (bars[_index(bars, first) : _index(bars, last + 1)] for bars in (given, collected))
    pairs = _pairs(new, old).values()
    if np.array_equal(new.time, old.time) and all(np.array_equal(*pair, equal_nan=True) for pair in pairs):
        return
    count, example = _differences(new, old)
    raise BarsChangedError(
        f"{count:,} {'bar' if count == 1 else 'bars'} changed within the collected span "
        f"({_ends(collected)}), so nothing was stored: {example}. To discard that collection and start over "
        "from these bars, pass --replace"
        + ("" if symbol else "; if they are another market's, name it with --symbol")
    )


def _pairs(new: Bars, old: Bars) -> dict[str, tuple[Values, Values]]:
    """The columns that both have, by name."""
    extra = {name: (values, old.extra[name]) for name, values in new.extra.items() if name in old.extra}
    return {name: (getattr(new, name), getattr(old, name)) for name in FIELDS} | extra


def _differences(new: Bars, old: Bars) -> tuple[int, str]:
    """How many bars differ, and the earliest of them in words."""
    shared, in_new, in_old = np.intersect1d(new.time, old.time, assume_unique=True, return_indices=True)
    pairs = {name: (now[in_new], was[in_old]) for name, (now, was) in _pairs(new, old).items()}
    unequal = np.array([(now != was) & ~(np.isnan(now) & np.isnan(was)) for now, was in pairs.values()])
    edited = np.flatnonzero(unequal.any(axis=0))
    added, missing = np.delete(new.time, in_new), np.delete(old.time, in_old)
    firsts = [(time, "is new") for time in added[:1]] + [(time, "is missing") for time in missing[:1]]
    for row in edited[:1]:
        name = list(pairs)[int(unequal[:, row].argmax())]
        now, was = (values[row] for values in pairs[name])
        firsts.append((shared[row], f"has the {name} {now}, which was {was}"))
    time, change = min(firsts)
    return len(edited) + len(added) + len(
        missing
    ), f"the bar at {date_at(new, time) or bar_name(old, time)} {change}"


def _index(bars: Bars, time: int) -> int:
    """The index of the first bar that opens at or after `time`."""
    return int(np.searchsorted(bars.time, time))


def _ends(bars: Bars) -> str:
    return f"{bar_name(bars, bars.time[0])} to {bar_name(bars, bars.time[-1])}"
