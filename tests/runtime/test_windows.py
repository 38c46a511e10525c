import asyncio
import json

import pytest

import onbar
from fuzz.definitions import generate
from fuzz.definitions.windows import check_windows
from onbar.core.errors import UsageError
from tests.runtime.support import Shelf, bars_at, codes, define, minutes, ms, times

BARS = minutes(60)
TIME = BARS.time.tolist()
EVENT = 'events.declare({ id: "e" });'
# Bar i closes at 100 + i, so this average is 100 + i - 14.5 from bar 29 on.
SLOW = define('if (ctx.ta.sma(30) > 130) ctx.emit("e", { label: "e" });', EVENT, "warmupBars: 5")


def test_any_window_equals_the_full_run_there(runtime):
    results = [each for seed in range(40) for each in check_windows(runtime, generate(seed, hostile_share=0))]
    assert sum(bool(result.events) for result in results) > 10
    assert sum(any(each.get("items") for each in result.outputs.values()) for result in results) > 5


def test_earlier_bars_are_processed_and_stay_out_of_the_result(runtime):
    window = {"start": TIME[43], "end": TIME[48]}
    result = runtime.run(SLOW, BARS, **window)
    assert (result.market.time.tolist(), result.warmup_bars, codes(result)) == (TIME[38:48], 5, [])
    assert [(event.bar_index, event.bar_time) for event in result.events] == [
        (7, TIME[45]),
        (8, TIME[46]),
        (9, TIME[47]),
    ]
    assert asyncio.run(runtime.arun(SLOW, BARS, **window)).events == result.events
    assert [event for part in runtime.scan(SLOW, BARS, **window) for event in part.events] == result.events


def test_a_key_used_before_the_window_stays_used(runtime):
    top = """events.declare({ id: "e", oncePer: { keys: ["n"] },
      payload: { n: { type: "integer", description: "A block of 20 bars" } } });"""
    files = define('ctx.emit("e", { label: "e", payload: { n: Math.floor(ctx.barIndex / 20) } });', top)
    result = runtime.run(files, BARS, start=TIME[30])
    assert [event.bar_time for event in result.events] == [TIME[40]]
    assert result.suppressed_by_event == {"e": 29}


def test_earlier_bars_use_up_no_limit_and_their_open_drawings_remain():
    top = f"""{EVENT} outputs.declare({{ id: "m", kind: "marker" }});
      outputs.declare({{ id: "h", kind: "hline", mode: "replace" }});"""
    body = """ctx.emit("e", { label: "e" }); ctx.log(ctx.barIndex); ctx.outputs.marker("m", { price: 1 });
      if (ctx.barIndex <= 20) ctx.outputs.hline("h", { price: ctx.close });"""
    with onbar.Runtime(onbar.Limits(events=5, items=5, log_lines=5)) as runtime:
        result = runtime.run(define(body, top), BARS, start=TIME[57])
    assert (result.status, len(result.events), result.logs_dropped) == ("ok", 3, 0)
    assert [(log.bar_index, log.message) for log in result.logs] == [(0, "57"), (1, "58"), (2, "59")]
    assert [item["time"] for item in result.outputs["m"]["items"]] == TIME[57:]
    assert [(item["price"], item["created_at"]) for item in result.outputs["h"]["items"]] == [(120, TIME[20])]


def test_a_failure_before_the_window_is_reported(runtime):
    files = define("if (ctx.close === 103) null.x;")
    result = runtime.run(files, BARS, start=TIME[50])
    assert (result.status, result.bars, codes(result)) == ("failed", 10, ["failed_before_window"])
    assert [(each.bar_index, each.bar_time) for each in result.failures] == [(None, TIME[3])]
    assert runtime.run(files, BARS, start=TIME[50], warmup="declared").status == "ok"


def test_an_unknown_warmup_is_refused(runtime):
    with pytest.raises(UsageError, match='"all" or "declared"'):
        runtime.run(SLOW, BARS, warmup="none")


def not_ready(result):
    assert result.status == "ok", (result.issues, result.failures)
    return [warning.message for warning in result.warnings if warning.code == "not_ready"]


HANDLE = 'const tf = timeframes.use({ tf: "10m" });'
HOUR = '{ period: "day", open: "00:10", close: "01:00", tz: "UTC" }'


