"""@pyne"""

from pynecore import Persistent
from pynecore.lib import close, dayofmonth, high, low, month, script, time, timestamp, year
from recording import record


@script.indicator("Opening range break")
def main():
    opened: Persistent[int] = 0
    top: Persistent[float] = 0.0
    bottom: Persistent[float] = 0.0
    is_waiting: Persistent[bool] = False
    since_open = time - opened
    # A time zone is costly to consult, so the open is looked up only on a session's first bar.
    if since_open >= 390 * 60_000:
        opened = timestamp("America/New_York", year, month, dayofmonth, 9, 30)
        top = high
        bottom = low
        is_waiting = True
    elif since_open < 30 * 60_000:
        top = max(top, high)
        bottom = min(bottom, low)
    elif is_waiting and close > top:
        is_waiting = False
        record(time, (top - bottom) / bottom * 100)
