"""Data that is read right but will mislead."""

import json

import numpy as np
import pytest

from onbar.market import PRESETS, Bars, preset, read_bars
from onbar.market.anomalies import anomalies
from tests.market.samples import HEADER, ms


def notes(bars):
    return {note.code: note.message for note in anomalies(bars)}


def altered(bars, factor=1, keep=slice(None)):
    prices = [(getattr(bars, name) * factor)[keep] for name in HEADER[1:5]]
    return Bars(bars.time[keep], *prices, timeframe=bars.timeframe)


def without(name, start, end):
    bars = preset(name)
    return altered(bars, keep=(bars.time < ms(start)) | (bars.time >= ms(end)))


@pytest.mark.parametrize("name", PRESETS)
def test_nights_weekends_and_holidays_are_ordinary(name):
    assert notes(preset(name)) == notes(preset(name)[:700]) == {}


@pytest.mark.parametrize("name", ["equity-5m", "equity-1d"])
@pytest.mark.parametrize(("factor", "ratio"), [(1 / 4, "4-for-1"), (1 / 2, "2-for-1"), (10, "1-for-10")])
def test_a_split(name, factor, ratio):
    bars = preset(name)
    message = notes(altered(bars, np.where(bars.time >= ms("2024-06-10"), factor, 1)))["split_suspected"]
    assert ratio in message
    assert "2024-06-10" in message


def test_one_bad_bar_is_no_split():
    bars = preset("equity-1d")
    assert notes(altered(bars, np.where(np.arange(len(bars)) == 500, 0.5, 1))) == {}


@pytest.mark.parametrize(
    ("name", "start", "end", "length"),
    [
        ("crypto-5m", "2024-03-12 03:00", "2024-03-12 09:00", "6 hours before 2024-03-12T09:00"),
        ("equity-1d", "2024-03-02", "2024-03-18", "16 days before 2024-03-18"),
        ("fx-15m", "2024-03-05", "2024-03-14", "9 days"),
    ],
)
def test_a_hole(name, start, end, length):
    assert length in notes(without(name, start, end))["long_gap"]


def test_a_low_of_zero():
    bars = preset("equity-5m")
    low = np.where(np.arange(len(bars)) == 9, 0, bars.low)
    assert list(notes(Bars(bars.time, bars.open, bars.high, low, bars.close, timeframe="5m"))) == [
        "zero_price"
    ]


def test_the_command_mentions_them(cli, tmp_path):
    without("equity-1d", "2024-03-02", "2024-03-18").to_frame().to_csv(path := tmp_path / "bars.csv")
    assert "long_gap" in cli("data", path).err
    assert [note["code"] for note in json.loads(cli("data", path, "--json").out)["notes"]] == ["long_gap"]


def test_apple_split_four_for_one_in_2020(shared):
    message = notes(read_bars(shared / "data/markets/aapl_15m.csv.gz"))["split_suspected"]
    assert "2020-08-31" in message
    assert "4-for-1" in message
