import pytest

from onbar.market.presets import random_bars
from tests.runtime.support import bars_at, candles, codes, define, failure_of, minutes, ms, observe


def declare(id, compute, rest=""):
    return f'const {id} = series.declare({{ id: "{id}", compute: (ctx) => {compute}, {rest} }});'


PRICE = declare("price", "ctx.close")
PAIRS = 'const pairs = timeframes.use({ tf: "2m" });'


def test_a_series_has_its_past_whether_or_not_it_was_read(runtime):
    seen = "ctx.barIndex % 1100 === 2 ? [price.value, price.ago(0), price.ago(2), price.ago(3)] : null"
    found = observe(runtime, seen, minutes(2300), PRICE, "lookbackBars: 3")
    assert found[2::1100] == [[102, 102, 100, None], [1202, 1202, 1200, 1199], [2302, 2302, 2300, 2299]]


def test_what_compute_may_return(runtime):
    top = declare("x", "[true, false, null, NaN, 1 / 0, 2.5][ctx.barIndex]")
    assert observe(runtime, "x.value", minutes(6), top) == [1, 0, None, None, None, 2.5]
    assert "infinity_skipped" in codes(runtime.run(define("", top), minutes(6)))


def test_compute_reads_earlier_series_and_any_past(runtime):
    top = declare("count", "(count.ago(1) || 0) + 1") + declare("early", "count.value + late.ago(1)")
    top += declare("late", "ctx.ta.sum(2, { source: late, ago: 1 }) || 1")
    found = observe(runtime, "[count.value, early.value, late.value]", minutes(5), top)
    assert found == [[1, None, 1], [2, 3, 1], [3, 4, 2], [4, 6, 3], [5, 8, 5]]


def test_the_order_within_a_bar(runtime):
    top = """const note = (what) => console.log(what) ?? 0;
        const each = timeframes.use({ tf: "1m", onBar: () => note(`handler ${b.value}`) });
        outputs.declare({ id: "l", kind: "hline", mode: "invalidateOnCustomFunction",
            invalidateWhen: () => !!note("ending") });"""
    top += declare("a", 'note("a")') + declare("b", 'note("b") + a.value + 7', "timeframe: each")
    result = runtime.run(define('note("onBar"); ctx.outputs.hline("l", { price: 1 });', top), minutes(2))
    assert [line.message for line in result.logs][4:] == ["a", "b", "handler 7", "ending", "onBar"]


def test_compute_gets_no_this(runtime):
    top = 'const x = series.declare({ id: "x", compute() { return this === undefined; } });'
    top += (
        PAIRS
        + 'const y = series.declare({ id: "y", timeframe: pairs, compute() { return this === undefined; } });'
    )
    assert observe(runtime, "[x.value, y.value]", minutes(2), top)[1] == [1, 1]


def test_a_throw_leaves_a_gap_and_skips_on_bar(runtime):
    top = declare("x", "ctx.barIndex === 1 ? null.x : 1") + PRICE
    result = runtime.run(define("ctx.log(x.ago(1), price.ago(1));", top), minutes(3))
    assert [(each.line, each.bar_index) for each in result.failures] == [(2, 1)]
    assert [line.message for line in result.logs] == ["NaN NaN", "NaN 101"]


def test_a_series_of_a_timeframe_is_computed_for_each_period_even_two_on_one_bar(runtime):
    bars = bars_at([ms("2024-01-01") + 60_000 * minute for minute in (0, 1, 2, 5, 6)], "1m")
    top = PAIRS + declare("x", "ctx.close", "timeframe: pairs")
    top += declare("total", "ctx.ta.cum({ source: x })", "timeframe: pairs")
    found = observe(runtime, "[x.value, x.ago(1), total.value, total.ago(1)]", bars, top)
    assert found == [[None] * 4, *[[101, None, 101, None]] * 2, *[[103, 102, 306, 203]] * 2]


def test_a_plot_is_an_output(runtime):
    top = PAIRS + declare("x", "ctx.close", 'timeframe: pairs, plot: { pane: "own", color: "#ff0000" }')
    result = runtime.run(define("", top + PRICE), minutes(4))
    assert (result.outputs["x"]["kind"], result.manifest.outputs["x"].pane) == ("line", "own")
    assert list(result.outputs["x"]["values"][1:]) == [101, 101, 103]
    assert [(id, each.timeframe) for id, each in result.manifest.series.items()] == [
        ("x", "2m"),
        ("price", None),
    ]


def test_crosses_of_fixed_numbers_and_across_a_gap(runtime):
    bars = candles([(price, price) for price in (1, 2, 3, 9, 1, 2, 1)])
    top = (
        declare("x", "ctx.close === 9 ? null : ctx.close")
        + "const over = (ctx, b) => ctx.ta.crossover(x, b);"
    )
    seen = """[[1.5, 2].map((b) => over(ctx, b)), ctx.ta.crossunder(x, 2), ctx.ta.cross(x, 2, { ago: 1 }),
        ctx.barIndex > 4 && over(ctx, 1.25)].flat().map(Number).join("")"""
    assert observe(runtime, seen, bars, top) == [
        "00000",
        "10000",
        "01000",
        "00010",
        "00100",
        "10011",
        "00100",
    ]


