"""Explanations, funnels, probes and replayed logs. Bar i of `minutes` closes at 100 + i."""

import json

import pytest

import onbar
from tests.runtime.support import bars_at, define, failure_of, minutes, ms, times

A = 'events.declare({ id: "a" });'
BOTH = A + ' events.declare({ id: "b" });'
ONCE = """events.declare({ id: "a", oncePer: { keys: ["n"] },
  payload: { n: { type: "number", description: "n" } } });"""
EMIT = 'ctx.emit("a", { label: "A" })'
BARS = minutes(10)


def explain(runtime, definition, index, bars=BARS):
    found = runtime.explain(definition, bars, at=int(bars.time[index]))
    json.dumps(found.to_dict(), allow_nan=False)
    return found


def blockers(runtime, definition, index):
    return [each.blocked_by and each.blocked_by.source for each in explain(runtime, definition, index).events]


def steps(runtime, definition, number=0):
    funnel = runtime.explain(definition, BARS).funnel[number]
    return [(step.source, step.reached, step.passed) for step in funnel.steps]


def test_a_bar_names_the_one_operand_that_turned_it_away(runtime):
    body = f"const average = 105;\nif (ctx.volume > 0 && ctx.close > average && ctx.low > 0) {EMIT};"
    found = explain(runtime, define(body, A), 3).to_dict()
    blocker = {
        "path": "main.js",
        "line": 5,
        "column": 23,
        "source": "ctx.close > average",
        "result": False,
        "values": [{"source": "ctx.close", "value": 103}, {"source": "average", "value": 105}],
    }
    (event,) = found["events"]
    assert (event["event"], event["outcome"], event["blocked_by"]) == ("a", "not_reached", blocker)
    assert [each["source"] for each in found["conditions"]] == ["ctx.volume > 0", "ctx.close > average"]
    assert (found["bar_time"], found["logs"]) == (ms("2024-01-01 00:03"), [])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"if (ctx.close < 0) return; if (ctx.close < 105) return; {EMIT};", "ctx.close < 105"),
        (f"if (ctx.close > 0) {{ if (ctx.low > 1) return; }} {EMIT};", "ctx.low > 1"),
        (f"if (ctx.close < 0) {EMIT}; if (ctx.low < 0) ctx.log(1);", "ctx.close < 0"),
        (f"if (ctx.close > 0) ctx.log(1); else {EMIT};", "ctx.close > 0"),
        (f"if (!(ctx.close > 0 && ctx.low < 0)) return; {EMIT};", "ctx.low < 0"),
        (f"const up = ctx.close > 0 && ctx.low < 0\nup && {EMIT}", "ctx.low < 0"),
        (f"ctx.close > 200 ? {EMIT} : null;", "ctx.close > 200"),
        (f"for (const level of []) {EMIT};", "for (const level of [])"),
        (f"[].forEach(() => {EMIT});", "[].forEach(…)"),
        (f"for (let i = 0; i < 0; i++) {EMIT};", "i < 0"),
        (f"for (const n of [1, 2]) {{ if (n === 2) continue; if (n > 5) {EMIT}; }}", "n > 5"),
        (f"for (const n of [1, 2, 3]) if (n === 2) return; {EMIT};", "n === 2"),
        (f"o: for (const n of [1]) {{ for (const m of [2]) if (m > n) continue o; {EMIT}; }}", "m > n"),
        (f"if ([1, 2].some((n) => n > ctx.close)) {EMIT};", "n > ctx.close"),
        (f"switch (ctx.barIndex) {{ case 1: break; case 2: {EMIT}; }}", "ctx.barIndex === 2"),
        (f"switch (ctx.barIndex) {{ case 3: break; default: {EMIT}; }}", "ctx.barIndex === 3"),
        (f"try {{ if (ctx.close > 0) throw 1; }} catch {{}} if (ctx.low < 0) {EMIT};", "ctx.low < 0"),
        ("if (ctx.close < 0) ctx.log(1);", None),
    ],
)
def test_it_follows_each_kind_of_branch(runtime, body, expected):
    assert blockers(runtime, define(body, A), 3) == [expected]


