"""Markets that need no file. Their prices are invented; their trading hours are real."""

import math
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from functools import cache, partial

import numpy as np

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError
from onbar.market.bars import LATEST, Bars, Values
from onbar.market.synthetic import Instrument, invent
from onbar.market.timeframe import DAY, HOUR, MINUTE, Timeframe, Times
from onbar.market.zones import zone

DEFAULT_PRESET = "equity-5m"
PRESETS = {
    "equity-5m": "Synthetic US stock, 5m bars of 2024, 09:30-16:00 New York, with holidays, half days "
    "and both clock changes",
    "crypto-5m": "Synthetic crypto pair, 5m bars around the clock, March and April 2024",
    "fx-15m": "Synthetic FX pair, 15m bars from January to June 2024, closed at weekends",
    "equity-1d": "Synthetic US stock, daily bars from 2005 to 2024, with holidays",
    "peer-5m": "Synthetic US stock SYNTH-PEER, which moves with equity-5m",
    "peer-1d": "Synthetic US stock SYNTH-PEER, which moves with equity-1d",
}

_MOST_RANDOM_BARS = 10_000_000
_START_OF_2024 = 1_704_067_200_000
_HALF_DAYS = (date(2024, 7, 3), date(2024, 11, 29), date(2024, 12, 24))
_UNPLANNED_CLOSURES = (date(2007, 1, 2), date(2012, 10, 29), date(2012, 10, 30), date(2018, 12, 5))


def preset(name: str = DEFAULT_PRESET) -> Bars:
    """The same bars on every host. `PRESETS` has the names."""
    if name not in PRESETS:
        repair = did_you_mean(str(name), PRESETS) or ""
        raise UsageError(f'unknown market "{name}"; the presets are {", ".join(PRESETS)}. {repair}'.rstrip())
    # A slice, so that a caller who sets an attribute does not change the cached bars.
    return _MAKERS[name]()[:]


def preset_symbols(like: Bars) -> dict[str, Callable[[], Bars]]:
    """The presets by symbol, for a definition's other symbols. The stocks are daily where `like` is."""
    length = "5m" if like.trading_date is None else "1d"
    names = {"STOCK": f"equity-{length}", "PEER": f"peer-{length}", "COIN": "crypto-5m", "FX": "fx-15m"}
    return {f"SYNTH-{symbol}": partial(preset, name) for symbol, name in names.items()}


def random_bars(count: int, timeframe: str = "1m", seed: int = 0) -> Bars:
    """Bars around the clock from the start of 2024. A longer series begins with the shorter one."""
    length = Timeframe.parse(timeframe)
    most = min(
        _MOST_RANDOM_BARS,
        (LATEST - _START_OF_2024) // (length.ms + length.count * DAY * (length.unit == "mo")),
    )
    if not 0 <= count <= most:
        raise UsageError(f"count must be from 0 to {most:,} for {length} bars, not {count:,}")
    steps = np.arange(count, dtype=np.int64)
    if length.unit == "mo":
        time = (np.datetime64("2024-01") + steps * length.count).astype("datetime64[ms]").astype(np.int64)
    else:
        time = _START_OF_2024 + steps * length.ms
    volatility = min(0.025 * math.sqrt(length.ms / DAY), 0.06)
    return invent(Instrument("SYNTH", 1000, 2, volatility, 1000), time, str(length), seed)


@cache
def _equity_5m(is_peer: bool = False) -> Bars:
    times, activity, gaps = [], [], []
    for day in _exchange_days(2024, 2024):
        bar = np.arange(42 if day in _HALF_DAYS else 78, dtype=np.int64)
        times.append(_new_york(day, 9, 30) + bar * 5 * MINUTE)
        activity.append(0.45 + 9 / (bar + 2.5) + 3.5 / (bar[::-1] + 1.5))
        gaps.append(np.where(bar == 0, 5.0, 0.06))
    time, shape = np.concatenate(times), (np.concatenate(activity), np.concatenate(gaps))
    if is_peer:
        return invent(Instrument("SYNTH-PEER", 95, 2, 0.0009, 140_000), time, "5m", 5, *shape, leader=1)
    return invent(Instrument("SYNTH-STOCK", 180, 2, 0.0011, 90_000), time, "5m", 1, *shape)