def test_bars_ago_count_a_gap(runtime):
    top = declare("x", "[5, null, 1, null, 2][ctx.barIndex]") + declare("high", "x.value > 4 || null")
    seen = "[ctx.ta.highestBars(3, { source: x }), ctx.ta.barsSince(high), ctx.ta.valueWhen(high, x, 0)]"
    assert observe(runtime, seen, minutes(5), top)[3:] == [[None, 3, 5], [4, 4, 5]]


@pytest.mark.parametrize(
    ("top", "body", "line", "words"),
    [
        (declare("x", "x.value"), "", 2, "its own present value"),
        (declare("x", "ctx.ta.sma(2, { source: x })"), "", 2, "its own present value"),
        (declare("x", "price.ago(0)") + PRICE, "", 2, "declare it before"),
        (declare("x", 'ctx.ta.cross("open", price)') + PRICE, "", 2, "declare it before"),
        (declare("x", 'ctx.ta.valueWhen("open", price, 0)') + PRICE, "", 2, "declare it before"),
        (
            declare("x", "ctx.barIndex && ctx.ta.ema(2, { source: price })") + PRICE,
            "ctx.ta.ema(2, { source: price })",
            2,
            "declare it before",
        ),
        (
            declare("x", 'ctx.emit("e", { label: "e" })') + 'events.declare({ id: "e" });',
            "",
            2,
            "while a series is computed",
        ),
        (declare("x", 'ctx.outputs.line("x", 1)', "plot: {}"), "", 2, "while a series is computed"),
        (declare("x", "{}"), "", 2, "return null"),
        (declare("x", "ctx.ta.macd(2, 3, 2)"), "", 2, "pick one field"),
        (PRICE, "price > 70", 4, ".value"),
        (PRICE, "price.ago(-1)", 4, "a later bar"),
        (PRICE, "ctx.ta.sma(3, price)", 4, "{ source: x }"),
        (PRICE, "ctx.ta.sma(3, { source: price.value })", 4, "series.declare"),
        (PRICE, "ctx.ta.atr(3, { source: price })", 4, "whole bars"),
        (PRICE, "ctx.ta.barsSince(ctx.close > 1)", 4, "series.declare"),
        (PRICE, 'ctx.ta.crossover("close", ctx.ta.ema(20))', 4, "series.declare"),
        (PRICE, "ctx.ta.crossover(price, ctx.open)", 4, "changes from bar to bar"),
        (PRICE + PAIRS, "pairs.ta.sma(2, { source: price })", 4, "another timeframe"),
        (PAIRS + declare("x", "1", "timeframe: pairs"), 'ctx.ta.cross("close", x)', 4, "another timeframe"),
    ],
)
def test_mistakes(runtime, top, body, line, words):
    failure = failure_of(runtime, body, top)
    assert failure.line == line
    assert words in failure.message


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ('series.declare({ id: "x" });', "a function"),
        (declare("x", "1", 'timeframe: "1d"'), "timeframes.use"),
        (declare("x", "1", "plot: true"), "plot"),
        (declare("x", "1", 'plot: { colour: "#ff0000" }'), 'did you mean "color"'),
        (declare("x", "1", "plot: {}") + 'outputs.declare({ id: "x", kind: "line" });', "declared twice"),
        (PRICE + 'series.declare({ id: "price", compute: () => 1 });', "declared twice"),
        (PRICE + "price.value;", "has no bars here"),
    ],
)
def test_wrong_declarations(runtime, top, words):
    (issue,) = runtime.derive(define("", top)).issues
    assert issue.line == 2
    assert words in str(issue)


def test_a_variable_may_be_called_series(runtime):
    files = define("series.push(ctx.close); ctx.log(series[0]);", "const series = [];")
    assert not [issue for issue in runtime.check(files).issues if issue.severity == "error"]
    assert [line.message for line in runtime.run(files, minutes(2)).logs] == ["100", "100"]


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (declare("x", "ctx.ta.sma(20)"), ""),
        (declare("x", "ctx.ta.sma(6)"), "x.ago(1)"),
        (PRICE, "price.ago(20)"),
        (declare("x", "ctx.ta.sma(6)"), 'ctx.ta.crossover("close", x)'),
        ("", "ctx.ta.rising(20)"),
        ("", "ctx.ta.supertrend(3, 20)"),
    ],
)
def test_a_declared_warmup_that_is_too_short_is_named(runtime, top, body):
    bars = random_bars(80, "5m", 1)
    for count, warns in ((5, True), (30, False)):
        files = define(body, top + declare("sparse", "null"), f"warmupBars: {count}")
        files["main.js"] = files["main.js"].replace("onBar(ctx) {", "onBar(ctx) { sparse.ago(1);")
        result = runtime.run(files, bars, start=int(bars.time[50]), warmup="declared")
        assert ("not_ready" in codes(result)) == warns


def test_compute_can_ask_how_items_stood_on_an_earlier_bar(runtime):
    top = 'outputs.declare({ id: "l", kind: "hline", mode: "extend" });'
    asked = 'ctx.outputs.lifecycle({ outputId: "l", at: ctx.bar(2).time }).active[0].price'
    top += declare("x", f"ctx.barIndex > 1 ? {asked} : null")
    result = runtime.run(
        define('ctx.outputs.hline("l", { key: "k", price: ctx.close }); ctx.log(x.value);', top), minutes(4)
    )
    assert [line.message for line in result.logs] == ["NaN", "NaN", "100", "101"]
