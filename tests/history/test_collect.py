import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import onbar
from onbar import history
from onbar.core.errors import CancelledError, DataError, UsageError
from onbar.history import BarsChangedError, collecting
from onbar.market.bars import FIELDS
from onbar.store import Store
from tests.history.flows import BARS, CROSS, altered, as_emitted, publish
from tests.store.databases import connected, contents

TIME = BARS.time.tolist()


@pytest.fixture
def collect(store, runtime, monkeypatch):
    # Small batches, so that a few thousand bars take many transactions.
    monkeypatch.setattr(collecting, "_EVENTS_AT_ONCE", 20)
    publish(store, runtime, CROSS, "cross")
    return lambda bars, params=None, **options: history.collect(
        store, "cross", bars, params, runtime=runtime, **options
    )


@pytest.fixture(scope="module")
def run(runtime):
    """The events of a plain run, which is what the store must hold."""

    def events(bars, params=None, **window):
        result = runtime.run(CROSS, bars, params, **window)
        assert result.status == "ok"
        assert result.events
        return as_emitted(result.events)

    known = {}

    def remembered(bars, params=None, **window):
        key = (bars.time.tobytes(), bars.close.tobytes(), repr((params, window)))
        if key not in known:
            known[key] = events(bars, params, **window)
        return known[key]

    return remembered


def stored(store, **filters):
    return as_emitted(history.events(store, "cross", **filters).events)


def codes(collected):
    return [warning.code for warning in collected.warnings]


def test_it_stores_a_runs_events_and_again_adds_nothing(location, store, collect, run):
    first = collect(BARS)
    assert stored(store) == run(BARS)
    assert (first.added, first.removed) == (len(run(BARS)), 0)
    covered = first.collection
    assert (covered.start, covered.end, covered.bars) == (TIME[0], TIME[-1] + 300_000, 3000)
    before = contents(location)
    for again in (collect(BARS), collect(BARS[500:900]), collect(BARS, {"period": 10.0}, start=TIME[99])):
        assert (again.ok, again.added, again.removed, again.collection) == (True, 0, 0, covered)
    assert contents(location) == before


def test_later_bars_add_only_their_events_whether_or_not_files_overlap(store, collect, run):
    collect(BARS[:1000])
    for first, last in ((0, 1500), (1400, 2000), (2000, 2001), (2001, 3000)):
        count = len(stored(store))
        collected = collect(BARS[first:last])
        assert stored(store) == run(BARS[:last])
        assert (collected.added, collected.removed) == (len(stored(store)) - count, 0)
        assert codes(collected) == []


def test_earlier_bars_rewrite_what_depended_on_the_start(store, collect, run):
    collect(BARS[1000:2000])
    old = stored(store)
    collected = collect(BARS[:1200])
    assert stored(store) == run(BARS[:2000])
    # Every count has moved, and only the days stay as they were.
    assert collected.removed == sum(event["event"] == "up" for event in old)
    assert len(old) + collected.added - collected.removed == len(stored(store))
    assert codes(collected) == ["events_changed"]


def test_windows_grow_into_one_span_with_no_hole(store, collect, run):
    collect(BARS, start=TIME[1000], end=TIME[1200])
    assert stored(store) == run(BARS, start=TIME[1000], end=TIME[1200])
    later = collect(BARS, start=TIME[2000], end=TIME[2500])
    assert stored(store) == run(BARS, start=TIME[1000], end=TIME[2500])
    assert (later.removed, later.collection.first_bar_time) == (0, TIME[0])
    collect(BARS, start=TIME[300], end=TIME[400])
    assert stored(store) == run(BARS, start=TIME[300], end=TIME[2500])


def test_a_window_holds_the_full_runs_events_when_extended_from_a_later_file(store, collect, run):
    collect(BARS[:1500], start=TIME[1000])
    assert collect(BARS[1500:]).removed == 0
    full = [(each["bar_time"], each["payload"]) for each in run(BARS) if each["bar_time"] >= TIME[1000]]
    assert [(each["bar_time"], each["payload"]) for each in stored(store)] == full


