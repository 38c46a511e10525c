import numpy as np
import pytest
import talib

from onbar import chart
from onbar.core.errors import UsageError
from onbar.market import Bars, preset

BARS = preset("equity-5m")[:600]
MINUTE = 60_000


def test_readings_equal_ta_lib():
    high, low, close = (np.array(column) for column in (BARS.high, BARS.low, BARS.close))
    assert chart.latest_rsi(BARS) == pytest.approx(talib.RSI(close, 14)[-1])
    assert chart.latest_atr(BARS[:20]) == pytest.approx(talib.ATR(high, low, close, 14)[19])
    assert chart.latest_ma(BARS, 50) == pytest.approx(talib.SMA(close, 50)[-1])
    assert chart.latest_ma(BARS, 500, "ema", "high") == pytest.approx(talib.EMA(high, 500)[-1])
    assert chart.latest_macd(BARS) == pytest.approx([line[-1] for line in talib.MACD(close)])


@pytest.mark.parametrize("count", [0, 1, 14])
def test_too_few_bars_give_no_reading(count):
    readings = (chart.latest_rsi, chart.latest_atr, chart.latest_macd, chart.latest_ma)
    assert [reading(BARS[:count]) for reading in readings] == [None] * 4
    assert chart.find_swing_levels(BARS[:count]) == []
    assert f"Candles loaded: {count}." in chart.describe_chart(BARS[:count], {"ichimoku": {"enabled": True}})


def test_a_bad_setting_is_named():
    with pytest.raises(UsageError, match="period"):
        chart.latest_rsi(BARS, 0)
    with pytest.raises(UsageError, match="strength"):
        chart.find_swing_levels(BARS, 0)


def test_the_step_ignores_gaps():
    assert chart.infer_step_ms(BARS) == chart.infer_step_ms(BARS.time) == 5 * MINUTE
    assert chart.infer_step_ms([0]) is None


@pytest.mark.parametrize(
    ("minutes", "text"), [(0.5, "30s"), (5, "5m"), (90, "90m"), (240, "4h"), (1440, "1d"), (10_080, "1w")]
)
def test_an_interval_is_written_in_its_largest_unit(minutes, text):
    assert chart.format_interval(int(minutes * MINUTE)) == text


def spiked(highs, lows):
    """Flat bars from 99 to 101 but for the spikes, and enough of them after for the ATR to settle at 2."""
    high, low, close = np.full(600, 101.0), np.full(600, 99.0), np.full(600, 100.0)
    high[list(highs)], low[list(lows)] = list(highs.values()), list(lows.values())
    return Bars(np.arange(600) * MINUTE, close, high, low, close, timeframe="1m")


def test_swings_cluster_from_the_lowest_and_rank_by_touches_then_time():
    highs = {10: 110, 20: 110.9, 30: 111.5, 40: 120, 50: 120.2, 60: 120.7}
    bars = spiked(highs, {15: 90, 70: 90.5})
    levels = chart.find_swing_levels(bars)
    assert [(level.kind, level.touches, level.last_touch_ms // MINUTE) for level in levels] == [
        ("resistance", 3, 60),
        ("support", 2, 70),
        ("resistance", 2, 20),
    ]
    assert [level.price for level in levels] == pytest.approx([120.3, 90.25, 110.45])
    assert chart.find_swing_levels(bars, max_levels=1) == levels[:1]


def test_a_swing_stands_strictly_above_its_neighbours():
    twins = spiked({10: 110, 13: 110}, {})
    assert chart.find_swing_levels(twins, strength=3) == []
    assert [level.touches for level in chart.find_swing_levels(twins, strength=2)] == [2]


def test_a_description_holds_the_view_readings_and_ids():
    bars = spiked({}, {})
    state = {
        "rsi": {"enabled": True},
        "priceLines": [{"id": "stop", "price": 98.5, "text": "Stop\x1b[2J"}],
        "visibleRange": {"startMs": 0, "endMs": 9 * MINUTE},
    }
    text = chart.describe_chart(bars, state)
    for part in (
        "Interval: 1m",
        "(the agent's viewport): 10 candles",
        "RSI(14): 50",
        'stop "Stop\\x1b[2J" at 98.5',
    ):
        assert part in text
    assert "(the user's viewport): 3 candles" in chart.describe_chart(
        bars, state, {"startMs": 0, "endMs": 2 * MINUTE}
    )


def test_a_bare_series_will_do_where_only_closes_are_read():
    close = np.array(BARS.close)
    assert chart.latest_rsi(list(close), 7) == pytest.approx(talib.RSI(close, 7)[-1])
    assert chart.latest_macd(close) == pytest.approx([line[-1] for line in talib.MACD(close)])
    assert chart.latest_ma([1, 2, 6], 3) == 3
    assert chart.latest_ma([], 3) is None


@pytest.mark.parametrize(
    "helper", [chart.latest_rsi, chart.latest_atr, chart.find_swing_levels, chart.describe_chart]
)
def test_what_is_not_bars_is_a_clear_error(helper):
    with pytest.raises(UsageError, match="takes Bars, not DataFrame"):
        helper(BARS.to_frame())


def test_numpy_integers_and_a_pair_of_times_are_taken():
    assert chart.find_swing_levels(BARS, np.int64(3), np.int64(6)) == chart.find_swing_levels(BARS)
    assert "viewport): 10 candles" in chart.describe_chart(BARS, {}, (BARS.time[0], BARS.time[9]))
