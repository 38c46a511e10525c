"""Collected daily bars keep the dates that their file gave them."""

import numpy as np

import onbar
from onbar import history
from onbar.store.collections import load_collection
from onbar.store.schema import bar_blocks
from tests.history.flows import publish
from tests.market.daily_files import dates_of
from tests.market.samples import read, table, weekdays
from tests.runtime.support import define

EVERY_BAR = define('ctx.emit("bar", { label: "Bar" });', 'events.declare({ id: "bar" });')
# Tuesday to Thursday, so that no weekend gives the dates away.
DATES = ["2024-07-02", "2024-07-03", "2024-07-04"]


def test_events_are_queried_and_exported_by_date_in_every_zone(store, runtime, tmp_path):
    publish(store, runtime, EVERY_BAR, "every")
    for symbol, clock in (("NZ", "10:00+12:00"), ("HI", "16:00-10:00"), ("NY", "16:00-04:00")):
        bars = read(table([f"{date}T{clock}" for date in DATES]), symbol=symbol)
        history.collect(store, "every", bars[:2], runtime=runtime)
        collected = history.collect(store, "every", bars[2:], runtime=runtime)
        assert list(map(str, dates_of(load_collection(store, collected.collection)[1]))) == DATES
    found = history.events(store, "every", start=DATES[1], end=DATES[1]).events
    assert [(each.symbol, each.bar_index, each.trading_date) for each in found] == [
        (symbol, 1, DATES[1]) for symbol in ("NZ", "NY", "HI")
    ]
    history.export_events(store, "every", tmp_path / "out.csv", symbol="NZ", start=DATES[2])
    assert (tmp_path / "out.csv").read_text().splitlines()[1].endswith(DATES[2])


def test_daily_bars_of_format_1_are_dated_by_their_openings_and_can_be_extended(store, runtime):
    publish(store, runtime, EVERY_BAR, "every")
    dates = [f"{day:%Y-%m-%d}" for day in weekdays("2024-07-01", 8)]
    bars = read(table(dates), tz="Australia/Sydney", symbol="AU")
    history.collect(store, "every", bars[:6], runtime=runtime)
    with store._database.write(store.tenant, "test", "") as connection:
        connection.execute(bar_blocks.update().values(trading_dates=None))
    assert history.collect(store, "every", bars[4:], runtime=runtime).added == 2
    assert [each.trading_date for each in history.events(store, "every").events] == dates


def test_a_short_bar_keeps_its_closing_time(store, runtime):
    publish(store, runtime, EVERY_BAR, "every")
    time, closes, prices = np.array([0, 30, 90]) * 60_000, np.array([30, 90, 100]) * 60_000, [1, 2, 3]
    bars = onbar.Bars(time, prices, prices, prices, prices, timeframe="1h", symbol="A", close_time=closes)
    history.collect(store, "every", bars[:1], runtime=runtime)
    collected = history.collect(store, "every", bars[1:], runtime=runtime)
    assert load_collection(store, collected.collection)[1].close_time.tolist() == closes.tolist()
    assert [each.known_at for each in history.events(store, "every").events] == closes.tolist()
