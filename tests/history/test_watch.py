from datetime import timedelta

import numpy as np
import pytest

import onbar
from onbar import history
from onbar.history import Market
from onbar.history.polling import is_quiet
from onbar.market.presets import random_bars
from onbar.market.timeframe import HOUR, MINUTE
from tests.history.flows import BARS, CROSS, altered, as_emitted, publish
from tests.history.watching import Clock, Exchange, scaled
from tests.store.databases import contents

FLOW = onbar.Definition(CROSS, name="cross")
PAIR = """
meta({ kind: "flow", name: "Pair" });
const peer = symbols.use({ alias: "peer", symbol: "PEER" });
events.declare({ id: "both", payload: { peer: { type: "number", description: "Its close" } } });
export function onBar(ctx) {
  if (peer.close > peer.open) ctx.emit("both", { label: "Both", payload: { peer: peer.close } });
}
"""


@pytest.fixture
def local(tmp_path):
    with onbar.Store(tmp_path / "watch.db") as store:
        yield store


@pytest.fixture
def notices():
    return []


@pytest.fixture
def follow(runtime, notices):
    """Watches from just after the close of one bar to just before that of another."""

    def run(store, views, first, stop, flow=FLOW, bars=BARS, **options):
        clock = Clock(bars.close_time[first] + 5000, bars.close_time[stop])
        markets = [Market(Exchange(view), name) for name, view in views.items()]
        options |= {"runtime": runtime, "warn": notices.append, **clock.options()}
        return list(history.watch(store, flow, markets, timeframe=bars.timeframe, **options))

    return run


def batch(runtime, bars, flow=FLOW, **options):
    return as_emitted(runtime.run(flow, bars, **options).events)


def stored(store, id="cross", **filters):
    return as_emitted(history.events(store, id, **filters).events)


def codes(notices):
    return [notice.code for notice in notices]


@pytest.mark.parametrize("timeframe", ["5m", "1d"])
def test_restarts_equal_one_run(store, location, runtime, follow, notices, timeframe):
    bars = random_bars(200, timeframe, seed=7)
    publish(store, runtime, CROSS, "cross")
    # A daily bar is asked for many times, so fewer of them are followed.
    stop = 86 if timeframe == "5m" else 52
    first = follow(store, {"A": bars}, 50, stop, "cross", bars)
    second = follow(store, {"A": bars}, 130, 132, "cross", bars)
    expected = batch(runtime, bars[:132])
    assert stored(store) == expected
    wanted = [(e["bar_index"], stop <= e["bar_index"] <= 130) for e in expected if e["bar_index"] > 50]
    assert first and [(a["bar_index"], a["late"]) for a in first + second] == wanted
    assert len({a["id"] for a in first + second}) == len(wanted)
    assert all(("trading_date" in a) == (timeframe == "1d") for a in first)
    assert not notices
    assert len(contents(location)["onbar_bars"]) < 10


def test_merged_blocks_keep_dates_closes_columns_and_other_symbols(store, location, runtime):
    days = random_bars(40, "1d", seed=3)
    columns = [getattr(days, name) for name in ("time", "open", "high", "low", "close")]
    bars = onbar.Bars(*columns, timeframe="1d", close_time=days.time + 7 * HOUR, extra={"oi": days.volume})
    text = (
        PAIR.replace("peer.close > peer.open", "oi.value > oi.ago(1)")
        + 'const oi = columns.use({ name: "oi" });'
    )
    flow, peer = onbar.Definition({"main.js": text}, name="pair"), random_bars(40, "1d", seed=4)
    peer, notices = altered(peer, time=days.time - 24 * HOUR), []
    clock = Clock(0, 0)

    def feed(part):
        for index in range(len(part)):
            clock.now = int(part.close_time[index])
            yield part[index : index + 1]

    options = {"symbol": "A", "timeframe": "1d", "runtime": runtime, "clock": clock, "warn": notices.append}
    for part in (bars[:37], bars[36:]):
        list(
            history.watch_bars(
                store, flow, feed(part), others={"PEER": Market(Exchange(peer), "P")}, **options
            )
        )
    assert stored(store, "pair") == batch(runtime, bars, flow, others={"PEER": peer}) != []
    assert "events_changed" not in codes(notices)
    assert all(len(contents(location)[table]) < 12 for table in ("onbar_bars", "onbar_other_bars"))


def test_an_outage_is_filled_and_a_quiet_feed_is_told(local, runtime, follow, notices):
    def flaky(now):
        if BARS.time[55] < now < BARS.time[59]:
            raise ConnectionError("https://example.invalid/?key=SECRET")
        return BARS[:61] if now < BARS.time[65] else BARS

    other = random_bars(3000, "5m", seed=8)
    flow = onbar.Definition(
        {"main.js": CROSS["main.js"].replace("{ date, at:", "{ date: `${ctx.time}`, at:")}, name="cross"
    )
    alerts = follow(local, {"A": flaky, "B": other}, 50, 67, flow)
    assert stored(local, symbol="A") == batch(runtime, BARS[:67], flow)
    assert stored(local, symbol="B") == batch(runtime, other[:67], flow)
    assert codes(notices) == ["feed_down", "feed_resumed", "feed_quiet", "feed_resumed"]
    assert all(n.message.startswith("A: ") and "SECRET" not in n.message for n in notices)
    missed = [a["late"] for a in alerts if a["symbol"] == "A" and 55 <= a["bar_index"] < 58]
    assert missed and all(missed) and not any(a["late"] for a in alerts if a["symbol"] == "B")


