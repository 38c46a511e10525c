"""@pyne"""

import heapq

from pynecore import Persistent
from pynecore.lib import close, high, low, script, time
from recording import record


@script.indicator("Gap zones")
def main():
    gaps: Persistent[list] = []  # A heap, the highest bottom first.
    while gaps and close < -gaps[0][0]:
        record(time, -heapq.heappop(gaps)[0])
    bottom = high[2]
    if low > bottom:
        heapq.heappush(gaps, (-bottom, low, time))
