"""--on and --last, against the stand-ins."""

import json
import subprocess
import sys

import pytest

from tests.market import stand_ins
from tests.market.stand_ins import MINUTE, ms, price

services = stand_ins.services
ON = ("--on", "binance:BTC/USDT", "--tf", "5m")
SOURCE = """
meta({ kind: "flow" });
events.declare({ id: "bar", payload: { close: { type: "number", description: "Close" } } });
%s
export function onBar(ctx) { ctx.emit("bar", { label: "bar", payload: { close: %s } }); }
"""


@pytest.fixture
def flow(tmp_path):
    def write(declarations="", value="ctx.close"):
        (tmp_path / "flow.js").write_text(SOURCE % (declarations, value))
        return tmp_path / "flow.js"

    return write


def output(outcome):
    assert outcome.code == 0, outcome
    return json.loads(outcome.out)


def test_run_has_an_event_for_each_closed_bar_and_works_offline(services, cli, flow):
    times = range(ms("2024-03-13T14:05"), ms("2024-03-13T15:00"), 5 * MINUTE)
    events = output(cli("run", flow(), *ON, "--last", "1h", "--json"))["events"]
    assert [(each["bar_time"], each["payload"]["close"]) for each in events] == [
        (t, price(t) + 1) for t in times
    ]
    services.is_down = True
    offline = cli("run", flow(), *ON, "--last", "1h")
    assert (offline.code, "warning[provider_offline]" in offline.err) == (0, True)


def test_a_window_is_fetched_with_its_warm_up_and_no_later_bars(services, cli, flow):
    window = ("--from", "2020-03-02", "--to", "2020-03-03")
    events = output(cli("run", flow(), "--on", "binance:BTC/USDT", *window, "--json"))["events"]
    assert [each["trading_date"] for each in events] == ["2020-03-02", "2020-03-03"]
    assert max(int(request["startTime"]) for request in services.requests) < ms("2020-03-04")


@pytest.mark.parametrize(("own", "time"), [("", "2024-03-13T14:55"), (",tf=1d,last=5d", "2024-03-12T13:30")])
def test_a_second_symbol_matches_the_first(services, cli, flow, own, time):
    path = flow('const spy = symbols.use({ alias: "spy", symbol: "SPY" });', "spy.close || 0")
    result = output(cli("run", path, *ON, "--last", "1h", "--with", f"SPY=yahoo:SPY{own}", "--json"))
    assert result["events"][-1]["payload"]["close"] == price(ms(time)) + 1


def test_data_explain_sweep_and_the_tools_take_it(services, cli, flow):
    shown = output(cli("data", "--on", "yahoo:SPY", "--last", "1w", "--json"))
    assert (shown["bars"], shown["symbol"], shown["last"]["trading_date"]) == (4, "SPY", "2024-03-12")
    told = output(
        cli("explain", flow(), "--on", "yahoo:SPY", "--tf", "1h", "--at", "2023-06-01T14:31", "--json")
    )
    assert told["bar_time"] == ms("2023-06-01T14:30")
    swept = output(cli("sweep", flow(), *ON, "--on", "yahoo:SPY", "--last", "1h", "--workers", "1", "--json"))
    assert [job["data"] for job in swept["jobs"]] == ["BTC/USDT 5m", "SPY 5m"]
    assert "binance:BTC/USDT" in cli("tool", "get_market_context", *ON, "--last", "1d").out


def test_a_second_collect_adds_the_bars_that_have_closed_since(services, cli, flow):
    assert cli("publish", flow(), "--id", "each").code == 0
    assert output(cli("collect", "each", *ON, "--last", "1h", "--json"))["added"] == 11
    services.now += 30 * MINUTE
    assert output(cli("collect", "each", *ON, "--last", "1h", "--json"))["added"] == 6


def test_progress_shows_on_a_terminal(services, cli, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    shown = cli("data", *ON, "--last", "4d", "--json")
    assert "Fetching binance:BTC/USDT" in shown.err
    assert "100%" in shown.err
    assert output(shown)["bars"] == 4 * 288 - 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*ON, "--market", "fx-15m"), "give --on or --market, not both"),
        ((*ON, "--stamp", "close"), "--stamp says how to read a file"),
        (("--last", "30d"), "needs --on"),
        (("--on", "SPY"), "yahoo:SPY"),
        (("--with", "X=yahoo:NOSUCH"), '--with X: yahoo has no market "NOSUCH"'),
    ],
)
def test_mistakes_are_named(services, cli, flow, arguments, message):
    refused = cli("run", flow(), *arguments)
    assert (refused.code, message in refused.err) == (2, True), refused.err


def test_a_missing_extra_is_named(services, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "ccxt", None)
    assert "onbar[feeds]" in cli("data", *ON).err


def test_neither_library_is_imported_until_a_market_is_named():
    code = (
        "import sys, onbar.cli.app, onbar.market.fetching; assert not {'ccxt', 'yfinance'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
