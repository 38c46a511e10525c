import pandas as pd
import pytest

import onbar
from tests.runtime.support import bars_at, codes, define, failure_of, minutes, ms, times

PLAIN = 'events.declare({ id: "hit" });'
EVERY_BAR = 'ctx.emit("hit", { label: "x" });'


def with_field(kind, more=""):
    return (
        f'events.declare({{ id: "hit", payload: {{ v: {{ type: "{kind}", description: "d", {more} }} }} }});'
    )


def test_an_event_in_full(runtime):
    bars = minutes(3)
    top = """events.declare({ id: "hit", intent: "short",
      payload: { price: { type: "number", description: "d" } } });"""
    body = """
      if (ctx.barIndex === 1) ctx.emit("hit", { label: "plain ↑", payload: { price: 0.1 } });
      const anchored = { label: "b", subtitle: ["a", 2], price: 7, start: ctx.bar(2).time,
        payload: { price: 2 } };
      if (ctx.barIndex === 2) ctx.emit("hit", anchored);"""
    result = runtime.run(define(body, top), bars)
    first, second, third = bars.time.tolist()
    shared = {"event": "hit", "intent": "short"}
    assert result.to_dict()["events"] == [
        {**shared, "label": "plain ↑", "subtitle": None, "bar_index": 1, "bar_time": second, "start": second}
        | {"known_at": third, "price": 101, "payload": {"price": 0.1}},
        {**shared, "label": "b", "subtitle": "a · 2", "bar_index": 2, "bar_time": third, "start": first}
        | {"known_at": third + 60_000, "price": 7, "payload": {"price": 2}},
    ]
    frame = result.events_frame()
    assert frame.index.name == "known_at"
    assert frame.index[0] == pd.Timestamp("2024-01-01 00:02", tz="UTC")
    assert (frame["price"].tolist(), frame["payload.price"].tolist()) == ([101, 7], [0.1, 2])


def test_once_per_tells_tuples_apart(runtime):
    field = '{ type: "string", description: "d", nullable: true }'
    top = f'events.declare({{ id: "hit", payload: {{ a: {field}, b: {field} }},'
    top += 'oncePer: { keys: ["a", "b"] } });'
    body = """
      const pairs = [["a|b", "c"], ["a", "b|c"], ["null", "c"], [null, "c"]];
      ctx.log(pairs.map(([a, b]) => ctx.emit("hit", { label: "x", payload: { a, b } })));"""
    result = runtime.run(define(body, top), minutes(2))
    assert [log.message for log in result.logs] == ["[true,true,true,true]", "[false,false,false,false]"]
    assert (result.emits_by_event, result.suppressed_by_event) == ({"hit": 4}, {"hit": 4})


def test_only_the_latest_keys_are_remembered():
    top = with_field("integer").replace("} });", '}, oncePer: { keys: ["v"] } });')
    body = 'ctx.emit("hit", { label: "x", payload: { v: [1, 2, 1, 3, 2, 1][ctx.barIndex] } });'
    with onbar.Runtime(onbar.Limits(remembered_keys=2)) as small:
        result = small.run(define(body, top), minutes(6))
    assert [event.payload["v"] for event in result.events] == [1, 2, 3, 1]
    assert codes(result) == ["keys_forgotten"]


def test_nan_becomes_null_where_allowed(runtime):
    body = 'ctx.emit("hit", { label: "x", payload: { v: ctx.ta.sma(2) } });'
    result = runtime.run(define(body, with_field("number", "nullable: true")), minutes(2))
    assert [event.payload for event in result.events] == [{"v": None}, {"v": 100.5}]


@pytest.mark.parametrize(
    ("top", "call", "words"),
    [
        (PLAIN, '"hti", { label: "x" }', 'did you mean "hit"'),
        ("", '"hit", { label: "x" }', "events.declare"),
        (PLAIN, '"hit"', "second argument of ctx.emit is missing"),
        (PLAIN, '"hit", { label: " " }', "not blank"),
        (PLAIN, '"hit", { lable: "x" }', 'did you mean "label"'),
        (PLAIN, '"hit", { label: "x", subtitle: [1, 2, 3] }', "at most two"),
        (PLAIN, '"hit", { label: "x", price: NaN }', "finite"),
        (PLAIN, '"hit", { label: "x", start: ctx.time + 1 }', "later than ctx.time"),
        (PLAIN, '"hit", { label: "x", payload: { extra: 1 } }', 'no field "extra"'),
        (with_field("number"), '"hit", { label: "x" }', '"v" of "hit" is missing'),
        (with_field("number"), '"hit", { label: "x", payload: { v: NaN } }', "nullable: true"),
        (with_field("number"), '"hit", { label: "x", payload: { v: 1 / 0 } }', "not Infinity"),
        (with_field("integer"), '"hit", { label: "x", payload: { v: 1.5 } }', "whole number, not 1.5"),
        (with_field("string"), '"hit", { label: "x", payload: { v: 1 } }', "a string, not 1"),
        (with_field("boolean"), '"hit", { label: "x", payload: { v: 1 } }', "true or false"),
        (with_field("time"), '"hit", { label: "x", payload: { v: new Date(0) } }', "epoch"),
    ],
)
def test_wrong_emits(runtime, top, call, words):
    failure = failure_of(runtime, f"ctx.emit({call});", top)
    assert (failure.kind, failure.line) == ("script", 4)
    assert words in failure.message


