import io
import json
import shlex
import sys
import threading
from types import SimpleNamespace

import pytest

import onbar
from onbar.cli.commands import watch as watch_command
from onbar.history import silence, watching
from onbar.market.fetching import find_provider
from tests.history.flows import BARS
from tests.history.watching import receiver
from tests.market.stand_ins import MINUTE, ms, price, services

__all__ = ["services"]

EVERY_BAR = """
meta({ kind: "flow", name: "Every bar" });
events.declare({ id: "bar" });
export function onBar(ctx) {
  if (ctx.time >= 1710342000000) ctx.emit("bar", { label: ctx.symbol });
}
"""


@pytest.fixture
def setup(tmp_path, monkeypatch):
    (tmp_path / "my-setup").mkdir()
    (tmp_path / "my-setup" / "main.js").write_text(EVERY_BAR)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ONBAR_STORE", str(tmp_path / "new.db"))
    return tmp_path / "my-setup" / "main.js"


@pytest.fixture
def until(services, monkeypatch):
    """Ends the command at that time. Its waits move the stand-ins' clock."""

    def wait(seconds):
        services.now += round(seconds * 1000)

    def end_at(time):
        stop = SimpleNamespace(wait=wait, is_set=lambda: services.now >= ms(time))
        monkeypatch.setattr(
            watching, "threading", SimpleNamespace(**vars(threading) | {"Event": lambda: stop})
        )

    monkeypatch.setattr(watching, "now_ms", lambda: services.now)
    return end_at


def test_a_folder_on_two_providers_alerts_of_closed_bars_and_goes_on(cli, setup, services, until):
    command = ["watch", "my-setup", "--on", "binance:BTC/USDT", "--on", "yahoo:SPY", "--tf", "5m"]
    with receiver() as server:
        command += ["--notify", f"json://{server.address}/", "--json", "--last", "1d"]
        until("2024-03-13T15:06")
        first = cli(*command)
        services.now = ms("2024-03-13T15:16")
        until("2024-03-13T15:17")
        second = cli(*command)
    assert (first.code, second.code) == (0, 0) and "warning" not in first.err + second.err
    alerts = [json.loads(line) for line in (first.out + second.out).splitlines()]
    opens = [ms("2024-03-13T15:00") + bar * 5 * MINUTE for bar in range(3)]
    for market, symbol in (("binance:BTC/USDT", "BTC/USDT"), ("yahoo:SPY", "SPY")):
        own = [(a["label"], a["bar_time"], a["price"], a["late"]) for a in alerts if a["symbol"] == market]
        assert own == [(symbol, time, price(time) + 1, time > opens[0]) for time in opens]
    assert [body["message"].split()[-1] for body in server.bodies()] == [a["id"] for a in alerts]
    assert json.loads(cli("events", "my-setup", "--json").out)["total"] == 6
    assert cli("forget", "my-setup", "--all").code == 0


def test_another_symbol_is_polled_too(cli, setup, until):
    text = EVERY_BAR.replace("ctx.symbol", "String(eth.close)")
    setup.write_text(text + 'const eth = symbols.use({ alias: "eth", symbol: "ETH" });')
    until("2024-03-13T15:06")
    market = ["--on", "binance:BTC/USDT", "--tf", "5m", "--last", "1d"]
    done = cli("watch", "my-setup", *market, "--with", "ETH=binance:ETH/USDT,tf=1m")
    seen = f"{price(ms('2024-03-13T15:04')) + 1:g}"
    assert done.out.split()[:4] == ["2024-03-13T15:05:00Z", "binance:BTC/USDT", "bar", seen]


def test_another_symbols_longer_bars_have_the_history_of_a_run(cli, setup, until):
    text = EVERY_BAR.replace("ctx.symbol", "String(eth.close)")
    setup.write_text(text + 'const eth = symbols.use({ alias: "eth", symbol: "ETH" });')
    until("2024-03-13T15:06")
    market = ["--on", "binance:BTC/USDT", "--tf", "5m", "--last", "1h"]
    done = cli("watch", "my-setup", *market, "--with", "ETH=binance:ETH/USDT,tf=1d")
    assert done.out.split()[3:4] == [f"{price(ms('2024-03-12')) + 1:g}"], done.err
    refused = cli("watch", "my-setup", *market, "--with", "ETH=binance:ETH/USDT,tf=1d,last=2y")
    assert refused.code == 2 and 'leave out ",last=2y"' in refused.err


def test_a_short_history_is_told_and_begins_with_a_whole_bar(cli, setup, services, until):
    services.listed = ms("2024-03-13T14:05")
    until("2024-03-13T15:03")
    done = cli("watch", "my-setup", "--on", "binance:BTC/USDT", "--tf", "10m", "--last", "1d")
    assert "span_shortened" in done.err and "start at 2024-03-13T14:10" in done.err


def test_a_banned_client_asks_for_no_symbol_until_the_ban_ends(cli, setup, services):
    services.failures = [(429, {"Retry-After": 600}, {})]
    done = cli("screen", "my-setup", "--on", "binance:BTC/USDT", "--on", "binance:ETH/USDT", "--last", "5d")
    assert (len(services.requests), done.err.count("in 600 seconds")) == (1, 2)
    services.now += 10 * MINUTE
    provider, symbol = find_provider("binance:ETH/USDT")
    assert provider.fetch(symbol, "5m", services.now - 30 * MINUTE, services.now) is not None


def test_a_misspelt_symbol_is_an_error(cli, setup, until):
    until("2024-03-13T15:06")
    done = cli("watch", "my-setup", "--on", "binance:BTC/USDT", "--on", "binance:ETH/USTD", "--tf", "1d")
    assert done.code == 2 and "ETH/USDT" in done.err


