"""No look-ahead: a prefix, another future, another slice size or a stream changes nothing."""

import json
import os
import subprocess
import sys
import threading
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onbar
from onbar.market.presets import random_bars
from tests.runtime.support import define, minutes, ms

EVERYTHING = Path(__file__).parent / "everything.js"
COUNT = 2600
few = settings(max_examples=8)


def market(seed):
    """Half-hour bars with gaps, across New York's March clock change."""
    prices = random_bars(COUNT, "30m", seed)
    steps = np.random.default_rng(seed).choice([1, 2, 7], COUNT, p=[0.9, 0.08, 0.02])
    time = ms("2024-02-20") + 1_800_000 * np.cumsum(steps)
    return onbar.Bars(
        time, prices.open, prices.high, prices.low, prices.close, prices.volume, timeframe="30m"
    )


def content(result):
    assert result.status == "ok", (result.issues, result.failures)
    return {name: value for name, value in result.to_dict().items() if name not in ("usage", "warnings")}


def as_it_stood(result, count):
    """The events, series and items that a result shows for its first bars."""
    last, plain = result.market.time[count - 1], content(result)
    shown = {"events": [event for event in plain["events"] if event["bar_index"] < count]}
    for id, output in plain["outputs"].items():
        if "values" in output:
            shown[id] = output["values"][:count]
            continue
        shown[id] = [item for item in output["items"] if item.get("created_at", item.get("time")) <= last]
        for index, item in enumerate(shown[id]):
            if (item.get("ended_at") or 0) > last:
                shown[id][index] = {**item, "ended_at": None, "end_reason": None}
    return shown


def test_the_subject_uses_everything(runtime):
    result = runtime.run(EVERYTHING, market(0))
    assert result.status == "ok"
    assert all(count > 5 for count in result.emits_by_event.values())
    assert all(len(output.get("items", [0])) for output in result.outputs.values())


@few
@given(st.integers(0, 9), st.integers(1, COUNT))
def test_a_prefix_equals_the_full_run_up_to_there(runtime, seed, count):
    bars = market(seed)
    assert as_it_stood(runtime.run(EVERYTHING, bars[:count]), count) == as_it_stood(
        runtime.run(EVERYTHING, bars), count
    )


@few
@given(st.integers(0, 9), st.integers(1, COUNT - 1))
def test_later_bars_change_nothing_earlier(runtime, seed, count):
    bars = market(seed)
    later = np.arange(COUNT) >= count
    columns = [
        np.where(later, 3 * column, column)
        for column in (bars.open, bars.high, bars.low, bars.close, bars.volume)
    ]
    other = onbar.Bars(bars.time + later * 86_400_000, *columns, timeframe="30m")
    assert as_it_stood(runtime.run(EVERYTHING, other), count) == as_it_stood(
        runtime.run(EVERYTHING, bars), count
    )


@pytest.mark.parametrize("size", [7, 333])
def test_slice_size_changes_nothing(runtime, size):
    expected = content(runtime.run(EVERYTHING, market(1)))
    with patch("onbar.runtime.execution.SLICE_BARS", size):
        assert content(runtime.run(EVERYTHING, market(1))) == expected


def test_the_hosts_zone_changes_nothing(runtime):
    program = (
        "import json, onbar, sys; "
        "bars = onbar.preset('fx-15m')[:900]; "
        "print(json.dumps(onbar.run(sys.argv[1], bars, start='2024-01-05').to_dict()))"
    )
    environment = {**os.environ, "TZ": "Pacific/Chatham"}
    printed = subprocess.run(
        [sys.executable, "-c", program, EVERYTHING], env=environment, capture_output=True, check=True
    )
    expected = content(runtime.run(EVERYTHING, onbar.preset("fx-15m")[:900], start="2024-01-05"))
    assert {name: json.loads(printed.stdout)[name] for name in expected} == expected


@few
@given(st.integers(0, 9), st.lists(st.integers(0, COUNT), max_size=12))
def test_a_stream_cut_anywhere_equals_the_batch(runtime, seed, cuts):
    bars = market(seed)
    edges = sorted([0, *cuts, *(min(cut + 1, COUNT) for cut in cuts), COUNT])
    with runtime.stream(EVERYTHING, timeframe="30m") as live:
        results = [live.push(bars[start:stop]) for start, stop in pairwise(edges)]
    parts, batch = [content(result) for result in results], content(runtime.run(EVERYTHING, bars))
    assert [event for part in parts for event in part["events"]] == batch["events"]
    assert parts[-1]["accum"] == batch["accum"]
    for id, count in batch["suppressed_by_event"].items():
        assert sum(part["suppressed_by_event"][id] for part in parts) == count
    for id, output in batch["outputs"].items():
        name = "values" if "values" in output else "items"
        joined = [each for part in parts for each in part["outputs"][id][name]]
        if output["kind"] in ("hline", "range"):
            joined = list({item["key"]: item for item in joined}.values())
        assert joined == output[name], id


def test_a_scan_equals_the_batch(runtime):
    parts = list(runtime.scan(EVERYTHING, market(2), start="2024-03-01"))
    batch = runtime.run(EVERYTHING, market(2), start="2024-03-01")
    assert len(parts) > 2
    assert [event for part in parts for event in part.events] == batch.events
    assert (sum(part.bars for part in parts), parts[-1].warnings) == (batch.bars, batch.warnings)


def test_a_stream_refuses_a_bar_out_of_order_and_goes_on(runtime):
    bars = minutes(4)
    with runtime.stream(define("ctx.accum.n = ctx.barIndex;"), "1m") as live:
        live.push(bars[:2])
        for wrong, words in (
            (bars[1:3], "not later"),
            (bars[:1], "not later"),
            (random_bars(1, "5m"), "takes 1m"),
        ):
            with pytest.raises(onbar.DataError, match=words):
                live.push(wrong)
        assert live.push(bars[2:]).accum == {"n": 3}
    with pytest.raises(onbar.UsageError, match="closed"):
        live.push(bars)


def test_a_stream_takes_no_worker_and_any_thread_may_push():
    bars, seen = minutes(1500), []
    with onbar.Runtime(workers=1) as single, single.stream(define("ctx.log(ctx.barIndex);"), "1m") as live:
        for part in (bars[:1200], bars[1200:]):
            thread = threading.Thread(target=lambda part=part: seen.append(live.push(part)))
            thread.start()
            thread.join()
            assert single.run(define(""), bars[:1]).status == "ok"
    assert [(len(result.logs), result.logs_dropped) for result in seen] == [(1000, 200), (300, 0)]


def test_a_stream_that_stopped_keeps_saying_why(runtime):
    bars = minutes(3)
    with runtime.stream(
        define('ctx.emit("e", { label: "x".repeat(200) });', 'events.declare({ id: "e" });'), "1m"
    ) as live:
        first, second = live.push(bars[:2]), live.push(bars[2:])
    assert (first.bars, second.bars, second.status) == (1, 0, "failed")
    assert "Limits.label_chars" in second.failures[0].message
    with runtime.stream({"main.js": "nonsense("}, "1m") as live:
        assert live.push(bars).status == "invalid"
