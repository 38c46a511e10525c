"""Turns local (wall-clock) times into UTC, across clock changes."""

from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from onbar.market.columns import Values
from onbar.market.reading.table import Mask
from onbar.market.timeframe import DAY, Times

_MILLISECOND = timedelta(milliseconds=1)


def instants(wall: Times, zone: ZoneInfo) -> tuple[Times, Times]:
    """Each local time in UTC, by the offset before a clock change and by the offset after it.

    Usually they are equal. The first is the earlier in a repeated hour, and the later in a skipped one.
    """
    day_of_row = wall // DAY
    firsts = np.flatnonzero(np.diff(day_of_row, prepend=day_of_row[:1] - 1))
    lengths = np.diff(firsts, append=len(wall))
    days, which = np.unique(day_of_row[firsts], return_inverse=True)
    at_start, at_end = _offsets(days * DAY, zone, 0), _offsets(days * DAY + DAY - 1, zone, 1)
    before = wall - np.repeat(at_start[which], lengths)
    after = before.copy()
    changing = np.repeat((at_start != at_end)[which], lengths)
    before[changing] = wall[changing] - _offsets(wall[changing], zone, 0)
    after[changing] = wall[changing] - _offsets(wall[changing], zone, 1)
    return before, after


def offsets_in(zone: tzinfo, times: Times) -> Times:
    """How far the zone's clock is ahead of UTC at each instant."""
    epoch = datetime(1970, 1, 1, tzinfo=UTC)
    moments = ((epoch + time * _MILLISECOND).astimezone(zone) for time in times.tolist())
    return np.array([(each.utcoffset() or timedelta()) // _MILLISECOND for each in moments], dtype=np.int64)


def second_passes(wall: Times, repeated: Mask, values: list[Values]) -> tuple[Mask, Mask]:
    """Which rows of a repeated hour are from its second pass, and for which the row order does not tell."""
    second, unsure = np.zeros(len(wall), np.bool_), np.zeros(len(wall), np.bool_)
    rows = np.flatnonzero(repeated)
    for day in np.unique(wall[rows] // DAY):
        hour = rows[wall[rows] // DAY == day]
        steps = np.diff(wall[hour])
        if (steps < 0).any():
            second[hour[int((steps < 0).argmax()) + 1 :]] = True
        elif len(again := _written_again(hour, steps, values)):
            second[again] = True
        elif hour[0] == 0 and hour[-1] < len(wall) - 1:
            # The data starts here and runs on, so a first pass would leave an hour's hole.
            second[hour] = True
        else:
            unsure[hour] = True
    return second, unsure


def _written_again(hour: NDArray[np.intp], steps: Times, values: list[Values]) -> NDArray[np.intp]:
    """Hourly bars, or a file sorted by wall time, have the two passes side by side."""
    differs = np.any([np.diff(column[hour]) != 0 for column in values], axis=0)
    again = (steps == 0) & differs
    # Two quiet hours may well be equal in every value.
    return np.extract(steps == 0 if len(hour) == 2 else again, hour[1:])


def _offsets(wall: Times, zone: ZoneInfo, fold: int) -> Times:
    moments: list[datetime] = wall.astype("datetime64[ms]").tolist()
    offsets = (zone.utcoffset(moment.replace(fold=fold)) or timedelta() for moment in moments)
    return np.array([offset // _MILLISECOND for offset in offsets], dtype=np.int64)