def test_it_follows_a_helper_in_another_file(runtime):
    files = define(f"if (!isSetup(ctx)) return;\n{EMIT};", 'import { isSetup } from "./lib/setup.ts"; ' + A)
    files["lib/setup.ts"] = (
        "export function isSetup(ctx: any): boolean {\n"
        "  if (ctx.close < 102) return false;\n"
        "  return ctx.close % 2 === 0 && ctx.close > 106;\n}"
    )
    places = [explain(runtime, files, index).events[0].blocked_by for index in (1, 4)]
    assert [(each.path, each.line, each.source) for each in places] == [
        ("lib/setup.ts", 2, "ctx.close < 102"),
        ("lib/setup.ts", 3, "ctx.close > 106"),
    ]
    assert steps(runtime, files) == [
        ("ctx.close < 102", 10, 8),
        ("ctx.close % 2 === 0", 8, 4),
        ("ctx.close > 106", 4, 1),
    ]


def test_each_call_of_a_shared_helper_is_told_apart(runtime):
    helper = (
        "function side(ctx, id, low, high) { if (ctx.close < low) return; "
        'if (ctx.close < high) ctx.emit(id, { label: "x" }); }'
    )
    definition = define('side(ctx, "a", 105, 107); side(ctx, "b", 101, 102);', BOTH + helper)
    assert blockers(runtime, definition, 3) == ["ctx.close < low", "ctx.close < high"]
    assert steps(runtime, definition, 0) == [("ctx.close < low", 10, 5), ("ctx.close < high", 5, 2)]
    assert steps(runtime, definition, 1) == [("ctx.close < low", 10, 9), ("ctx.close < high", 9, 1)]


def test_a_ternary_that_chooses_the_event(runtime):
    definition = define('ctx.emit(ctx.close > 106 ? "a" : "b", { label: "x" });', BOTH)
    assert blockers(runtime, definition, 3) == ["ctx.close > 106", None]
    assert steps(runtime, definition, 1) == [("ctx.close > 106", 10, 7)]


def test_every_outcome(runtime):
    body = """
        if (ctx.barIndex === 5) null.x;
        if (ctx.barIndex !== 4) ctx.emit("a", { label: "A", payload: { n: ctx.barIndex >> 1 } });"""
    found = [explain(runtime, define(body, ONCE, "warmupBars: 1"), index) for index in (0, 2, 3, 4, 5, 6)]
    outcomes = ["warmup", "emitted", "suppressed", "not_reached", "failed", "emitted"]
    assert [each.events[0].outcome for each in found] == outcomes
    assert [each.status for each in found[-2:]] == ["failed", "ok"]
    assert (found[4].failures[0].bar_index, found[5].warnings[0].code) == (5, "earlier_bar_failed")


def test_a_run_that_ends_before_the_bar(runtime):
    found = explain(runtime, define("null.x;", A), 150, minutes(200))
    assert (found.status, found.events[0].outcome, found.failures[0].line) == ("failed", "failed", 4)


def test_an_invalid_definition_gives_its_issues(runtime):
    for found in (explain(runtime, define("if (", A), 1), runtime.explain(define("", "null.x;"), BARS)):
        assert (found.status, len(found.issues)) == ("invalid", 1)


def test_a_cross_shows_both_bars_of_its_series(runtime):
    top = A + 'const level = series.declare({ id: "level", compute: (ctx) => 2 * ctx.close });'
    found = explain(runtime, define(f'if (ctx.ta.crossover("close", level)) {EMIT};', top), 3)
    values = {each.source: each.value for each in found.events[0].blocked_by.values}
    assert values == {"ctx.close": 103, "ctx.bar(1).close": 102, "level": 206, "level.ago(1)": 204}
    assert found.to_dict()["series"] == [{"source": "level", "value": 206}]


def test_it_follows_a_series_into_its_compute(runtime):
    top = (
        A + 'const setup = series.declare({ id: "s", compute: (ctx) => ctx.close > 101 && ctx.close > 107 });'
    )
    definition = define(f"if (setup.value) {EMIT};", top)
    assert blockers(runtime, definition, 3) == ["ctx.close > 107"]
    assert steps(runtime, definition) == [("ctx.close > 101", 10, 8), ("ctx.close > 107", 8, 2)]


def test_values_that_json_lacks(runtime):
    body = f"const x = {{}}; if (ctx.ta.sma(50) > x.level) {EMIT};"
    (condition,) = explain(runtime, define(body, A), 3).conditions
    assert [each.value for each in condition.values] == ["NaN", "undefined"]


def test_recursion_keeps_each_level_s_values(runtime):
    top = A + "const f = (n) => (n && n > f(n - 1) ? n : 0);"
    found = explain(runtime, define("f(2);", top), 0).conditions
    assert [[v.value for v in each.values[:2]] for each in found if ">" in each.source] == [[1, 0], [2, 1]]


