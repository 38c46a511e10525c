"""The bar, params, accum, logs, failures and the subset of JavaScript."""

import json
import pickle

import numpy as np
import pytest

import onbar
from onbar.runtime import ParamText
from tests.runtime.support import codes, define, failure_of, minutes, observe

PARAMS = """
  params.declare({ id: "n", type: "integer", default: 3, min: 1, max: 9 });
  params.declare({ id: "on", type: "boolean", default: true });
  params.declare({ id: "text", type: "string", default: "a" });
  params.declare({ id: "side", type: "enum", default: "up", options: ["up", "15", 2] });"""


def test_the_bar(runtime):
    bars = onbar.Bars([0, 900_000], [1, 2], [5, 6], [0, 1], [3, 4], [7, 8], timeframe="5m", symbol="ABC")
    members = "time closeTime barIndex open high low close volume symbol timeframe".replace(" ", ", ctx.")
    found = observe(runtime, f"[ctx.{members}, ctx.bar(1)]", bars)
    first = {"time": 0, "open": 1, "high": 5, "low": 0, "close": 3, "volume": 7}
    assert found == [
        [0, 300_000, 0, 1, 5, 0, 3, 7, "ABC", "5m", dict.fromkeys(first)],
        [900_000, 1_200_000, 1, 2, 6, 1, 4, 8, "ABC", "5m", first],
    ]


def test_history_reaches_exactly_the_lookback(runtime):
    found = observe(runtime, "ctx.bar(7).close", minutes(4500), meta="lookbackBars: 7")
    assert found == [None] * 7 + list(range(100, 4593))
    for n, words in (
        ("8", "lookbackBars"),
        ("-1", "a later bar"),
        ("0.5", "whole number"),
        ('"1"', 'not "1"'),
    ):
        assert words in failure_of(runtime, f"ctx.bar({n});", meta="lookbackBars: 7").message


def test_params(runtime):
    definition = define("ctx.accum.params = ctx.params;", PARAMS)
    assert runtime.run(definition, minutes(1), {"n": np.int64(9)}).accum["params"]["n"] == 9
    typed = {"n": "4", "on": "false", "text": "007", "side": "15"}
    result = runtime.run(definition, minutes(1), {id: ParamText(text) for id, text in typed.items()})
    assert result.accum["params"] == result.params == {"n": 4, "on": False, "text": "007", "side": "15"}
    assert 'did you mean "side"' in failure_of(runtime, "ctx.params.sied;", PARAMS).message
    assert "read only" in failure_of(runtime, "ctx.params.n = 1;", PARAMS).message.replace("-", " ")


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"txet": 1}, 'did you mean "text"'),
        ({"n": 10}, "at least 1 and at most 9, not 10"),
        ({"n": 1.5}, "whole number"),
        ({"n": "3"}, 'not "3"'),
        ({"n": float("nan")}, "finite"),
        ({"on": 1}, "true or false"),
        ({"side": "down"}, '"up", "15", 2'),
        ({"text": [1]}, "not list"),
    ],
)
def test_wrong_params_are_the_hosts_mistake(runtime, params, words):
    with pytest.raises(onbar.UsageError, match=words):
        runtime.run(define("", PARAMS), minutes(1), params)


def test_accum_shows_what_json_can(runtime):
    body = """
      Object.assign(ctx.accum, { nan: NaN, big: 10n, set: new Set([1]), map: new Map([["a", 1]]), f() {} });
      Object.assign(ctx.accum, { date: new Date(0), typed: Float64Array.of(0.5), self: ctx.accum });
      Object.defineProperty(ctx.accum, "trap", { enumerable: true, get() { for (;;); } });
      ctx.accum.toJSON = () => { throw 1; };"""
    result = runtime.run(define(body), minutes(1))
    expected = {"nan": None, "big": "10", "set": [1], "map": {"a": 1}, "typed": [0.5], "self": None}
    assert (result.status, result.accum) == ("ok", {**expected, "date": "1970-01-01T00:00:00.000Z"})


def test_a_huge_accum_is_cut_and_fails_nothing(runtime):
    result = runtime.run(define("ctx.accum.n = 1; ctx.accum.sparse = new Array(2 ** 32 - 1);"), minutes(1))
    assert (result.status, result.accum["n"]) == ("ok", 1)
    assert "accum_cut" in codes(result)


def test_logs(runtime):
    body = 'const long = "x".repeat(ctx.barIndex && 2000);'
    body += 'console.log("a", 1, NaN, { b: [undefined, 1 / 0] }, new RangeError("no"), long);'
    result = runtime.run(define(body, 'console.log("loading");'), minutes(1200))
    assert [(log.bar_index, log.message) for log in result.logs[:2]] == [
        (None, "loading"),
        (0, 'a 1 NaN {"b":[null,Infinity]} RangeError: no '),
    ]
    assert (len(result.logs), result.logs_dropped, len(result.logs[2].message)) == (1000, 201, 1000)
    assert result.status == "ok"


