"""Daily files as vendors around the world write them. The dates come from the standard library."""

import random
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from tests.market.samples import read, table

ZONES = [
    "Pacific/Honolulu",
    "America/Los_Angeles",
    "America/New_York",
    "America/Sao_Paulo",
    "Europe/London",
    "Europe/Berlin",
    "Asia/Kolkata",
    "Asia/Tokyo",
    "Australia/Sydney",
    "Pacific/Auckland",
]
STAMPS = {"date": None, "midnight": time(0), "open": time(9, 30), "close": time(16)}


@dataclass
class DailyFile:
    dates: list[date]
    rows: list
    options: dict

    def read(self, **options):
        return read(self.rows, **self.options, **options)


def daily_file(zone, stamp, seed=0):
    """Weekdays with a few holidays, across a clock change, in one of the spellings of a time."""
    rng = random.Random(f"{zone} {stamp} {seed}")
    first = date(rng.randint(2015, 2024), rng.choice([2, 3, 9, 10]), rng.randint(1, 28))
    days = (first + timedelta(days=count) for count in range(rng.randint(45, 80)))
    dates = [day for day in days if day.weekday() < 5 and rng.random() > 0.05]
    moments = [datetime.combine(day, STAMPS[stamp] or time(0), ZoneInfo(zone)) for day in dates]
    spelling = "date" if stamp == "date" else rng.choice(["wall", "offset", "utc", "epoch"])
    spell = {
        "date": lambda moment: f"{moment:%Y-%m-%d}",
        "wall": lambda moment: f"{moment:%Y-%m-%d %H:%M}",
        "offset": datetime.isoformat,
        "utc": lambda moment: f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "epoch": lambda moment: int(moment.timestamp()),
    }[spelling]
    options = {"tz": zone} if spelling in ("utc", "epoch") or rng.random() < 0.6 else {}
    if stamp == "close" and rng.random() < 0.5:
        options["stamp"] = "close"
    header, *rows = table(map(spell, moments))
    return DailyFile(dates, [header, *(rows[::-1] if rng.random() < 0.3 else rows)], options)


def dates_of(bars):
    return bars.trading_date.astype("datetime64[ms]").astype("datetime64[D]").tolist()