def test_a_failure_keeps_its_place(runtime):
    body = "const f = null;\nif (f(1,\n ctx.close > 1)) return;"
    plain, (traced,) = failure_of(runtime, body), explain(runtime, define(body), 0).failures
    assert (traced.line, traced.column, traced.message) == (plain.line, plain.column, plain.message)


def test_a_time_names_the_bar_that_contains_it(runtime):
    assert runtime.explain(define(""), BARS, at="2024-01-01T00:03:59Z").bar_index == 3
    with pytest.raises(onbar.UsageError, match="the data runs from"):
        runtime.explain(define(""), BARS, at="2024-01-01T00:10")
    # These days open on the evening before, in UTC.
    days = bars_at(times("2024-01-04", "2024-01-09", "B", "Asia/Tokyo"), "1d")
    found = runtime.explain(define(""), days, at="2024-01-05")
    assert (found.bar_index, found.to_dict()["trading_date"]) == (1, "2024-01-05")
    with pytest.raises(onbar.UsageError, match="before is 2024-01-05, and the one after is 2024-01-08"):
        runtime.explain(define(""), days, at="2024-01-06")


def test_the_funnel_counts_bars_across_slices(runtime):
    body = """
        if (ctx.barIndex % 2) return;
        if (ctx.barIndex % 3 === 0 && ctx.barIndex % 5 === 0)
          ctx.emit("a", { label: "A", payload: { n: Math.floor(ctx.barIndex / 60) } });"""
    bars = minutes(3000)
    found = runtime.explain(define(body, ONCE, "warmupBars: 600"), bars)
    (funnel,) = found.funnel
    assert [(each.reached, each.passed) for each in funnel.steps] == [(2400, 1200), (1200, 400), (400, 80)]
    assert (found.bars, funnel.emitted, funnel.suppressed) == (2400, 40, 40)
    nearest = [index for index in range(2999, 0, -1) if index % 6 == 0 and index % 5][:10]
    assert [each.bar_time for each in funnel.near_misses] == bars.time[nearest].tolist()
    window = runtime.explain(define(body, ONCE), bars, start=int(bars.time[1500]), end=int(bars.time[2100]))
    assert [each.passed for each in window.funnel[0].steps] == [300, 100, 20]


def test_the_funnel_of_two_emits_ends_with_their_total(runtime):
    body = f"if (ctx.close < 102) {EMIT}; else if (ctx.close > 106 || ctx.close === 104) {EMIT};"
    assert steps(runtime, define(body, A)) == [
        ("ctx.close < 102", 10, 2),
        ("ctx.close < 102", 10, 8),
        ("ctx.close > 106 || ctx.close === 104", 8, 4),
        ('ctx.emit("a", …)', 6, 6),
    ]


def test_the_warning_names_the_condition_that_no_bar_passed(runtime):
    body = f"if (ctx.close < 104) return;\nif (ctx.close > 500 && ctx.low > 0) {EMIT};"
    first, second = runtime.run(define(body, BOTH), BARS).warnings
    assert first.code == second.code == "emit_never_reached"
    assert first.message.endswith("`ctx.close > 500` (main.js:5) was false on all 6 bars that reached it")
    assert 'no ctx.emit("b", …)' in second.message


def test_logs_are_replayed_whatever_the_cap(runtime):
    definition, bars = define('for (const n of "abcdefg") ctx.log(n, ctx.barIndex);'), minutes(3000)
    assert [log.message for log in explain(runtime, definition, 2500, bars).logs][::6] == ["a 2500", "g 2500"]
    first = runtime.logs(definition, bars, start=int(bars.time[1000]))
    rest = runtime.logs(definition, bars, start=first.resume_at)
    assert (first.logs_dropped, rest.resume_at) == (len(rest.logs), None)
    assert [log.bar_index for log in first.logs + rest.logs] == [
        i for i in range(1000, 3000) for _ in range(7)
    ]


def test_a_probe_sees_the_entry_s_scope_after_on_bar(runtime):
    definition = define("ctx.accum.n = ++count;", "let count = 0; const twice = (x) => 2 * x; // end")
    expression = "[twice(ctx.close), count, ctx.accum.n, ctx.ta.sma(3)] // why"
    found = runtime.probe(definition, BARS, expression, start=int(BARS.time[4]), end=int(BARS.time[6]))
    assert [row.value for row in found.rows] == [[208, 5, 5, 103], [210, 6, 6, 104]]
    inner = runtime.probe(define("const x = 1;"), BARS, "x")
    assert (inner.status, len(inner.rows), "inside onBar" in inner.rows[0].error) == ("ok", 10, True)


