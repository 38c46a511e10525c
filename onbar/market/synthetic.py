"""Invented prices that move like a market's.

Every host gets the same bits: the random numbers are integer hashes, and the arithmetic is only what
IEEE 754 rounds exactly (no exp, no numpy generator, whose streams may change between versions).
"""

from dataclasses import dataclass

import numpy as np

from onbar.market.bars import Bars, Values
from onbar.market.timeframe import Times


@dataclass(frozen=True)
class Instrument:
    symbol: str
    price: float
    decimals: int
    volatility: float
    """The usual move of one bar, as a fraction of the price."""
    volume: float


class _Noise:
    """Each call gives a fresh column whose n-th value does not depend on the column's length."""

    def __init__(self, seed: int, count: int) -> None:
        self._key = seed * 0x2545F4914F6CDD1D
        self._count = count

    def uniform(self, count: int | None = None) -> Values:
        """Uniform values from 0 up to 1, made by SplitMix64."""
        self._key = (self._key + 0xD1B54A32D192ED03) % 2**64
        bits = np.arange(self._count if count is None else count, dtype=np.uint64)
        bits *= np.uint64(0x9E3779B97F4A7C15)
        bits += np.uint64(self._key)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            bits ^= bits >> np.uint64(shift)
            bits *= np.uint64(factor)
        bits ^= bits >> np.uint64(31)
        return (bits >> np.uint64(11)).astype(np.float64) / 2.0**53

    def shocks(self) -> Values:
        """Bell-shaped with a variance near 1, and now and then far larger."""
        bell = (self.uniform() + self.uniform() + self.uniform() - 1.5) * 1.8
        return np.where(self.uniform() < 0.03, bell * 3, bell)

    def waves(self, length: int) -> Values:
        """Values from -1 to 1 that change direction every `length` bars."""
        knots = self.uniform(self._count // length + 2) * 2 - 1
        ramps: Values = knots[:-1, None] + np.diff(knots)[:, None] * (np.arange(length) / length)
        return ramps.ravel()[: self._count]


class _SharedNoise(_Noise):
    """Most of each shock and wave is that of another seed, as stocks share the market's."""

    def __init__(self, seed: int, leader: int, count: int) -> None:
        self._own, self._leader = _Noise(seed, count), _Noise(leader, count)

    def uniform(self, count: int | None = None) -> Values:
        self._leader.uniform(0)
        return self._own.uniform(count)

    def shocks(self) -> Values:
        return 0.8 * self._leader.shocks() + 0.6 * self._own.shocks()

    def waves(self, length: int) -> Values:
        return 0.8 * self._leader.waves(length) + 0.2 * self._own.waves(length)


def invent(
    instrument: Instrument,
    time: Times,
    timeframe: str,
    seed: int,
    activity: Values | float = 1.0,
    gaps: Values | float = 0.0,
    leader: int | None = None,
) -> Bars:
    """`activity` scales each bar's volume and range; `gaps` is the usual jump before it, in bars' moves.

    `leader` is the seed of a market that this one moves with.
    """
    noise = _Noise(seed, len(time)) if leader is None else _SharedNoise(seed, leader, len(time))
    energy = np.sqrt(activity) * (1 + 0.35 * noise.waves(400) + 0.25 * noise.waves(37))
    scale = instrument.volatility * energy
    shock = noise.shocks()
    move = scale * (shock + 0.2 * noise.waves(19) + 0.04 * noise.waves(230))
    level = np.cumsum(move + instrument.volatility * gaps * noise.shocks())
    ticks = 10**instrument.decimals
    close = _price(level, instrument.price * ticks)
    open = _price(level - move, instrument.price * ticks)
    high = np.maximum(open, close) + np.rint(close * scale * 1.5 * noise.uniform() * noise.uniform())
    low = np.minimum(open, close) - np.rint(close * scale * 1.5 * noise.uniform() * noise.uniform())
    volume = np.ceil(
        instrument.volume * energy * energy * (0.4 + 0.6 * noise.uniform() + 0.4 * np.abs(shock))
    )
    for column in (open, high, low, close):
        column /= ticks
    return Bars(
        time, open, high, low, close, volume, timeframe=timeframe, symbol=instrument.symbol, synthetic=True
    )


def _price(level: Values, start: float) -> Values:
    # The walk is reflected at -1 and 1, so that millions of bars neither reach zero nor overflow.
    growth = 1 + (np.abs((level - 1) % 4 - 2) - 1) / 8
    for _ in range(3):
        growth *= growth
    ticks: Values = np.rint(start * growth)
    return ticks
