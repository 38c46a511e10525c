"""Explanations of hostile definitions are bounded, and watching one changes nothing that it computes."""

import json

import pytest

import onbar

BARS = onbar.preset("equity-5m")[:6]
AT = int(BARS.time[3])
EMIT = 'ctx.emit("a", { label: "A" })'


def flow(body, top=""):
    head = 'meta({ kind: "flow" }); events.declare({ id: "a" });'
    return {"main.js": f"{head} {top}\nexport function onBar(ctx) {{\n{body}\n}}"}


def size(found):
    return len(json.dumps(found.to_dict(), allow_nan=False))


@pytest.fixture(scope="module")
def patient():
    """A loaded machine must not turn a long bar into a timeout."""
    with onbar.Runtime(onbar.Limits(execution_seconds=30)) as runtime:
        yield runtime


def test_no_getter_or_conversion_runs_for_the_trace(runtime):
    top = """let calls = 0;
        const spy = { get x() { return ++calls; }, toJSON: () => ++calls, toString: () => `${++calls}`,
          valueOf: () => ++calls, *[Symbol.iterator]() { calls++; } };"""
    body = "if (spy && spy.x > 0 && spy > 0 && Boolean([spy])) for (const _ of spy); ctx.log(calls);"
    assert [log.message for log in runtime.explain(flow(body, top), BARS, at=AT).logs] == ["12"]


def test_huge_values_are_cut(patient):
    top = """const text = "x".repeat(1e7), list = Array(1e5).fill(text), ring = { big: 10n ** 9999n };
        ring.ring = ring;"""
    body = f"for (let i = 0; i < 2000; i++) if (text === list || ring === null) {EMIT};"
    found = patient.explain(flow(body, top), BARS, at=AT)
    assert (found.status, found.events[0].outcome) == ("ok", "not_reached")
    assert size(found) < 3_000_000
    assert size(patient.probe(flow("", top), BARS, "[list, ring]")) < 30_000


def test_a_million_conditions_still_name_the_one_that_decides(patient):
    body = f"""if (ctx.barIndex !== 3) return;
        for (let i = 0; i < 5e5; i++) if (i < 0) return;
        if (ctx.barIndex > 7) {EMIT};"""
    found = patient.explain(flow(body), BARS, at=AT)
    blocker = found.events[0].blocked_by
    assert (blocker.source, blocker.values[0].value) == ("ctx.barIndex > 7", 3)
    assert (len(found.conditions), len(found.conditions) + found.conditions_dropped) == (1002, 1_000_003)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("while (ctx.barIndex === 3) {}", "timeout"),
        ("const all = []; while (ctx.barIndex === 3) all.push(new Float64Array(1e7).fill(1));", "memory"),
        ("const f = (n) => n >= 0 && f(n + 1); if (ctx.barIndex === 3) f(0);", "script"),
    ],
)
def test_a_bar_that_does_not_end_is_a_failure(body, kind):
    with onbar.Runtime(onbar.Limits(execution_seconds=0.3 if kind == "timeout" else 30)) as runtime:
        found = runtime.explain(flow(body), BARS, at=AT)
        assert (found.events[0].outcome, found.failures[0].kind) == ("failed", kind)
        assert size(found) < 1_000_000
        assert runtime.explain(flow(body), BARS).failures[0].kind == kind


def test_a_probe_sees_no_later_bar(runtime):
    (row,) = runtime.probe(flow(""), BARS, "ctx.bar(-1).close", start=AT, end=AT + 1).rows
    assert (row.value, "ctx.bar(n)" in row.error) == (None, True)


def test_the_script_s_values_do_not_show_the_trace(runtime):
    body = """const held = null || (() => {}), made = ctx.close > 0 && class {};
        ctx.log(held.name, made.name, Object.keys(ctx), Reflect.ownKeys(globalThis).length, typeof $0_held,
          typeof $0_watched, ctx.random() > 2 || ctx.random(), arguments.length, this);
        const inner = () => { [1].forEach((n) => { n > 0 && ctx.log(n) }); switch (1/ctx.low) { case 1: } };
        inner(); ctx.log(`${inner}`, onBar.toString().length, new Error("e").stack);"""
    plain = [log for log in runtime.run(flow(body), BARS).logs if log.bar_index == 3]
    assert plain == runtime.explain(flow(body), BARS, at=AT).logs != []


def test_tangled_code_is_followed_only_so_far(runtime):
    top = f"function f0(ctx) {{ if (ctx.close < 0) {EMIT}; }}\n" + "\n".join(
        f"function f{n}(ctx) {{ if (ctx.low < {n}) f{n - 1}(ctx); if (ctx.high < 0) f{n - 1}(ctx); }}"
        for n in range(1, 40)
    )
    for found in (runtime.explain(flow("f39(ctx);", top), BARS, at=at) for at in (AT, None)):
        assert (found.status, [each.code for each in found.warnings]) == ("ok", ["explanation_cut"])
        assert size(found) < 1_000_000