@cache
def _equity_1d(is_peer: bool = False) -> Bars:
    time = np.array([_new_york(day) for day in _exchange_days(2005, 2024)])
    if is_peer:
        return invent(Instrument("SYNTH-PEER", 45, 2, 0.008, 11_000_000), time, "1d", 6, gaps=0.45, leader=2)
    return invent(Instrument("SYNTH-STOCK", 80, 2, 0.01, 7_000_000), time, "1d", 2, gaps=0.45)


@cache
def _crypto_5m() -> Bars:
    time = _START_OF_2024 + np.arange(60 * DAY, 121 * DAY, 5 * MINUTE, dtype=np.int64)
    weekend = ~np.is_busday(time.astype("datetime64[ms]").astype("datetime64[D]"))
    activity = (0.7 + 0.9 * _busy_around(time, 15)) * np.where(weekend, 0.6, 1)
    return invent(Instrument("SYNTH-COIN", 60_000, 1, 0.0014, 150), time, "5m", 3, activity)


@cache
def _fx_15m() -> Bars:
    sundays = [date(2024, 1, 7) + timedelta(weeks=week) for week in range(25)]
    week = np.arange(0, 5 * DAY, 15 * MINUTE, dtype=np.int64)
    time = np.concatenate([_new_york(sunday, 17) + week for sunday in sundays])
    activity = 0.3 + 1.2 * _busy_around(time, 8) + 1.7 * _busy_around(time, 14)
    gaps = np.tile(np.where(week == 0, 3.0, 0.03), len(sundays))
    return invent(Instrument("SYNTH-FX", 1.09, 5, 0.0004, 900), time, "15m", 4, activity, gaps)


_MAKERS: dict[str, Callable[[], Bars]] = {
    "equity-5m": _equity_5m,
    "crypto-5m": _crypto_5m,
    "fx-15m": _fx_15m,
    "equity-1d": _equity_1d,
    "peer-5m": partial(_equity_5m, is_peer=True),
    "peer-1d": partial(_equity_1d, is_peer=True),
}


def _busy_around(time: Times, utc_hour: int) -> Values:
    return np.maximum(0, 1 - np.abs(time % DAY / HOUR - utc_hour) / 5)


def _new_york(day: date, hour: int = 0, minute: int = 0) -> int:
    moment = datetime(day.year, day.month, day.day, hour, minute, tzinfo=zone("America/New_York"))
    return int(moment.timestamp()) * 1000


def _exchange_days(first_year: int, last_year: int) -> list[date]:
    """The NYSE's. By rule, since exchange_calendars takes a second to load and changes between versions."""
    holidays = [day for year in range(first_year, last_year + 1) for day in _holidays(year)]
    days = np.arange(f"{first_year}-01-01", f"{last_year + 1}-01-01", dtype="datetime64[D]")
    return list(days[np.is_busday(days, holidays=[*holidays, *_UNPLANNED_CLOSURES])].tolist())


def _holidays(year: int) -> Iterator[date]:
    from dateutil.easter import easter

    yield easter(year) - timedelta(days=2)
    for month, earliest, weekday in ((1, 15, 0), (2, 15, 0), (5, 25, 0), (9, 1, 0), (11, 22, 3)):
        day = date(year, month, earliest)
        yield day + timedelta(days=(weekday - day.weekday()) % 7)
    for month, day_of_month in [(1, 1), (7, 4), (12, 25)] + [(6, 19)] * (year >= 2022):
        day = date(year, month, day_of_month)
        # A weekend's holiday moves to the nearest weekday, but never into the year before.
        yield max(day + timedelta(days={5: -1, 6: 1}.get(day.weekday(), 0)), date(year, 1, 1))
