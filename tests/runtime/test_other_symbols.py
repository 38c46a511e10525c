"""symbols.use and columns.use: what each bar sees, and that no route shows a bar before it has closed."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import onbar
from onbar.market.presets import random_bars
from tests.runtime.support import NEW_YORK, Shelf, bars_at, codes, define, minutes, ms, observe, times

SPY = 'const spy = symbols.use({ alias: "spy", symbol: "SPY" });'
EVERYTHING = {
    "main.js": f"""meta({{ kind: "flow" }});
{SPY}
const oi = columns.use({{ name: "open_interest" }});
const dep = indicators.use({{ indicatorId: "sma", version: 1, alias: "dep",
  params: {{ period: 3 }}, timeframe: spy }});
const spread = series.declare({{ id: "spread", timeframe: spy, compute: (own) => own.high - own.low }});
const ratio = series.declare({{ id: "ratio", compute: (ctx) => ctx.close / spy.close }});
for (const id of ["close", "fresh", "before", "sma", "dep", "spreads", "ratios", "oi"])
  outputs.declare({{ id, kind: "line" }});
events.declare({{ id: "cross" }});
export function onBar(ctx) {{
  if (ctx.ta.crossover(oi, 0.5) && spy.closedThisBar) ctx.emit("cross", {{ label: String(spy.close) }});
  return {{
    close: ctx.deps.spy.close, fresh: +spy.closedThisBar, before: spy.bar(2).open,
    sma: spy.ta.sma(3), dep: dep.value("sma"),
    spreads: spy.ta.sum(2, {{ source: spread }}),
    ratios: ctx.ta.sma(2, {{ source: ratio }}), oi: ctx.ta.sma(2, {{ source: oi }}),
  }};
}}"""
}
SEEN = define("return { seen: spy.close };", SPY + 'outputs.declare({ id: "seen", kind: "line" });')


def priced(opens, timeframe, seed, **more):
    prices = random_bars(len(opens), "1h", seed)
    return onbar.Bars(opens, prices.open, prices.high, prices.low, prices.close, timeframe=timeframe, **more)


def in_hours(first, last, step, tz):
    days = pd.bdate_range("2024-03-04", "2024-03-22").strftime("%Y-%m-%d")
    return [time for day in days for time in times(f"{day} {first}", f"{day} {last}", step, tz)]


OPENS = in_hours("09:30", "15:30", "30min", NEW_YORK)
OWN = priced(OPENS, "30m", 1, extra={"Open Interest": np.random.default_rng(1).random(len(OPENS))})
OTHERS = {
    "same, with gaps": priced([time for at, time in enumerate(OPENS) if at % 7 not in (0, 3)], "30m", 2),
    "sparser": priced(times("2024-02-01", "2024-03-30", "B", NEW_YORK), "1d", 3),
    "denser": priced(times("2024-03-03", "2024-03-24", "1min"), "1m", 4),
    "London": priced(in_hours("08:00", "16:00", "20min", "Europe/London"), "20m", 5),
    "Tokyo": priced(in_hours("09:00", "14:00", "1h", "Asia/Tokyo"), "1h", 6),
}


def lines(*results):
    assert {each.status for each in results} == {"ok"}, [(each.issues, each.failures) for each in results]
    return {id: np.concatenate([each.outputs[id]["values"] for each in results]) for id in results[0].outputs}


def events(*results):
    return [(event.bar_time, event.label) for each in results for event in each.events]


@pytest.mark.parametrize("other", OTHERS.values(), ids=OTHERS)
def test_each_bar_sees_what_merge_asof_gives(runtime, other):
    theirs = other.to_frame().reset_index(drop=True).assign(known=other.close_time)
    theirs = theirs.assign(
        before=theirs.open.shift(2),
        sma=theirs.close.rolling(3).mean(),
        spreads=(theirs.high - theirs.low).rolling(2).sum(),
        row=theirs.index,
    )
    joined = pd.merge_asof(pd.DataFrame({"known": OWN.close_time}), theirs, on="known")
    joined["fresh"] = joined.row.notna() & (joined.row != joined.row.shift())
    joined["dep"] = joined.sma
    joined["ratios"] = (OWN.close / joined.close).rolling(2).mean()
    joined["oi"] = pd.Series(OWN.extra["Open Interest"]).rolling(2).mean()
    for id, values in lines(runtime.run(EVERYTHING, OWN, others={"SPY": other})).items():
        np.testing.assert_allclose(values, joined[id].to_numpy(float), rtol=1e-9, err_msg=id)


@pytest.mark.parametrize("other", OTHERS.values(), ids=OTHERS)
def test_prefixes_windows_and_streams_equal_the_full_run(runtime, other):
    def closed_by(count):
        return other[: int(np.searchsorted(other.close_time, OWN.close_time[count - 1], side="right"))]

    full = runtime.run(EVERYTHING, OWN, others={"SPY": other})
    assert full.events
    prefix = runtime.run(EVERYTHING, OWN[:70], others={"SPY": closed_by(70)})
    np.testing.assert_equal(lines(prefix), {id: values[:70] for id, values in lines(full).items()})
    window = runtime.run(EVERYTHING, OWN, others={"SPY": other}, start=OPENS[100])
    np.testing.assert_equal(lines(window), {id: values[100:] for id, values in lines(full).items()})
    assert events(window) == [each for each in events(full) if each[0] >= OPENS[100]]
    edges = [0, 1, 2, 13, 14, 90, len(OWN)]
    with runtime.stream(EVERYTHING, "30m") as stream:
        pushes = [stream.push(OWN[a:b], others={"SPY": closed_by(b)}) for a, b in pairwise(edges)]
    with runtime.stream(EVERYTHING, "30m", others={"SPY": other}) as stream:
        ahead = [stream.push(OWN[a:b]) for a, b in pairwise(edges)]
    for parts in (pushes, ahead):
        np.testing.assert_equal(lines(*parts), lines(full))
        assert events(*parts) == events(full)


def daily(**options):
    frame = pd.DataFrame(dict.fromkeys(("open", "high", "low", "close", "volume"), range(4, 9)))
    return onbar.Bars.from_frame(frame.assign(date=[f"2024-03-0{day}" for day in range(4, 9)]), **options)


def test_tokyo_sees_new_yorks_day_before_and_new_york_tokyos_same_day(runtime):
    tokyo, new_york = {"tz": "Asia/Tokyo"}, {"tz": NEW_YORK}
    east = runtime.run(SEEN, daily(**tokyo), others={"SPY": daily(**new_york)})
    np.testing.assert_equal(lines(east)["seen"], [np.nan, 4, 5, 6, 7])
    west = runtime.run(SEEN, daily(**new_york), others={"SPY": daily(**tokyo)})
    assert lines(west)["seen"].tolist() == [4, 5, 6, 7, 8]
    assert (codes(east), codes(west)) == (["symbol_lags"], [])


def dated(dates, **options):
    """Each price is the day of the year."""
    frame = pd.DataFrame(dict.fromkeys(("open", "high", "low", "close", "volume"), dates.day_of_year))
    return onbar.Bars.from_frame(frame.assign(date=dates.strftime("%Y-%m-%d")), **options)


@pytest.mark.parametrize(
    ("own_zone", "other_zone", "holidays", "expected"),
    [
        (None, None, 2, ["symbol_hours"]),
        ("Asia/Tokyo", "Asia/Tokyo", 2, ["symbol_hours"]),
        (None, "Europe/Berlin", 2, ["symbol_hours"]),
        (NEW_YORK, "Asia/Tokyo", 2, []),
        (None, None, 1, []),
    ],
)
def test_other_holidays_with_no_zones_apart_are_warned_of(runtime, own_zone, other_zone, holidays, expected):
    days = pd.bdate_range("2024-02-01", "2024-02-29")
    own = dated(days[2:-2].drop(["2024-02-12", "2024-02-23"][:holidays]), tz=own_zone)
    result = runtime.run(SEEN, own, others={"SPY": dated(days, tz=other_zone)})
    assert codes(result) == expected
    assert all("first on 2024-02-12" in each.message for each in result.warnings)


def test_a_week_that_is_dated_by_its_friday_sees_nothing_of_the_next(runtime):
    def seen(other):
        return lines(runtime.run(SEEN, weeks, others={"SPY": other}))["seen"].tolist()

    # The clocks change in the second of them.
    fridays = pd.date_range("2024-03-01", periods=4, freq="W-FRI")
    weeks, days = dated(fridays, tz=NEW_YORK), pd.bdate_range("2024-02-26", "2024-04-05")
    hours = onbar.Bars(days.as_unit("ms").asi8 + 15 * 3_600_000, *[days.day_of_year] * 4, timeframe="1h")
    assert seen(hours) == seen(dated(days, tz=NEW_YORK)) == seen(weeks) == fridays.day_of_year.tolist()
    mondays = dated(fridays - pd.Timedelta(days=4), tz=NEW_YORK)
    assert codes(runtime.run(SEEN, mondays, others={"SPY": weeks})) == ["stamp_doubtful", "symbol_lags"]


def test_a_daily_bar_that_closes_a_day_after_its_open_sees_no_later_date(runtime):
    own = bars_at(times("2024-03-04 09:30", "2024-03-07 09:30", "D", NEW_YORK), "1d")
    opens, prices = daily().time, [daily().close] * 4
    tokyo = onbar.Bars(opens, *prices, timeframe="1d", close_time=opens + 6 * 3_600_000)
    assert tokyo.close_time[1] < own.close_time[0]
    result = runtime.run(SEEN, own, others={"SPY": tokyo})
    assert lines(result)["seen"].tolist() == [4, 5, 6, 7]


def test_a_burst_larger_than_the_columns_passes_through_ta_but_not_through_a_series(runtime):
    own, other = bars_at(times("2024-01-01", "2024-01-02", "D"), "1d"), minutes(2880)
    body, meta = "ctx.accum.sum = spy.ta.cum();", "lookbackBars: 9"
    result = runtime.run(define(body, SPY, meta), own, others={"SPY": other})
    assert result.accum == {"sum": other.close[1430:].sum()}
    top = SPY + 'series.declare({ id: "s", timeframe: spy, compute: () => 1 });'
    (failure,) = runtime.run(define(body, top, meta), own, others={"SPY": other}).failures
    assert (failure.kind, failure.bar_index) == ("limit", 1)
    assert "raise lookbackBars" in failure.message


def test_more_bars_at_once_than_the_engine_can_hold_fail_with_the_repair():
    own = bars_at(times("2024-01-01", "2024-03-01", "MS"), "1mo")
    with onbar.Runtime(onbar.Limits(memory_mb=9)) as small:
        (failure,) = small.run(SEEN, own, others={"SPY": minutes(90_000)}).failures
    assert (failure.kind, failure.bar_index, failure.line) == ("memory", 1, 2)
    assert "give that symbol longer bars" in failure.message


@pytest.mark.parametrize(
    ("top", "meta", "line", "words"),
    [
        (SPY, "", 2, "--with SPY=FILE"),
        (
            SPY + 'indicators.use({ indicatorId: "sma", version: 1, alias: "a", timeframe: spy });',
            "",
            2,
            "others=",
        ),
        ('columns.use({ name: "open_intrest" });', "", 2, 'did you mean "Open Interest"'),
        ('indicators.use({ indicatorId: "both", version: 1, alias: "a" });', "", 2, "--with SPY=FILE"),
        ("", 'timeframes: ["5m", "1d"]', 1, "--tf 1d"),
    ],
)
def test_what_is_missing_fails_before_the_first_bar(runtime, top, meta, line, words):
    result = runtime.run(define("", top, meta), OWN, resolver=Shelf(both=[BOTH]))
    (failure,) = result.failures
    assert (result.status, result.bars, failure.line) == ("failed", 0, line)
    assert words in failure.message


BOTH = {
    "main.js": f"""meta({{ kind: "indicator" }}); {SPY} const oi = columns.use({{ name: "openInterest" }});
