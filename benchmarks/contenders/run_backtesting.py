"""The workloads in backtesting.py.

As its manual teaches, indicators are computed for all bars at once in `init`, and `next` decides bar by bar.
"""

import heapq

import pandas as pd
import talib
from backtesting import Backtest, Strategy
from serving import read_columns, serve

OPEN_MINUTE, CLOSE_MINUTE, RANGE_MINUTES = 9 * 60 + 30, 16 * 60, 30


class EmaCross(Strategy):
    def init(self):
        self.fast = self.I(talib.EMA, self.data.Close, 12)
        self.slow = self.I(talib.EMA, self.data.Close, 26)
        self.rsi = self.I(talib.RSI, self.data.Close, 14)
        self.events = []

    def next(self):
        if self.fast[-1] > self.slow[-1] and self.fast[-2] <= self.slow[-2] and self.rsi[-1] > 50:
            self.events.append((len(self.data) - 1, self.rsi[-1]))


class OpeningRangeBreak(Strategy):
    def init(self):
        # Reading `data.index[-1]` on each bar would cost more than all the rest.
        local = self.data.index.tz_convert("America/New_York").tz_localize(None)
        self.local_minutes = (local.as_unit("s").asi8 // 60).tolist()
        self.day = self.high = self.low = None
        self.is_waiting = False
        self.events = []
        # `next` is never called for the first bar, which opens a session.
        self.widen(self.local_minutes[0] // 1440, self.data.High[0], self.data.Low[0])

    def next(self):
        data = self.data
        index = len(data) - 1
        day, minute = divmod(self.local_minutes[index], 1440)
        if not OPEN_MINUTE <= minute < CLOSE_MINUTE:
            return
        if minute < OPEN_MINUTE + RANGE_MINUTES:
            self.widen(day, data.High[-1], data.Low[-1])
        elif day == self.day and self.is_waiting and data.Close[-1] > self.high:
            self.is_waiting = False
            self.events.append((index, (self.high - self.low) / self.low * 100))

    def widen(self, day, high, low):
        if day == self.day:
            self.high, self.low = max(self.high, high), min(self.low, low)
        else:
            self.day, self.high, self.low, self.is_waiting = day, high, low, True


class GapZones(Strategy):
    def init(self):
        self.gaps = []  # A heap, the highest bottom first.
        self.events = []

    def next(self):
        data, gaps = self.data, self.gaps
        index, close = len(data) - 1, data.Close[-1]
        while gaps and close < -gaps[0][0]:
            self.events.append((index, -heapq.heappop(gaps)[0]))
        if index >= 2 and (top := data.Low[-1]) > (bottom := data.High[-3]):
            heapq.heappush(gaps, (-bottom, top, index))


STRATEGIES = {"ema-cross": EmaCross, "opening-range-break": OpeningRangeBreak, "gap-zones": GapZones}


def main():
    columns = read_columns()
    times = columns.pop("time")
    frame = pd.DataFrame(columns, index=pd.to_datetime(times, unit="ms", utc=True)).rename(columns=str.title)

    def run(name):
        stats = Backtest(frame, STRATEGIES[name], cash=1e9).run()
        return [(times[index], value) for index, value in stats._strategy.events]

    serve(run)


if __name__ == "__main__":
    main()
