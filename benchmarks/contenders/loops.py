"""The loops of the regression and the classifier, for the Python peers.

They work on plain lists, which are quicker to read than either peer's series.
"""

import math
from collections import deque

LENGTH, SAMPLES, FEATURES = 100, 2000, 5
# Python's arithmetic is quickest between two floats.
_AGO = [float(ago) for ago in range(LENGTH)]


class Channel:
    def __init__(self) -> None:
        self.closes: deque[float] = deque(maxlen=LENGTH)
        self.count = 0
        self.was_outside = False

    def step(self, close: float) -> float | None:
        """The upper edge, where the close has just broken it."""
        self.closes.appendleft(close)
        self.count += 1
        if self.count <= LENGTH:
            return None
        sum_x = sum_y = sum_xy = sum_xx = error = 0.0
        for ago, price in zip(_AGO, self.closes, strict=True):
            sum_x += ago
            sum_y += price
            sum_xy += ago * price
            sum_xx += ago * ago
        slope = (LENGTH * sum_xy - sum_x * sum_y) / (LENGTH * sum_xx - sum_x * sum_x)
        middle = (sum_y - slope * sum_x) / LENGTH
        for ago, price in zip(_AGO, self.closes, strict=True):
            residual = price - middle - slope * ago
            error += residual * residual
        edge = middle + 2 * math.sqrt(error / LENGTH)
        was_outside, self.was_outside = self.was_outside, close > edge
        return edge if self.was_outside and not was_outside else None


class Neighbours:
    def __init__(self) -> None:
        self.closes: deque[float] = deque(maxlen=FEATURES)
        self.samples = [[0.0] * FEATURES] * SAMPLES
        self.rose = [False] * SAMPLES
        self.features: list[float] = []
        self.seen = 0

    def step(self, close: float) -> float | None:
        """The squared distance to the nearest sample, where that one rose."""
        if self.features:
            place = self.seen % SAMPLES
            self.samples[place], self.rose[place] = self.features, close > self.closes[0]
            self.seen += 1
        if len(self.closes) == FEATURES:
            self.features = [(close / earlier - 1) * 100 for earlier in self.closes]
        self.closes.appendleft(close)
        if self.seen < SAMPLES:
            return None
        nearest, least = self.search()
        return least if self.rose[nearest] else None

    def search(self) -> tuple[int, float]:
        nearest, least, features, numbers = 0, math.inf, self.features, range(FEATURES)
        for place, sample in enumerate(self.samples):
            distance = 0.0
            for number in numbers:
                gap = sample[number] - features[number]
                distance += gap * gap
            if distance < least:
                nearest, least = place, distance
        return nearest, least
