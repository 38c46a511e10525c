"""@pyne"""

from pynecore import Persistent
from pynecore.lib import close, dayofmonth, high, low, month, script, time, timestamp, year
from recording import record
from records import Level


@script.indicator("Opening range break, same logic")
def main():
    next_day: Persistent[int] = 0
    open_time: Persistent[int] = 0
    close_time: Persistent[int] = 0
    key: Persistent[int] = 0
    top: Persistent[float] = 0.0
    bottom: Persistent[float] = 0.0
    opening: Persistent[tuple | None] = None
    levels: Persistent[dict] = {}
    active: Persistent[list] = []
    emitted_key: Persistent[int] = 0

    now = time
    # time(timeframe, session, zone) is dear, so each bar is tested against bounds found once a day.
    if now >= next_day:
        open_time = timestamp("America/New_York", year, month, dayofmonth, 9, 30)
        # No clock change falls between the open and midnight.
        close_time = open_time + 390 * 60_000
        next_day = open_time + 870 * 60_000
    if now < open_time or now >= close_time:
        return
    if key != open_time:
        key = open_time
        top = high
        bottom = low
        opening = None
    if now < open_time + 30 * 60_000:
        top = max(top, high)
        bottom = min(bottom, low)
        opening = (top, bottom)
        return
    if opening is None:
        return
    opening_high, opening_low = opening
    level = levels.get(key)
    if level is None:
        level = Level(key, opening_high, now)
        levels[key] = level
        active.append(level)
    elif level.ended_at is None:
        level.price = opening_high
    if close > opening_high:
        height_pct = (opening_high - opening_low) / opening_low * 100
        if emitted_key != key:
            emitted_key = key
            record(now, height_pct)
            for ended in active:
                ended.ended_at = now
            active.clear()
