import pytest

from onbar.core.errors import DataError
from onbar.market.bars import Bars
from onbar.market.providers import closed_bars

START = 1_709_251_200_000
MINUTE = 60_000


class ThreeMinutes:
    def fetch(self, symbol, timeframe, start, end):
        prices = [1.0, 2.0, 3.0]
        return Bars([START + n * MINUTE for n in range(3)], *[prices] * 4, timeframe="1m")


@pytest.mark.parametrize(
    ("since", "now", "closes"),
    [(0, 150, [1, 2]), (0, 181, [1, 2]), (0, 182, [1, 2, 3]), (60, 150, [2]), (120, 150, None)],
)
def test_only_closed_bars_since_a_time_are_given(since, now, closes):
    bars = closed_bars(ThreeMinutes(), "X", "1m", since=START + since * 1000, now=START + now * 1000)
    assert (None if bars is None else bars.close.tolist()) == closes


def test_bars_of_another_timeframe_are_refused():
    with pytest.raises(DataError, match="gave 1m bars of X, but 5m"):
        closed_bars(ThreeMinutes(), "X", "5m", since=START)
