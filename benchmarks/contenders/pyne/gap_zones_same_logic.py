"""@pyne"""

from pynecore import Persistent
from pynecore.lib import close, high, low, script, time
from recording import record
from records import Zone


@script.indicator("Gap zones, same logic")
def main():
    zones: Persistent[list] = []
    active: Persistent[list] = []
    bottoms: Persistent[list] = []  # Of the active zones, so that one call of max() tests them all.
    previous_time: Persistent[int] = 0

    now = time
    while bottoms and close < max(bottoms):
        place = bottoms.index(max(bottoms))
        bottoms.pop(place)
        gap = active.pop(place)
        gap.ended_at = now
        record(now, gap.bottom)
    bottom = high[2]
    if low > bottom:
        zone = Zone(low, bottom, previous_time, now)
        zones.append(zone)
        active.append(zone)
        bottoms.append(bottom)
    previous_time = now
