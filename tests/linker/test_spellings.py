"""The optimisations reach other spellings of the same thing, and never one that means something else."""

import numpy as np
import pytest

import onbar
from tests.runtime.support import candles, define, minutes

HOURS = 'open: "00:00", close: "00:02", tz: "UTC"'
OPTIONS = f'const O = {{ period: "day", {HOURS}, days: [1] }};'
CALL = "ctx.log(ctx.session(O).isOpen);"


@pytest.fixture(scope="module")
def unoptimized():
    with onbar.Runtime(workers=1, optimize=False) as made:
        yield made


def logs(runtime, files):
    result = runtime.run(files, minutes(4))
    assert result.status == "ok", (result.issues, result.failures)
    return [log.message for log in result.logs]


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (OPTIONS, CALL),
        ("", OPTIONS + CALL),
        ('import { O } from "./hours.js";', CALL),
        (f'const O = Object.freeze({{ period: "da" + "y", {HOURS} }}); O.tz.length;', CALL),
        (f"const H = {{ {HOURS} }};", 'ctx.log(ctx.session({ ...H, period: "day" }).isOpen);'),
        (f'const C = {{ O: {{ period: "day", {HOURS} }} }};', "ctx.log(ctx.session(C.O).isOpen);"),
        (f"{OPTIONS} const isOpen = (c) => c.session(O).isOpen;", "ctx.log(isOpen(ctx));"),
        (
            'params.declare({ id: "p", type: "string", default: "day", description: "d" });',
            f"ctx.log(ctx.session({{ period: ctx.params.p, {HOURS} }}).isOpen);",
        ),
    ],
)
def test_options_in_variables_are_read_once(runtime, top, body):
    files = define(body, top) | {"hours.js": f"export {OPTIONS}"}
    assert "constantCopy" in runtime.derive(files).linked.program.source
    assert logs(runtime, files) == ["true", "true", "false", "false"]


@pytest.mark.parametrize(
    ("top", "change"),
    [
        (OPTIONS, 'O.close = "00:09"'),
        (OPTIONS, "O.days[0] = 2"),
        (OPTIONS, "O.days.fill(2)"),
        (OPTIONS, 'Object.assign(O, { close: "00:09" })'),
        (f"{OPTIONS} const alias = O;", 'alias.close = "00:09"'),
        (f"{OPTIONS} const copy = {{ ...O }};", "copy.days[0] = 2"),
        (f"{OPTIONS} const {{ days }} = O;", "days[0] = 2"),
        (f"{OPTIONS} var a = O; const b = a, c = {{ b }};", "c.b.days[0] = 2"),
        (f"{OPTIONS} const c = {{ O, go() {{ this.O.days[0] = 2; }} }};", "c.go()"),
        (f"{OPTIONS} const ask = (c) => c.session(O);", "ask({ session: (o) => o.days.fill(2) })"),
        (OPTIONS.replace("const", "let"), "O = { ...O, days: [2] }"),
        (f'const d = Array.of(1), O = {{ period: "day", {HOURS}, days: d }};', "d[0] = 2"),
        (f'let d = 1; const O = {{ period: "day", {HOURS}, get days() {{ return [d]; }} }};', "d = 2"),
        ('import { O } from "./hours.js"; import * as all from "./hours.js";', "all.O.days[0] = 2"),
    ],
)
def test_options_that_change_are_read_again(runtime, unoptimized, top, change):
    files = define(f"if (ctx.barIndex === 1) {change};\n{CALL}", top) | {"hours.js": f"export {OPTIONS}"}
    assert logs(runtime, files) == logs(unoptimized, files) != ["true", "true", "false", "false"]


@pytest.mark.parametrize(
    ("body", "is_made_once", "expected"),
    [
        (OPTIONS + CALL + "ctx.session(O);", True, "true true false false"),
        (
            f"const H = {{ {HOURS} }}, O = {{ ...H, period: ctx.params.p }}; {CALL}",
            True,
            "true true false false",
        ),
        (f"{OPTIONS} if (ctx.barIndex === 0) O.days[0] = 2; {CALL}", False, "false true false false"),
        (f"{OPTIONS} ctx.session(O); ctx.log(O === last); last = O;", False, "false false false false"),
        (
            """const ask = (c) => { const own = { tz: c.params.p }; return c.session({ tz: own.tz }); };
            ctx.log(ask({ params: { p: ctx.barIndex }, session: (o) => o.tz }));""",
            False,
            "0 1 2 3",
        ),
    ],
)
def test_local_options_are_made_once_where_nothing_can_tell(runtime, body, is_made_once, expected):
    top = 'params.declare({ id: "p", type: "string", default: "day", description: "d" }); let last;'
    files = define(body, top)
    assert ("_local" in runtime.derive(files).linked.program.source) == is_made_once
    assert logs(runtime, files) == expected.split()


def test_options_that_double_at_each_step_link_quickly(runtime):
    top = "const a0 = [1];" + "".join(f"const a{n + 1} = [a{n}, a{n}];" for n in range(60))
    assert runtime.derive(define("ctx.session({ days: a60 });", top)).linked.ok


@pytest.mark.parametrize(
    ("option", "is_comparison"),
    [
        ("invalidateWhen: (c, z) => c.close < z.bottom", True),
        ("invalidateWhen: (c, z) => { /* é */ return (c.low <= z.top); }", True),
        ("invalidateWhen(c, z) { return c.high > z.top }", True),
        ("invalidateWhen: function (c, z) { if (z.bottom >= c.open) { return true; } return false; }", True),
        ("invalidateWhen: ({ close }, { top: edge }) => (edge < close ? true : false)", True),
        ("invalidateWhen(c, z) { const { low } = c, edge = z.bottom; return low < edge; }", True),
        ("invalidateWhen: (c, z) => { if (c.low < z.bottom) return false; return true; }", False),
        ("invalidateWhen: (c, z) => { c.log(1); return c.low < z.bottom; }", False),
        ("invalidateWhen: (c, z) => z.bottom < z.top", False),
        ("invalidateWhen: (c, z) => c.volume < z.top", False),
    ],
)
def test_a_comparison_ends_what_calling_it_would(runtime, unoptimized, monkeypatch, option, is_comparison):
    bars = candles([(value, value + 2) for value in np.random.default_rng(5).integers(0, 30, 100)])
    top = f'outputs.declare({{ id: "o", kind: "range", mode: "invalidateOnCustomFunction", {option} }});'
    files = define('ctx.outputs.range("o", { top: ctx.high, bottom: ctx.low });', top)
    called = unoptimized.run(files, bars)
    assert called.status == "ok"
    assert runtime.run(files, bars).outputs == called.outputs
    program = runtime.derive(files).linked.program
    assert ("comparisons.set" in program.source) == is_comparison
    # Only a runtime that recognises the function follows a false description of it.
    monkeypatch.setattr(program, "source", program.source.replace('"price": "', '"price": "time", "_": "'))
    assert (runtime.run(files, bars).outputs != called.outputs) == is_comparison