outputs.declare({{ id: "sum", kind: "line" }});
export function onBar(ctx) {{ return {{ sum: spy.close + oi.value + ctx.tickSize }}; }}"""
}


def test_a_dependency_has_its_own_symbols_and_columns(runtime):
    top = """const hourly = timeframes.use({ tf: "1h",
  session: { open: "09:30", close: "16:00", tz: "America/New_York" } });
const a = indicators.use({ indicatorId: "both", version: 1, alias: "a" });
const b = indicators.use({ indicatorId: "both", version: 1, alias: "b", timeframe: hourly });"""
    definition = define('ctx.accum.sums = [a.value("sum"), b.value("sum")];', top)
    others = {"spy": lambda: OWN, "unused": lambda: 1 / 0}
    result = runtime.run(definition, OWN[:3], others=others, tick_size=0.25, resolver=Shelf(both=[BOTH]))
    assert result.accum["sums"] == (OWN.close + OWN.extra["Open Interest"] + 0.25)[[2, 1]].tolist()


def test_a_stream_refuses_unfit_bars_and_warns_of_late_ones(runtime):
    other = OTHERS["same, with gaps"]
    with runtime.stream(EVERYTHING, "30m") as stream:
        stream.push(OWN[:4], others={"SPY": other[:1]})
        with pytest.raises(onbar.DataError, match='"SPY" has 30m bars'):
            stream.push(OWN[4:5], others={"SPY": OTHERS["Tokyo"]})
        with pytest.raises(onbar.DataError, match='lack the column "open_interest"'):
            stream.push(priced(OPENS[4:5], "30m", 1), others={"SPY": other})
        result = stream.push(OWN[4:5], others={"SPY": other})
    assert codes(result) == ["symbol_late"]
    assert lines(result)["close"].tolist() == [other.close[2]]


def test_a_symbol_that_ends_early_is_warned_of(runtime):
    assert codes(runtime.run(SEEN, OWN, others={"SPY": OWN[:100]})) == ["symbol_stale"]
    assert codes(runtime.run(SEEN, OWN, others={"SPY": OWN})) == []


def test_explain_and_probe_see_the_other_symbol(runtime):
    probe = runtime.probe(
        SEEN, OWN, "spy.close + ctx.tickSize", others={"SPY": OWN}, tick_size=1, end=OPENS[2]
    )
    assert [row.value for row in probe.rows] == (OWN.close[:2] + 1).tolist()
    first = runtime.run(EVERYTHING, OWN, others={"SPY": OWN}).events[0]
    assert (
        runtime.explain(EVERYTHING, OWN, at=first.bar_time, others={"SPY": OWN}).events[0].outcome
        == "emitted"
    )


def test_a_definition_may_have_its_own_symbols_and_columns(runtime):
    top = 'const symbols = ["a"]; function columns() { return 2; }'
    assert observe(runtime, "[symbols, columns(), ctx.tickSize]", minutes(1), top) == [[["a"], 2, None]]
    assert observe(runtime, "1", minutes(1), meta='timeframes: ["60s"]') == [1]


PARAMS = define(
    "ctx.accum.sma = ctx.ta.sma(1, { source: ctx.params.from });",
    """params.declare({ id: "from", type: "source", default: "close" });