def test_standard_input_with_a_further_column(cli, setup, monkeypatch):
    text = EVERY_BAR.replace("ctx.symbol", "String(oi.value)").replace("1710342000000", "0")
    setup.write_text(text + 'const oi = columns.use({ name: "oi" });')
    monkeypatch.setattr(watching, "now_ms", lambda: 0)
    bar = {"open": 2, "high": 3, "low": 1, "close": 2, "volume": 0}
    rows = [bar | {"time": int(time), "oi": oi} for time, oi in zip(BARS.time, (7, None), strict=False)]
    lines = "\r\n".join([*map(json.dumps, rows), "[]"])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    done = cli("watch", "my-setup", "--symbol", "A", "--tf", "5m")
    assert [line.split()[3] for line in done.out.splitlines()] == ["7", "NaN"]
    assert done.code == 2 and "line 3" in done.err and "bar_not_closed" not in done.err


def test_a_forming_bar_on_standard_input_is_warned_of_once(cli, setup, monkeypatch):
    bar = {"open": 2, "high": 3, "low": 1, "close": 2, "volume": 0}
    lines = "\n".join(
        json.dumps(bar | {"time": ms(day)}) for day in ("2024-01-02", "2099-01-05", "2099-01-06")
    )
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    done = cli("watch", "my-setup", "--symbol", "A", "--tf", "1d")
    assert (done.code, done.err.count("bar_not_closed")) == (0, 1) and "line 2" in done.err


def line_at(time):
    return json.dumps({"time": ms(time), "open": 2, "high": 3, "low": 1, "close": 2, "volume": 0}).encode()


def test_silence_on_standard_input_is_told_while_it_lasts(cli, setup, monkeypatch):
    clock, told, checked = SimpleNamespace(now=ms("2024-03-13T15:00")), [], threading.Semaphore(0)
    warned = threading.Semaphore(0)

    def warn(code, _):
        told.append(code)
        if code == "feed_quiet":
            warned.release()

    def now():
        if threading.current_thread().name == "onbar-silence":
            checked.release()
        return clock.now

    def wait_until(time, expected):
        clock.now = ms(time)
        while checked.acquire(blocking=False):
            pass
        if expected[-1] == "feed_quiet":
            assert warned.acquire(timeout=30)
        else:
            # The second check begins after the first has ended.
            assert checked.acquire(timeout=30) and checked.acquire(timeout=30)
        assert told == expected

    def lines():
        pair = ["feed_quiet", "feed_resumed"]
        wait_until("2024-03-13T15:11", pair[:1])
        yield line_at("2024-03-13T15:05")
        wait_until("2024-03-13T15:21", pair)
        yield line_at("2024-03-13T15:05")
        wait_until("2024-03-13T15:22", [*pair, "feed_quiet"])
        yield line_at("2024-03-13T15:10")
        assert told == pair * 2

    monkeypatch.setattr(silence, "_CHECK_SECONDS", 0.01)
    monkeypatch.setattr(watching, "now_ms", now)
    monkeypatch.setattr(watch_command, "print_warning", warn)
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=lines()))
    done = cli("watch", "my-setup", "--symbol", "A", "--tf", "5m")
    assert (done.code, len(told)) == (0, 4), done.err
    assert "onbar-silence" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("second", [["other/my-setup"], ["--flow", "my-setup"]], ids=["folder", "draft"])
def test_another_flow_of_the_same_name_is_refused(cli, setup, tmp_path, monkeypatch, second):
    def start(*flow):
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=[line_at("2024-03-13T15:05")]))
        return cli("watch", *flow, "--symbol", "A", "--tf", "5m")

    def labels():
        return [event["label"] for event in json.loads(cli("events", "my-setup", "--json").out)["events"]]

    text = EVERY_BAR.replace("ctx.symbol", '"second"')
    (tmp_path / "other" / "my-setup").mkdir(parents=True)
    (tmp_path / "other" / "my-setup" / "main.js").write_text(text)
    with onbar.Store(tmp_path / "new.db") as store:
        store.flow("my-setup", create=True).save({"main.js": text})
    assert start("my-setup").code == 0
    refused = start(*second)
    assert (refused.code, labels()) == (2, ["A"]) and "rename" in refused.err

    setup.write_text(EVERY_BAR.replace("ctx.symbol", '"edited"'))
    assert "events_changed" in start(str(setup.parent)).err and labels() == ["edited"]

    assert cli(*shlex.split(refused.err.partition("run:")[2])[1:]).code == 0
    assert (start(*second).code, labels()) == (0, ["second"])
    assert start("my-setup").code == 2


def test_an_invalid_folder_names_its_line(cli, setup):
    setup.write_text(EVERY_BAR + "const = 1;")
    done = cli("watch", "my-setup", "--symbol", "A", "--tf", "5m")
    assert done.code == 1 and "main.js:7" in done.err


def test_screen_takes_providers_and_one_that_fails_spoils_no_other(cli, setup, services):
    services.now = ms("2024-03-13T15:06")
    markets = ["--on", "binance:BTC/USDT", "--on", "binance:NO/SUCH", "--tf", "5m", "--last", "1d"]
    done = cli("screen", "my-setup", *markets, "--json")
    fired, unknown = json.loads(done.out)["markets"]
    assert (done.code, fired["data"], fired["bars_ago"], unknown["status"]) == (
        3,
        "binance:BTC/USDT",
        0,
        "error",
    )
    assert [event["bar_time"] for event in fired["events"]] == [ms("2024-03-13T15:00")]
