import hashlib

import exchange_calendars
import numpy as np
import pandas as pd
import pytest

from onbar.core.errors import UsageError
from onbar.market import PRESETS, Bars, preset
from onbar.market.presets import random_bars
from tests.market.samples import HEADER, rows_of

# Recorded, not derived: they hold the promise that no host, and no later version, changes a preset.
DIGESTS = {
    "equity-5m": "9e1f0104555bef57",
    "crypto-5m": "f8eebe6a4d6e6bfe",
    "fx-15m": "91c6327a5ac70919",
    "equity-1d": "0e7e0af672f59c6a",
    "peer-5m": "ff4dc0800ddb1a5b",
    "peer-1d": "1ff8c0f870910935",
}


@pytest.fixture(scope="module")
def nyse():
    return exchange_calendars.get_calendar("XNYS", start="2005-01-01", end="2025-01-10").schedule[:"2024"]


def in_new_york(name):
    return preset(name).to_frame().index.tz_convert("America/New_York")


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_labelled_and_well_formed(name):
    bars = preset(name)
    assert bars.synthetic
    assert bars.symbol.startswith("SYNTH")
    assert "Synthetic" in PRESETS[name]
    assert (bars.low > 0).all()
    assert (bars.volume > 0).all()
    reread = Bars.from_frame(bars.to_frame())
    assert (reread.timeframe, reread.warnings) == (bars.timeframe, ())


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_the_same_on_every_host(name):
    columns = np.array([getattr(preset(name), field) for field in HEADER], dtype="<f8")
    assert hashlib.sha256(columns.tobytes()).hexdigest()[:16] == DIGESTS[name]


def test_the_stock_keeps_the_exchange_s_hours_through_holidays_and_clock_changes(nyse):
    sessions = nyse["2024":]
    wanted = [
        pd.date_range(opens, closes, freq="5min", inclusive="left").as_unit("ms").asi8
        for opens, closes in zip(sessions.open, sessions.close, strict=True)
    ]
    assert preset("equity-5m").time.tolist() == np.concatenate(wanted).tolist()


def test_daily_bars_are_the_exchange_s_sessions(nyse):
    assert list(in_new_york("equity-1d").tz_localize(None)) == list(nyse.index)


def test_crypto_never_closes():
    assert set(np.diff(preset("crypto-5m").time)) == {300_000}


def test_fx_closes_from_friday_to_sunday_at_five_in_new_york():
    times = in_new_york("fx-15m")
    gaps = np.flatnonzero(np.diff(preset("fx-15m").time) != 900_000)
    assert len(gaps) == 24
    assert {(time.weekday(), f"{time:%H:%M}") for time in times[gaps]} == {(4, "16:45")}
    assert {(time.weekday(), f"{time:%H:%M}") for time in times[gaps + 1]} == {(6, "17:00")}


def test_a_caller_cannot_change_a_preset_for_the_next():
    preset().symbol = "MINE"
    assert preset().symbol == "SYNTH-STOCK"


def test_an_unknown_preset_lists_the_known():
    with pytest.raises(UsageError, match=r'equity-1d.*did you mean "crypto-5m"'):
        preset("crypto5m")


def test_random_bars_depend_on_the_seed_and_not_on_the_count():
    assert rows_of(random_bars(50, "1h", seed=3)) == rows_of(random_bars(900, "1h", seed=3)[:50])
    assert rows_of(random_bars(50, seed=3)) != rows_of(random_bars(50, seed=4))
    assert len(random_bars(0)) == 0
    with pytest.raises(UsageError, match="count must be"):
        random_bars(10_000, "1mo")