@pytest.mark.parametrize(
    ("read", "top", "named", "enough"),
    [
        ("ctx.ta.sma(30)", "", "ta.sma(30)", 29),
        ("ctx.ta.sma(3, { ago: 10 })", "", "ta.sma(3)", 12),
        ("ctx.ta.macd(3, 6, 9).signal", "", "ta.macd(3, 6, 9)", 13),
        ("ctx.ta.pivotHigh(4, 4)", "", "ta.pivotHigh(4, 4)", 8),
        ("ctx.bar(9).close", "", "ctx.bar(9)", 9),
        (f"ctx.ta.vwap({HOUR})", "", "ta.vwap()", 35),
        (f"ctx.session({HOUR}).high", "", "ctx.session()", 35),
        ("tf.close", HANDLE, "the 10m timeframe's close", 15),
        ("tf.ta.sma(3)", HANDLE, "the 10m timeframe's ta.sma(3)", 35),
        ("tf.bar(1).high", HANDLE, "the 10m timeframe's bar(1)", 25),
        ("tf.prior.low", HANDLE, "the 10m timeframe's prior", 15),
    ],
)
def test_the_declared_warmup_warns_of_what_was_not_ready(runtime, read, top, named, enough):
    def run(warmup_bars):
        files = define(f"ctx.accum.x = {read};", top, f"warmupBars: {warmup_bars}")
        return runtime.run(files, BARS, start=TIME[45], warmup="declared")

    (message,) = not_ready(run(2))
    assert message.startswith(f"main.js:4: {named} was not ready at 2024-01-01T00:45")
    assert not_ready(run(enough)) == []


def test_a_period_that_began_among_the_skipped_bars_is_not_ready(runtime):
    files = define("ctx.accum.x = tf.open;", HANDLE, "warmupBars: 8")
    assert not_ready(runtime.run(files, BARS, start=TIME[45], warmup="declared"))


def test_handlers_and_dependencies_are_watched(runtime):
    top = 'timeframes.use({ tf: "10m", onBar(tf) { tf.accum.x = tf.ta.sma(3); } });'
    assert not_ready(runtime.run(define("", top), BARS, start=TIME[40], warmup="declared"))
    files = define("", 'imports.use({ flowId: "slow", version: 1, alias: "slow" });')
    result = runtime.run(files, BARS, start=TIME[45], warmup="declared", resolver=Shelf(slow=[SLOW]))
    assert 'in the dependency "slow"' in not_ready(result)[0]


def test_nothing_is_called_unready_where_no_bar_was_skipped(runtime):
    assert not_ready(runtime.run(SLOW, BARS, start=TIME[5], warmup="declared")) == []


def test_watching_changes_no_result(runtime):
    for case in (generate(seed, hostile_share=0) for seed in range(8)):
        start = int(case.bars.time[-10])
        fast = runtime.run(
            case.files, case.bars, start=start, warmup="declared", resolver=case.resolver, others=case.others
        )
        alone = runtime.run(case.files, fast.market, start=start, resolver=case.resolver, others=case.others)
        if fast.bars and alone.bars == fast.bars:
            for name in ("status", "events", "outputs", "accum", "logs"):
                assert fast.to_dict()[name] == alone.to_dict()[name], case


def test_a_daily_average_on_intraday_bars(runtime):
    bars = bars_at(times("2024-01-01", "2024-01-20 23:00", "1h"), "1h")
    top = f'{EVENT} const day = timeframes.use({{ tf: "1d" }});'
    body = 'if (day.closedThisBar && ctx.close > day.ta.sma(10)) ctx.emit("e", { label: "e" });'
    result = runtime.run(define(body, top, "warmupBars: 30"), bars, start="2024-01-18")
    assert [event.bar_time for event in result.events] == [ms(f"2024-01-{day} 23:00") for day in (18, 19, 20)]


@pytest.mark.parametrize("command", ["run", "sweep"])
def test_the_commands_take_warmup(cli, tmp_path, command):
    (tmp_path / "main.js").write_text(SLOW["main.js"])
    BARS.to_frame().to_csv(tmp_path / "bars.csv")
    given = (command, tmp_path / "main.js", "--data", tmp_path / "bars.csv", "--from", TIME[50], "--json")

    def run(*options):
        printed = json.loads(cli(*given, *options).out)
        result = printed["jobs"][0] if command == "sweep" else printed
        return result["events_total"], "not_ready" in [each["code"] for each in result["warnings"]]

    assert run() == (10, False)
    assert run("--warmup", "declared") == (0, True)


@pytest.mark.parametrize("command", [("run", "main.js"), ("collect", "flow"), ("builder",), ("mcp",)])
@pytest.mark.parametrize("option", ["--data", "--market"])
def test_a_second_market_is_refused(cli, command, option):
    outcome = cli(*command, option, "a", f"{option}=b")
    assert outcome.code == 2
    assert f"takes one {option}" in outcome.err