def test_a_night_or_a_weekend_is_not_a_quiet_feed():
    bars = onbar.preset("equity-5m")[:2000]
    *_, night = np.flatnonzero(np.diff(bars.time) > 48 * HOUR)
    opens, until_close = int(bars.time[night + 1]), bars[: night + 1]
    assert not is_quiet(until_close, opens + 5 * MINUTE)
    assert is_quiet(until_close, opens + 15 * MINUTE)


@pytest.mark.parametrize("revised", [slice(None), slice(59, 60)], ids=["split", "one bar"])
def test_revised_bars_are_not_spliced_on(store, runtime, follow, notices, revised):
    factor = np.ones(len(BARS))
    factor[revised] = 0.5
    changed = scaled(BARS, factor)
    alerts = follow(store, {"A": lambda now: BARS if now < BARS.time[61] else changed}, 50, 70)
    expected = batch(runtime, changed[:70])
    assert stored(store) == expected != batch(runtime, BARS[:70])
    assert codes(notices) == ["bars_revised"]
    assert len({a["id"] for a in alerts}) == len(alerts)
    assert {e["bar_index"] for e in expected if e["bar_index"] > 50} <= {a["bar_index"] for a in alerts}


@pytest.mark.parametrize(
    ("later", "cause"), [(scaled(BARS, 0.5)[20:], "were revised"), (BARS[60:], "do not reach")]
)
def test_bars_that_cannot_be_joined_stop_that_market_alone(local, runtime, follow, notices, later, cause):
    follow(local, {"A": BARS, "B": BARS}, 50, 51)
    follow(local, {"A": later, "B": BARS}, 70, 72)
    assert codes(notices) == ["watch_stopped"] and cause in notices[0].message
    assert stored(local, symbol="A") == batch(runtime, BARS[:51])
    assert stored(local, symbol="B") == batch(runtime, BARS[:72])
    with pytest.raises(onbar.DataError, match=cause):
        follow(local, {"A": later}, 70, 72)


@pytest.mark.parametrize("lag", [20_000, 2 * MINUTE])
def test_another_symbol_that_lags_gives_the_events_of_a_batch_run(local, runtime, follow, lag):
    flow, peer = onbar.Definition({"main.js": PAIR}, name="pair"), random_bars(3000, "5m", seed=9)
    lagging = Exchange(lambda now: peer[: int(np.searchsorted(peer.close_time, now - lag))])
    alerts = follow(local, {"A": BARS}, 50, 62, flow, others={"peer": Market(lagging, "P")})
    expected = batch(runtime, BARS[:62], flow, others={"PEER": peer})
    assert stored(local, "pair") == expected
    if lag < MINUTE:
        assert [a["payload"] for a in alerts] == [e["payload"] for e in expected if e["bar_index"] > 50] != []
    with pytest.raises(onbar.UsageError, match="--with PEER="):
        follow(local, {"A": BARS}, 62, 63, flow)


def test_an_edited_draft_replaces_its_events_and_alerts_only_of_new_bars(local, runtime, follow, notices):
    flow = local.flow("cross", create=True)
    follow(local, {"A": BARS}, 50, 51, flow.save(CROSS))
    follow(local, {"A": BARS}, 90, 91, flow.draft())
    edited = flow.save({"main.js": CROSS["main.js"].replace(" > a", " >= 0.999 * a")})
    alerts = follow(local, {"A": BARS}, 120, 121, edited)
    assert stored(local) == stored(local, version=0) == batch(runtime, BARS[:121], edited.definition)
    assert codes(notices) == ["events_changed"]
    assert alerts and min(a["bar_index"] for a in alerts) > 90


def test_a_first_start_that_fails_leaves_nothing(tmp_path, local, follow):
    with pytest.raises(onbar.DataError, match="no bars of TYPO"):
        follow(local, {"TYPO": BARS[:0]}, 50, 51)
    assert not contents(tmp_path / "watch.db")["onbar_watches"]


def test_last_sets_the_history_of_a_first_start(local, follow):
    follow(local, {"A": BARS}, 50, 51, last=timedelta(hours=1))
    assert history.summarize(local, "cross")[0].collection.bars == 11


def test_given_bars_may_repeat_but_not_differ(local, runtime):
    def start(*feed, **params):
        options = {"symbol": "A", "timeframe": "5m", "runtime": runtime}
        return list(history.watch_bars(local, FLOW, feed, params, **options))

    start(BARS[:40], BARS[30:60])
    start(BARS[50:80])
    with pytest.raises(onbar.DataError, match="differs from the stored"):
        start(scaled(BARS[70:90], 0.5))
    assert stored(local) == batch(runtime, BARS[:80])
    with pytest.raises(history.WatchFailedError, match=r"main.js:\d+: .*planned"):
        start(BARS[:40], failAt=5)
