"""The workloads in backtesting.py.

As its manual teaches, indicators are computed for all bars at once in `init`, and `next` decides bar by bar.
"""

import heapq

import numpy as np
import pandas as pd
import talib
from backtesting import Backtest, Strategy
from loops import FEATURES, LENGTH, SAMPLES, Channel, Neighbours
from numpy.lib.stride_tricks import sliding_window_view
from records import Level, Zone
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


class OpeningRangeBreakSameLogic(Strategy):
    def init(self):
        bars = self.data.df
        local = bars.index.tz_convert("America/New_York").tz_localize(None)
        day, minute = divmod(local.as_unit("s").asi8 // 60, 1440)
        is_open = (minute >= OPEN_MINUTE) & (minute < CLOSE_MINUTE)
        self.keys, self.is_open = day.tolist(), is_open.tolist()
        self.minutes_since_open = (minute - OPEN_MINUTE).tolist()
        self.highs = bars.High.where(is_open).groupby(day).cummax().to_numpy()
        self.lows = bars.Low.where(is_open).groupby(day).cummin().to_numpy()
        self.key = self.opening = self.emitted_key = None
        self.levels, self.active, self.events = {}, [], []

    def next(self):
        index = len(self.data) - 1
        if not self.is_open[index]:
            return
        key = self.keys[index]
        if key != self.key:
            self.key, self.opening = key, None
        if self.minutes_since_open[index] < RANGE_MINUTES:
            self.opening = (self.highs[index], self.lows[index])
            return
        if self.opening is None:
            return
        high, low = self.opening
        level = self.levels.get(key)
        if level is None:
            self.levels[key] = level = Level(key, high, index)
            self.active.append(level)
        elif level.ended_at is None:
            level.price = high
        if self.data.Close[-1] > high:
            height_pct = (high - low) / low * 100
            if key != self.emitted_key:
                self.emitted_key = key
                self.events.append((index, height_pct))
                for ended in self.active:
                    ended.ended_at = index
                self.active.clear()


class GapZonesSameLogic(Strategy):
    def init(self):
        bars = self.data.df
        self.is_gap = (bars.Low > bars.High.shift(2)).tolist()
        self.zones, self.active, self.events = [], [], []

    def next(self):
        data = self.data
        # Python's floats compare faster than numpy's.
        index, close = len(data) - 1, float(data.Close[-1])
        if ended := [gap for gap in self.active if close < gap.bottom]:
            for gap in ended:
                gap.ended_at = index
                self.events.append((index, gap.bottom))
            self.active = [gap for gap in self.active if gap.ended_at is None]
        if self.is_gap[index]:
            zone = Zone(float(data.Low[-1]), float(data.High[-3]), index - 1, index)
            self.zones.append(zone)
            self.active.append(zone)


class Regression(Strategy):
    logic = Channel

    def init(self):
        self.closes, self.step, self.events = self.data.Close.tolist(), self.logic().step, []
        # `next` is never called for the first bar.
        self.step(self.closes[0])

    def next(self):
        index = len(self.data) - 1
        if (value := self.step(self.closes[index])) is not None:
            self.events.append((index, value))


class Classifier(Regression):
    logic = Neighbours


class RegressionNumpy(Strategy):
    def init(self):
        closes, ago = np.asarray(self.data.Close), np.arange(LENGTH)[::-1]
        windows, centred = sliding_window_view(closes, LENGTH)[1:], ago - ago.mean()
        slope = windows @ centred / (centred @ centred)
        middle = windows.mean(axis=1) - slope * ago.mean()
        edges = middle + 2 * np.sqrt(windows.var(axis=1) - slope**2 * ago.var())
        self.edges = [np.nan] * LENGTH + edges.tolist()
        self.is_outside = [False] * LENGTH + (closes[LENGTH:] > edges).tolist()
        self.events = []

    def next(self):
        index = len(self.data) - 1
        if self.is_outside[index] and not self.is_outside[index - 1]:
            self.events.append((index, self.edges[index]))


class NumpyNeighbours(Neighbours):
    def __init__(self):
        super().__init__()
        self.samples = np.zeros((SAMPLES, FEATURES), order="F")

    def search(self):
        distances = np.square(self.samples - self.features).sum(axis=1)
        nearest = distances.argmin()
        return nearest, distances[nearest]


class ClassifierNumpy(Regression):
    logic = NumpyNeighbours


STRATEGIES = {
    "ema-cross": EmaCross,
    "opening-range-break": OpeningRangeBreak,
    "opening-range-break-same-logic": OpeningRangeBreakSameLogic,
    "gap-zones": GapZones,
    "gap-zones-same-logic": GapZonesSameLogic,
    "regression": Regression,
    "regression-numpy": RegressionNumpy,
    "classifier": Classifier,
    "classifier-numpy": ClassifierNumpy,
}


def main():
    columns = read_columns()
    times = columns.pop("time")
    frame = pd.DataFrame(columns, index=pd.to_datetime(times, unit="ms", utc=True)).rename(columns=str.title)

    def run(name, bars):
        stats = Backtest(bars, STRATEGIES[name], cash=1e9).run()
        return [(times[index], value) for index, value in stats._strategy.events]

    serve(run, frame)


if __name__ == "__main__":
    main()