params.declare({ id: "tint", type: "color", default: "#102030" });
params.declare({ id: "since", type: "time", default: "2024-03-11T09:30-04:00" });""",
)


def test_params_may_be_sources_colors_and_times(runtime):
    result = runtime.run(PARAMS, minutes(1), {"from": "high"})
    assert result.params == {"from": "high", "tint": "#102030", "since": ms("2024-03-11 13:30")}
    assert result.accum == {"sma": 100.5}
    for given in ("2024-01-02", pd.Timestamp("2024-01-02"), onbar.runtime.ParamText(ms("2024-01-02"))):
        assert runtime.derive(PARAMS, {"since": given}).params["since"] == ms("2024-01-02")
    for id, wrong in [("from", "hl"), ("tint", "red"), ("since", "2024-02-30"), ("since", 1_710_000_000)]:
        with pytest.raises(onbar.UsageError, match=f'the param "{id}"'):
            runtime.derive(PARAMS, {id: wrong})


def test_the_typechecker_knows_handles_columns_and_the_new_params(runtime):
    assert runtime.check(EVERYTHING).issues == runtime.check(PARAMS).issues == []
    (issue,) = runtime.check(define("ctx.log(ctx.deps.spy.cloze);", SPY)).issues
    assert (issue.line, issue.help) == (4, 'did you mean "close"?')