def test_a_probed_indicator_has_seen_every_bar(runtime):
    bars, line = minutes(400), 'outputs.declare({ id: "l", kind: "line" });'
    full = runtime.run(define("return { l: ctx.ta.ema(100) };", line), bars).outputs["l"]["values"]
    found = runtime.probe(
        define("", meta="lookbackBars: 150"), bars, "ctx.ta.ema(100)", start=int(bars.time[-1])
    )
    assert [row.value for row in found.rows] == [full[-1]]


@pytest.mark.parametrize("expression", ["", "1 +", "1)); ((x) => (2", "1)), ((2", "const x = 1"])
def test_a_probe_is_one_expression(runtime, expression):
    with pytest.raises(onbar.UsageError, match="expression"):
        runtime.probe(define(""), BARS, expression)


def test_the_command(cli, tmp_path):
    (tmp_path / "main.js").write_text(
        define(f"const average = 302.11;\nif (ctx.close > average) {EMIT};", A)["main.js"]
    )
    rows = [f"2020-03-{day},250,400,240,{close},1" for day, close in ((25, 310), (26, 260), (27, 253.42))]
    (tmp_path / "spy.csv").write_text("\n".join(["date,open,high,low,close,volume", *rows]))
    command = "explain", tmp_path / "main.js", "--data", tmp_path / "spy.csv"
    assert cli(*command, "--at", "2020-03-27").out.splitlines() == [
        "2020-03-27  a was not emitted",
        "  main.js:5   ctx.close > average   false   ctx.close 253.42, average 302.11",
        "",
        "turned away at main.js:5",
        f"  5 | if (ctx.close > average) {EMIT};",
    ]
    assert "main.js:5   ctx.close > average   1 of 3 passed" in cli(*command).out
    assert json.loads(cli(*command, "--at", "2020-03-25", "--json").out)["events"][0]["outcome"] == "emitted"
    missing = cli(*command, "--at", "2021-01-01")
    assert (missing.code, "the data runs from 2020-03-25 to 2020-03-27" in missing.err) == (2, True)


def test_the_command_says_which_of_several_events_a_line_turned_away(cli, tmp_path):
    (tmp_path / "main.js").write_text("""meta({ kind: "flow" });
        for (const id of ["a", "b"]) events.declare({ id });
        export function onBar(ctx) {
          if (ctx.close < 0) ctx.emit("a", { label: "A" });
          if (ctx.volume < 0) ctx.emit("b", { label: "B" });
        }""")
    out = cli("explain", tmp_path, "--market", "equity-1d", "--at", "2005-01-04").out
    assert "turned away at main.js:4 (a)" in out
    assert "turned away at main.js:5 (b)" in out


def test_a_probe_may_ask_about_the_past_of_items(runtime):
    top = 'outputs.declare({ id: "z", kind: "hline", mode: "extend" });'
    definition = define('ctx.outputs.hline("z", { key: "k", price: ctx.barIndex });', top)
    asked = 'ctx.outputs.lifecycle({ outputId: "z", at: ctx.bar(2).time }).active[0].price'
    bars = minutes(6)
    (row,) = runtime.probe(definition, bars, asked, start=int(bars.time[5])).rows
    assert (row.value, row.error) == (3, None)


@pytest.mark.parametrize("handler", ["catch {} %s", "catch { %s }", "finally { %s return; }"])
def test_a_throw_from_a_shared_helper_hides_no_later_condition(runtime, handler):
    source = """meta({ kind: "flow" }); events.declare({ id: "a" }); events.declare({ id: "b" });
      function go(ctx, id) { if (id === "a") throw 1; ctx.emit(id, { label: "L" }); }
      export function onBar(ctx) { try { go(ctx, "a"); } %s }"""
    definition = {"main.js": source % (handler % 'if (ctx.barIndex > 3) go(ctx, "b");')}
    bars = minutes(6)
    assert explain(runtime, definition, 1, bars).events[1].blocked_by.source == "ctx.barIndex > 3"
    misses = runtime.explain(definition, bars).funnel[1].near_misses
    assert [miss.bar_time for miss in misses] == list(bars.time[3::-1])