def test_a_lone_surrogate_is_replaced(runtime):
    result = runtime.run(define(r'ctx.emit("hit", { label: "a\ud800 \\ud800 😀" });', PLAIN), minutes(1))
    assert result.events[0].label == "a\ufffd \\ud800 😀"


def test_many_rows_on_one_bar_arrive_whole(runtime):
    body = (
        'for (let i = 0; i < 700; i++) ctx.emit("hit", { label: "x", payload: { v: i + "😀".repeat(900) } });'
    )
    result = runtime.run(define(body, with_field("string")), minutes(1))
    assert [event.payload["v"] for event in result.events] == [f"{i}{'😀' * 900}" for i in range(700)]


def test_warm_up_hides_events_but_uses_up_their_keys(runtime):
    top = with_field("integer").replace("} });", '}, oncePer: { keys: ["v"] } });')
    body = 'ctx.emit("hit", { label: "x", payload: { v: ctx.barIndex >> 1 } });'
    result = runtime.run(define(body, top, "warmupBars: 3"), minutes(6))
    assert [event.bar_index for event in result.events] == [4]
    assert (result.bars, result.warmup_bars, result.suppressed_by_event) == (6, 3, {"hit": 2})


def test_a_window_starts_its_warm_up_before_it(runtime):
    bars = bars_at(times("2024-01-01", "2024-01-31", "B"), "1d")
    definition = define(EVERY_BAR, PLAIN, "warmupBars: 1, warmupDays: 2")
    result = runtime.run(definition, bars, start="2024-01-15", end="2024-01-17")
    assert [event.bar_time for event in result.events] == times("2024-01-15", "2024-01-17", "D")
    assert (result.market.time[0], result.warnings) == (ms("2024-01-12"), [])
    short = runtime.run(definition, bars, start="2024-01-02", end=ms("2024-01-05"))
    assert [event.bar_time for event in short.events] == times("2024-01-03", "2024-01-04", "D")
    assert codes(short) == ["warmup_short"]


@pytest.mark.parametrize(
    ("definition", "window", "expected"),
    [
        (define("", PLAIN), {}, "emit_never_reached"),
        (define(EVERY_BAR, PLAIN, "warmupBars: 9"), {}, "warmup_short"),
        (define(EVERY_BAR, PLAIN), {"start": "2030-01-01"}, "no_bars"),
        (define(""), {}, "nothing_declared"),
        (
            define("return { l: ctx.ta.sma(50) };", 'outputs.declare({ id: "l", kind: "line" });'),
            {},
            "nothing_drawn",
        ),
    ],
)
def test_an_empty_run_explains_itself(runtime, definition, window, expected):
    result = runtime.run(definition, minutes(5), **window)
    assert (result.status, codes(result)) == ("ok", [expected])
    assert result.events_frame().empty


@pytest.mark.parametrize("limit", ["events", "items"])
def test_a_full_result_is_cut_at_that_bar(limit):
    top = PLAIN + 'outputs.declare({ id: "l", kind: "line" }); outputs.declare({ id: "m", kind: "marker" });'
    body = 'ctx.log(ctx.accum.n = ctx.barIndex); ctx.outputs.line("l", 1);\n'
    body += f'ctx.outputs.marker("m", {{ price: 1 }});\n{EVERY_BAR}'
    with onbar.Runtime(onbar.Limits(**{limit: 5})) as small:
        result = small.run(define(body, top), minutes(1500))
    (failure,) = result.failures
    assert (failure.kind, failure.bar_index, failure.line) == ("limit", 5, 5 if limit == "items" else 6)
    assert (result.bars, result.events_total, len(result.logs), result.accum) == (6, 5, 6, {"n": 5})
    assert result.outputs["l"]["values"].tolist() == [1] * 6


def test_a_start_in_seconds_is_named(runtime):
    result = runtime.run(
        define('ctx.emit("hit", { label: "x", start: ctx.time / 1000 });', PLAIN), minutes(2)
    )
    assert codes(result) == ["start_in_1970"]