def test_random_is_the_same_in_every_run(runtime):
    first, second = (observe(runtime, "ctx.random()", minutes(500)) for _ in range(2))
    assert first == second
    assert len(set(first)) == 500
    assert 0 <= min(first) < 0.05 < 0.95 < max(first) < 1


def test_a_throw_fails_that_bar_only(runtime):
    files = {
        "main.js": 'import { check } from "./lib.js"; meta({ kind: "flow" }); events.declare({ id: "e" });\n'
        'export function onBar(ctx) { ctx.emit("e", { label: "x" }); check(ctx.barIndex); }',
        "lib.js": '// ↑↑\nexport function check(n) {\n  if (n % 3 === 1) throw new Error("↑" + n);\n'
        "  if (n === 5) throw null;\n}",
    }
    result = runtime.run(files, minutes(8))
    assert (result.status, result.bars, result.events_total) == ("failed", 8, 8)
    assert [(f.kind, f.message, f.path, f.line, f.bar_index, f.count) for f in result.failures] == [
        ("script", "Error: ↑1", "lib.js", 3, 1, 3),
        ("script", "null was thrown", "lib.js", 4, 5, 1),
    ]


def test_a_run_stops_after_100_failed_bars(runtime):
    result = runtime.run(define("ctx.accum.at = ctx.barIndex; if (ctx.barIndex % 2) null.x;"), minutes(3000))
    assert (result.bars, result.failures[0].count, result.accum) == (200, 100, {"at": 199})
    assert codes(result) == ["stopped_early"]


def test_a_call_of_many_lines_fails_at_its_name(runtime):
    failure = failure_of(runtime, 'ctx.emit("e", {\n  label: "x",\n  price: Math.abs(\n    ctx.close),\n});')
    assert (failure.line, failure.column) == (4, 5)


@pytest.mark.parametrize("pattern", ["{ high }", "[first]"])
def test_destructuring_fails_at_its_own_line(runtime, pattern):
    assert failure_of(runtime, f"ctx.bar(1)\nconst {pattern} = ctx.accum.none;").line == 5


def test_calling_what_is_no_function_names_it(runtime):
    assert "ctx.ta.emaa" in failure_of(runtime, "const x = 1 + ctx.ta.emaa(ctx.bar(1).close);").message


@pytest.mark.parametrize(
    ("code", "replacement"),
    [
        ('eval("1")', "ordinary function"),
        ('(() => {}).constructor("1")', "ordinary function"),
        ('(function* () {}).constructor("1")', "ordinary function"),
        ("Promise.resolve()", "synchronous"),
        ("new Proxy({}, {})", "plain object"),
        ("performance.now()", "ctx.time"),
        ("Date.now()", "ctx.time"),
        ("new Date()", "ctx.time"),
        ("Date()", "ctx.time"),
        ("new (new Date(0).constructor)()", "ctx.time"),
        ("Math.random()", "ctx.random()"),
        ("new Date(0).toLocaleDateString()", "ctx.localTime"),
        ("Array.prototype.push = 1", "cannot be changed"),
        ("Object.prototype.toString = 1", "cannot be changed"),
        ('events.declare({ id: "late" })', "top level"),
    ],
)
def test_what_is_left_out_names_its_replacement(runtime, code, replacement):
    failure = failure_of(runtime, f"{code};")
    assert (failure.kind, failure.line) == ("script", 4)
    assert replacement in failure.message


def test_ordinary_code_works(runtime):
    top = """
      class Late extends Error { constructor() { super(); this.name = "Late"; this.message = "m"; } }
      const named = {}; named.toString = () => "own"; named.constructor = 1;
      function Old() {} Old.prototype.valueOf = () => 7;
      class Stamp extends Date {}"""
    values = """[String(new Late()), `${named}`, +new Old(), new Stamp(5) instanceof Date,
      Old instanceof Function,
      new Date(2024, 6, 1).toISOString(), Date.parse("1970-01-01T01:00"), [3, 1].toSorted()]"""
    assert observe(runtime, values, minutes(1), top) == [
        ["Late: m", "own", 7, True, True, "2024-07-01T00:00:00.000Z", 3_600_000, [1, 3]]
    ]


def test_a_result_is_plain_data(runtime):
    result = runtime.run("examples/volatility-squeeze", onbar.preset("fx-15m")[:900])
    plain = result.to_dict()
    assert (
        json.loads(json.dumps(plain, allow_nan=False))
        == plain
        == pickle.loads(pickle.dumps(result)).to_dict()
    )
    assert plain["usage"].keys() >= {
        "seconds",
        "memory_mb",
        "isolation",
        "engine",
        "tzdata",
        "exchange_calendars",
    }


@pytest.mark.parametrize("write", ["n = 1", "n += 1", "n++"])
def test_assigning_to_a_const_fails_at_its_line(runtime, write):
    failure = failure_of(runtime, f"const n = 0;\n{write};\nctx.log(n);")
    assert failure.line == 5
    assert "declare it with let" in failure.message


def test_faults_with_no_place_of_their_own_stay_apart(runtime):
    result = runtime.run(define("return ctx.barIndex ? { a: 1 } : { b: 1 };"), minutes(3))
    assert [failure.count for failure in result.failures] == [1, 2]