def test_a_collection_keeps_its_warmup_until_it_is_replaced(store, collect, run):
    collect(BARS[:1500], start=TIME[1000], warmup="declared")
    later = collect(BARS, start=TIME[1000])
    assert (later.removed, later.collection.warmup, later.collection.first_bar_time) == (
        0,
        "declared",
        TIME[980],
    )
    assert stored(store) == run(BARS[980:]) != run(BARS, start=TIME[1000])
    with pytest.raises(UsageError, match=r"made with --warmup declared.*--replace"):
        collect(BARS, start=TIME[1000], warmup="all")
    assert collect(BARS, start=TIME[1000], replace=True).collection.warmup == "all"
    assert stored(store) == run(BARS, start=TIME[1000])


def test_bars_with_no_symbol_join_only_where_they_run_on(location, store, collect, run):
    unnamed = altered(BARS, symbol="")
    prices = {name: getattr(BARS, name) * 1.1 for name in ("open", "high", "low", "close")}
    other = altered(BARS, symbol="", **prices)
    collect(unnamed[500:1000])
    before = contents(location)
    for bars, reason in ((other[1000:], "jumps"), (other[:500], "jumps"), (other[2500:], "neither overlap")):
        with pytest.raises(DataError, match=f"{reason}.*--symbol"):
            collect(bars)
    assert contents(location) == before
    for bars in (unnamed[1000:2000], unnamed[:500], unnamed[1999:]):
        assert collect(bars).ok
    assert stored(store) == run(BARS)


def test_bars_to_warm_up_on_are_used_once_they_are_there(store, collect, run):
    collect(BARS[1000:])
    collect(BARS, start=TIME[1000])
    assert stored(store) == run(BARS, start=TIME[1000]) != run(BARS[1000:])


def test_a_hole_between_files_is_warned_of_and_can_be_filled(store, collect, run):
    collect(BARS[1000:1500])
    assert "gap_in_span" in codes(collect(BARS[2000:]))
    assert "gap_in_span" in codes(collect(BARS[:100]))
    assert stored(store) == run(altered(BARS, np.r_[:100, 1000:1500, 2000:3000]))
    with pytest.raises(BarsChangedError, match=r"1,400 bars changed.*is new"):
        collect(BARS)
    assert "gap_in_span" in codes(collect(BARS[100:900]))
    for hole in (BARS[1500:2000], BARS[900:1000]):
        assert "gap_in_span" not in codes(collect(hole))
    assert stored(store) == run(BARS)
    assert collect(BARS).added == 0


def test_changed_bars_are_refused_unless_replaced(location, store, collect, run):
    collect(BARS[:2000])
    before = contents(location)
    corrected = altered(BARS, close=np.where(np.arange(3000) % 500 == 288, BARS.high, BARS.close))
    for bars, reason in (
        (corrected, r"4 bars changed.*2024-01-02T00:00:00Z has the close .*--replace"),
        (altered(BARS, np.arange(3000) != 1999), r"1 bar changed.*is missing"),
        (altered(BARS, volume=BARS.volume + (np.arange(3000) == 0)), "has the volume"),
    ):
        with pytest.raises(BarsChangedError, match=reason):
            collect(bars)
    assert contents(location) == before
    assert collect(corrected, replace=True).ok
    assert stored(store) == run(corrected) != run(BARS)
    assert codes(collect(BARS[100:700], replace=True)) == ["span_shortened"]
    assert stored(store) == run(BARS[100:700])
    assert len(contents(location)["onbar_events"]) == len(stored(store))


def test_each_version_params_symbol_timeframe_and_tenant_has_its_own(store, runtime, collect, run):
    short = BARS[:300]
    collect(short)
    collect(short, {"period": 30})
    collect(altered(BARS[300:600], symbol="OTHER"))
    collect(onbar.Bars(short.time, short.open, short.high, short.low, short.close, timeframe="1m"))
    publish(store, runtime, CROSS, "cross")
    assert collect(short).collection.version == 2
    assert collect(short, version=1).added == 0
    assert len(history.summarize(store, "cross")) == 5
    assert stored(store, params={"period": 30}) == run(short, {"period": 30})
    assert stored(store, symbol="OTHER") == run(BARS[300:600])

    other = store.for_tenant("other")
    with pytest.raises(UsageError, match="nothing is published"):
        history.events(other, "cross")
    publish(other, runtime, CROSS, "cross")
    assert (stored(other), history.summarize(other, "cross")) == ([], [])
    history.collect(other, "cross", BARS[:100], replace=True, runtime=runtime)
    assert len(history.forget(other, "cross")) == 1
    assert stored(store, version=1, symbol=BARS.symbol, timeframe="5m", params={"period": 10}) == run(short)


