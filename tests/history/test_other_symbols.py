"""Other symbols, columns and the tick size in collections, sweeps, commands, tests and tools."""

import json

import numpy as np
import pytest
from distributed import Client

import onbar
from onbar import history
from onbar.cli.other_symbols import resolve_others
from onbar.market.presets import random_bars
from onbar.market.reading.options import Options
from onbar.store import Store
from onbar.testing import run_tests
from onbar.tools import Toolbox
from tests.history.flows import publish
from tests.history.test_sweep import local_cluster

FILES = {
    "main.js": """meta({ kind: "flow" });
const symbol = params.declare({ id: "symbol", type: "string", default: "SPY" });
const spy = symbols.use({ alias: "spy", symbol });
const oi = columns.use({ name: "oi" });
events.declare({ id: "fresh" });
export function onBar(ctx) {
  const label = [spy.ta.cum(), ctx.ta.cum({ source: oi }), ctx.tickSize].join();
  if (spy.closedThisBar) ctx.emit("fresh", { label });
}"""
}
OWN = random_bars(60, "1m", 1)._with(extra={"OI": np.arange(60.0), "unused": np.ones(60)})
SPY = random_bars(9, "7m", 2)
# A bar of SPY closes with every seventh of the market's own.
LABELS = [(total, sum(range(7 * count)), 0.5) for count, total in enumerate(np.cumsum(SPY.close)[:8], 1)]


def labels(events):
    return [tuple(map(float, event.label.split(","))) for event in events]


@pytest.fixture
def collect(location, runtime):
    with Store(location) as store:
        publish(store, runtime, FILES, "rs")

        def run(bars, other, **options):
            others = None if other is None else {"SPY": other}
            collected = history.collect(store, "rs", bars, others=others, runtime=runtime, **options)
            return collected, labels(history.events(store, "rs").events)

        yield run


def test_an_extended_collection_replays_what_it_was_given_before(collect):
    first, _ = collect(OWN[:30], SPY[:5], tick_size=0.5)
    assert collect(OWN[30:45], SPY[5:7])[0].collection.serial == first.collection.serial
    last, stored = collect(OWN[40:], SPY[6:])
    assert (stored, last.added, last.removed) == (LABELS, 2, 0)
    assert "--with SPY=FILE" in collect(OWN, None)[0].failures[0].message
    with pytest.raises(history.BarsChangedError, match='in the bars of "SPY", 9 bars changed'):
        collect(OWN, random_bars(9, "7m", 3))
    with pytest.raises(history.BarsChangedError, match=r"has the oi 1\.0, which was 0\.0"):
        collect(OWN._with(extra={"oi": np.ones(60)}), SPY)
    with pytest.raises(onbar.UsageError, match=r"made with --tick-size 0\.5"):
        collect(OWN, SPY, tick_size=1)


def test_bars_of_the_other_symbol_that_come_later_mend_the_collection(collect):
    first, _ = collect(OWN, SPY[2:4], tick_size=0.5)
    assert [each.code for each in first.warnings] == ["symbol_stale"]
    assert collect(OWN, SPY)[1] == LABELS


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "main.js").write_text(FILES["main.js"])
    OWN.to_frame(extra=True).to_csv("own.csv")
    SPY.to_frame().to_csv("spy.csv")


@pytest.mark.usefixtures("files")
def test_the_commands_take_with_and_a_tick_size(cli):
    def command(*words):
        flags = ["main.js", "--data", "own.csv", "--with", "SPY=spy.csv", "--tick-size", "0.5", "--json"]
        return json.loads(cli(*words, *flags).out)

    events = command("run")["events"]
    assert [tuple(map(float, each["label"].split(","))) for each in events] == LABELS
    assert command("sweep", "--events", "--workers", "1")["jobs"][0]["events"] == events
    assert command("explain")["funnel"][0]["emitted"] == 8


def test_a_file_of_with_is_read_as_the_data_but_for_its_own_options():
    shared = Options(tz="America/New_York", stamp="close", tf="1h", timeframe="5m", tick_size=1)
    others = resolve_others(["GC=F=a=1/gold.csv", "N=b,c.csv,tz=Asia/Tokyo,tf=,column=close=Last"], shared)
    assert others == {
        "GC=F": history.DataFile("a=1/gold.csv", tz="America/New_York", stamp="close", tf="1h"),
        "N": history.DataFile("b,c.csv", tz="Asia/Tokyo", stamp="close", columns=["close=Last"]),
    }
    with pytest.raises(onbar.UsageError, match="SYMBOL=FILE"):
        resolve_others(["spy.csv"], shared)


def test_a_definitions_test_brings_its_own(runtime):
    case = {
        "bars": [["2024-03-04", 1, 1, 1, 1], ["2024-03-05", 1, 1, 1, 1]],
        "others": {"SPY": [["2024-03-05", 4, 4, 4, 4]]},
        "columns": {"oi": [None, 3]},
        "tickSize": 0.25,
        "expect": [{"event": "fresh", "time": "2024-03-05"}],
    }
    tests = {
        "tests/a.json": json.dumps(case),
        "tests/b.json": json.dumps(case | {"others": {"SPY": "spy.csv"}}),
    }
    seen = []
    suite = run_tests(FILES | tests, runtime=runtime, on_run=lambda *run: seen.extend(labels(run[2].events)))
    assert ([each.status for each in suite.tests], seen) == (["passed", "skipped"], [(4, 3, 0.25)])


def test_a_toolbox_finds_the_symbol_among_its_markets(tmp_path, runtime):
    markets = {"own": OWN._with(tick_size=0.5), "benchmark": SPY._with(symbol="SPY")}
    with Store(tmp_path / "store.db") as store, Toolbox(store, "rs", markets=markets, runtime=runtime) as box:
        box.save(FILES, base_revision=0)
        assert labels(box.preview.wait().result.events) == LABELS
        for tool in ("dry_run_flow", "explain_bar"):
            assert box.call(tool, {}).data["status"] == "ok"


@pytest.mark.usefixtures("files")
def test_dask_workers_get_the_other_symbols_and_columns():
    with local_cluster(1, processes=False) as dask, Client(dask, set_as_default=False) as client:
        options = {"others": {"SPY": "spy.csv", "QQQ": SPY}, "tick_size": 0.5, "keep_events": True}
        swept = history.sweep(FILES, OWN, {"symbol": ["SPY", "QQQ"]}, dask=client, **options)
    assert [labels(job.events) for job in swept.jobs] == [LABELS, LABELS]
