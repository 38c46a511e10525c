"""indicators.use({ timeframe }): the host's periods are those of the handle, and close on the same bars."""

import numpy as np
import pytest

import onbar
from onbar.market.presets import random_bars
from tests.runtime.support import REGULAR_HOURS, Shelf, bars_at, define, minutes, observe, times

FIELDS = '["time", "open", "high", "low", "close", "volume"]'
ECHO = {
    "main.js": f"""meta({{ kind: "indicator" }});
const inner = indicators.use({{ indicatorId: "sma", version: 1, alias: "inner", params: {{ period: 1 }} }});
for (const id of {FIELDS}) outputs.declare({{ id, kind: "line" }});
export function onBar(ctx) {{ return {{ ...ctx.bar(0), close: inner.value("sma") }}; }}"""
}
NYSE = f'{{ {REGULAR_HOURS}, calendar: "XNYS" }}'
LUNCH = '{ open: "09:00", close: "15:00", tz: "Asia/Tokyo", breaks: [{ from: "11:30", to: "12:30" }] }'
NIGHT = '{ open: "18:00", close: "17:00", tz: "America/Chicago", days: [1, 2, 3, 4, 5] }'
EVENING = '{ open: "18:00", close: "00:00", tz: "Europe/London", days: [1, 5] }'


def gappy(timeframe, count, shift=0):
    bars = random_bars(count, timeframe, 3)
    kept = np.random.default_rng(2).random(count) < 0.8
    columns = (column[kept] for column in (bars.open, bars.high, bars.low, bars.close, bars.volume / 7))
    return onbar.Bars(bars.time[kept] + shift, *columns, timeframe=timeframe)


@pytest.mark.parametrize(
    ("bars", "handles"),
    [
        (
            gappy("30m", 4000),
            [
                ("30m", None),
                ("7h", None),
                ("1w", EVENING),
                ("1w", None),
                ("2h", LUNCH),
                ("1d", NYSE),
                ("5d", NIGHT),
            ],
        ),
        (
            gappy("1d", 800, -9 * 3_600_000),
            [("2d", None), ("1mo", None), ("1w", NYSE), ("1mo", NIGHT), ("3d", NYSE)],
        ),
        (gappy("1w", 150), [("4w", None), ("2w", NYSE)]),
    ],
    ids=["30m", "1d", "1w"],
)
def test_it_runs_on_the_periods_of_the_handle(runtime, bars, handles):
    top = "const pairs = [];"
    for number, (tf, session) in enumerate(handles):
        top += f"""{{ const timeframe = timeframes.use({{ tf: "{tf}", session: {session or "undefined"} }});
pairs.push([timeframe, indicators.use({{ indicatorId: "echo", version: 1, alias: "a{number}",
  timeframe }})]); }}"""
    body = f"""pairs.forEach(([handle, echo], number) => {{
  for (const id of {FIELDS})
    if (!Object.is(echo.value(id), handle[id]) || !Object.is(echo.value(id, 1), handle.bar(1)[id]))
      throw new Error(id + number);
  ctx.accum[number] = (ctx.accum[number] ?? 0) + handle.closedThisBar;
}});"""
    definition, shelf = define(body, top), Shelf(echo=[ECHO])
    result = runtime.run(definition, bars, resolver=shelf)
    assert (result.issues, result.failures) == ([], [])
    assert min(result.accum.values()) > 8
    with runtime.stream(definition, bars.timeframe, resolver=shelf) as stream:
        assert {stream.push(bars[at : at + 7]).status for at in range(0, 105, 7)} == {"ok"}


def test_an_item_appears_on_the_bar_that_closes_its_period(runtime):
    top = """const gaps = indicators.use({ indicatorId: "fair-value-gaps", version: 1, alias: "gaps",
  timeframe: timeframes.use({ tf: "2m" }) });"""
    created = 'gaps.lifecycle({ outputId: "bullish", at: ctx.time }).created'
    bars = minutes(7)
    seen = observe(runtime, f"{created}.map((gap) => [gap.bottom, gap.top, gap.createdAt])", bars, top)
    assert seen == [[], [], [], [], [], [[101.5, 103.5, bars.time[5]]], []]


def test_its_failure_ends_the_run_on_that_bar(runtime):
    throws = {
        "main.js": 'meta({ kind: "indicator" });'
        "export function onBar(ctx) { if (ctx.barIndex === 300) throw 1; }"
    }
    top = """indicators.use({ indicatorId: "throws", version: 1, alias: "a",
  timeframe: timeframes.use({ tf: "5m" }) });"""
    result = runtime.run(define("", top), minutes(4000), resolver=Shelf(throws=[throws]))
    (failure,) = result.failures
    assert (failure.kind, failure.bar_index, result.bars) == ("dependency", 1504, 1504)


def test_its_warm_up_counts_in_its_own_periods(runtime):
    slow = {
        "main.js": 'meta({ kind: "indicator", warmupBars: 2, timeframes: ["1d"] });'
        "export function onBar(ctx) {}"
    }
    top = """indicators.use({ indicatorId: "slow", version: 1, alias: "a",
  timeframe: timeframes.use({ tf: "1d" }) });"""
    bars = bars_at(times("2024-01-01", "2024-01-05", "1h"), "1h")
    assert runtime.run(define("", top), bars, resolver=Shelf(slow=[slow])).warmup_bars == 48