def test_a_failed_or_cancelled_collect_leaves_the_store_as_it_was(location, store, collect, run):
    params = {"failAt": 2900}
    first = collect(BARS[:500], params)
    before = contents(location)
    for replace in (False, True):
        failed = collect(BARS, params, replace=replace)
        assert (failed.status, failed.added, failed.collection) == ("failed", 0, first.collection)
        assert (failed.failures[0].bar_index, failed.failures[0].path) == (2900, "main.js")
    cancel = onbar.Cancellation()
    with pytest.raises(CancelledError):
        collect(BARS[:2900], params, cancel=cancel, progress=lambda done, _: done > 600 and cancel.cancel())
    assert contents(location) == before
    assert collect(BARS[:2900], params).ok
    assert stored(store) == run(BARS[:2900])


DIE_BEFORE_SHOWING = """
import os, signal, sys, onbar
from onbar.market.presets import random_bars
from onbar.store.staging import Staging
graft = Staging._graft
Staging._graft = lambda *arguments: (graft(*arguments), os.kill(os.getpid(), signal.SIGKILL))
onbar.collect(onbar.Store(sys.argv[1]), "cross", random_bars(3000, "5m", seed=7))
"""


def test_a_killed_collect_shows_nothing_and_can_be_run_again(location, store, collect, run):
    collect(BARS[:500])
    killed = subprocess.run([sys.executable, "-c", DIE_BEFORE_SHOWING, location])
    assert killed.returncode == -signal.SIGKILL
    assert len(contents(location)["onbar_events"]) == len(run(BARS))
    assert stored(store) == run(BARS[:500])
    assert collect(BARS).added == len(run(BARS)) - len(run(BARS[:500]))
    assert stored(store) == run(BARS)
    assert len(contents(location)["onbar_events"]) == len(run(BARS))


def test_collects_at_the_same_time_end_as_one_run(location, store, collect, run):
    windows = [BARS[:2000], BARS[1000:], BARS[500:2500], BARS[:2000]]
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(collect, windows))
    assert stored(store) == run(BARS)
    assert sum(each.added - each.removed for each in outcomes) == len(run(BARS))
    assert len(contents(location)["onbar_collections"]) == 1


def test_events_that_a_replay_no_longer_gives_are_rewritten(location, store, collect, run):
    collect(BARS[:1000])
    with connected(location) as connection:
        connection.exec_driver_sql("UPDATE onbar_events SET price = 1 WHERE position = 3")
    collected = collect(BARS)
    assert (collected.removed, codes(collected)) == (1, ["events_changed"])
    assert stored(store) == run(BARS)


def test_it_has_no_cap_on_events(tmp_path, run):
    with Store(tmp_path / "own.db") as store, onbar.Runtime(onbar.Limits(events=200), workers=1) as tight:
        publish(store, tight, CROSS, "cross")
        assert tight.run(CROSS, BARS).status == "failed"
        assert history.collect(store, "cross", BARS, runtime=tight).ok
        assert stored(store) == run(BARS)


def test_mistakes_are_named(store, runtime, collect):
    publish(store, runtime, {"main.js": 'meta({ kind: "indicator" });\nexport function onBar() {}'}, "line")
    mistakes = {
        'did you mean "cross"': lambda: history.collect(store, "cros", BARS),
        "has no version 2": lambda: collect(BARS, version=2),
        "no events to collect": lambda: history.collect(store, "line", BARS),
        "perod": lambda: collect(BARS, {"perod": 3}),
        "no bar opens in that window": lambda: collect(BARS, start="2030-01-01T00:00Z"),
        "no bars to collect": lambda: collect(BARS[:0]),
        "takes Bars": lambda: collect("spy.csv"),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(UsageError, match=message):
            mistake()
    assert history.summarize(store, "cross") == []


def test_bars_of_a_session_do_not_join_plain_ones_in_silence(collect):
    def hourly(day, **options):
        frame = pd.DataFrame(1.0, pd.date_range(day, periods=48, freq="30min", tz="UTC"), list(FIELDS))
        return onbar.Bars.from_frame(frame, tf="1h", symbol="ACME", **options)

    collect(hourly("2024-03-08", session=(stocks := "09:30-16:00 America/New_York")))
    assert "bars_misaligned" not in codes(collect(hourly("2024-03-11", session=stocks)))
    assert "bars_misaligned" in codes(collect(hourly("2024-03-12")))
