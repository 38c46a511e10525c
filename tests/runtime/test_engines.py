"""V8 beside QuickJS: the same places, built-ins and results, and the ways to choose it."""

import json
import math
import sys

import pytest

import onbar
from onbar.core.errors import IsolationError, UsageError
from onbar.history import sweep
from tests.runtime.support import define, failure_of, minutes, observe
from tests.sandbox.support import forced, needs_jail

pytestmark = needs_jail


@pytest.fixture(scope="module")
def quickjs():
    with onbar.Runtime(workers=1, engine="quickjs") as runtime:
        yield runtime


@pytest.fixture(scope="module")
def v8():
    with onbar.Runtime(workers=1, engine="v8") as runtime:
        yield runtime


FAULTS = r"""
    u.a | o.x.y | o.x[k] | o[k].y | (o.x).y | f().y | o.f(k).y | null.x | this.x | o?.x.y | o.o[k + 1].y
    o.x() | u(1, k) | o[k]() | o[k](1) | f()(k) | new u() | new o.x(k) | u`a` | class A extends u {}
    missing = 1 | return missing | if (missing); | f(missing) | f(late) | k = 2 | o.x.y = k | o.x.y += k
    z.a = 1 | z.a = f(k) | z.a++ | z[k] = 1 | ctx.close = 1 | delete z.a | [].length = -1 | const v = z.a = 1
    const { a } = u | const [a] = o | const { x: { y } } = o | ({ a: o.a } = u) | for (const a of o.x);
    1n + 1 | 1n * o.n | +1n | if (k in u); | k instanceof u | k + Symbol() | [1].map((a) => a.b.c) | throw 1
    throw new Error("x") | JSON.parse("{") | ctx.emit("no") | ctx.ta["sma"](-1) | ctx.ta.sma?.(-1)
    o.x.y(k) | ++o.x.y | [...o.x] | new Date() | k*1n | o.o[k+1].y
    (function deeper() { deeper(); })() | const down = (n) => {¶return 1 + down(n);¶}; down(1)
    "é😀\u2028"; u.a | o¶.x¶.y | f(¶o.x.y,¶1) | z.a =¶k
"""


def test_failures_are_at_the_same_places(quickjs, v8):
    lines = FAULTS.strip().split("\n")
    faults = [
        each.strip().replace("¶", "\n").replace(r"\u2028", "\u2028")
        for line in lines
        for each in line.split(" | ")
    ]
    cases = "".join(f"case {at}: {{\n{fault};\nlet late; break; }}" for at, fault in enumerate(faults))
    top = "let u; const k = 'k', o = { o: {}, n: 1, f() {} }, z = Object.freeze({ a: 1 }); function f() {}"
    files = define(f"switch (ctx.barIndex) {{ {cases} }}", top)
    first, second = (
        {
            faults[each.bar_index]: (each.kind, each.line, each.column)
            for each in runtime.run(files, minutes(len(faults))).failures
        }
        for runtime in (quickjs, v8)
    )
    assert len(first) == len(faults)
    assert second == first


def test_v8_adds_nothing_to_the_language(quickjs, v8):
    names = """(() => {
      const found = [];
      for (const name of Object.getOwnPropertyNames(globalThis)) {
        if (globalThis[name] === undefined) continue;
        const owners = name === "globalThis" ? [] : [globalThis[name], globalThis[name].prototype ?? {}];
        found.push(name, ...owners.flatMap(Object.getOwnPropertyNames).map((key) => `${name}.${key}`));
      }
      return found;
    })()"""
    (theirs,), (ours,) = (observe(runtime, names, minutes(1)) for runtime in (quickjs, v8))
    # The first only refuses, as do its kin. The others are what any function written in JavaScript has.
    assert set(ours) - set(theirs) == {
        "BigInt.toLocaleString",
        "atob.prototype",
        "btoa.prototype",
        "atob.constructor",
        "btoa.constructor",
    }
    assert {name for name in set(theirs) - set(ours) if "." not in name} == {"InternalError", "DOMException"}


def test_base64_works_as_in_a_browser(v8):
    assert observe(v8, '[btoa("é!"), atob(" 6SE ")]', minutes(1)) == [["6SE=", "é!"]]


@pytest.mark.parametrize("name", ["Deno", "WebAssembly", "Temporal"])
def test_what_deno_has_is_refused_with_a_repair(v8, name):
    assert f"{name} is not part of the language: " in failure_of(v8, f"{name}.x").message


def test_text_and_dates_follow_no_locale_and_a_stack_names_no_file(v8):
    expression = (
        '[["b", "a", "C", "é"].sort((x, y) => x.localeCompare(y)), `${new Date(0)}`, new Error().stack]'
    )
    ((order, date, stack),) = observe(v8, expression, minutes(1))
    assert (order, date) == (["C", "a", "b", "é"], "Thu Jan 01 1970 00:00:00 GMT+0000")
    assert "/" not in stack


def test_a_stack_holds_the_message_alone(quickjs, v8):
    for runtime in (quickjs, v8):
        assert list(observe(runtime, 'new RangeError("too far").stack', minutes(1))) == ["too far"]


def test_a_definitions_tests_run_on_the_chosen_engine(cli, tmp_path):
    # The engines word this error differently.
    (tmp_path / "main.js").write_text(define("const none = null; none.x;")["main.js"])
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "a.json").write_text('{"data": "equity-1d", "expect": []}')
    assert "Cannot read properties of null" in cli("test", tmp_path, "--engine", "v8").out


def test_math_is_right_to_the_last_bit_but_one(v8):
    names = ["sin", "cos", "tan", "atan", "exp", "log", "log2", "log10", "sqrt", "cbrt"]
    bars = minutes(50)
    for close, found in zip(
        bars.close, observe(v8, f"{names}.map((f) => Math[f](ctx.close / 7))", bars), strict=True
    ):
        assert found == pytest.approx([getattr(math, name)(close / 7) for name in names], rel=7e-16, abs=0)


def test_garbage_does_not_count_against_the_memory_limit():
    body = "ctx.accum.last = Array(2e4).fill().map(() => ({})).length + new Uint8Array(1e6).length"
    with onbar.Runtime(onbar.Limits(memory_mb=8, execution_seconds=20), engine="v8") as runtime:
        assert runtime.run(define(body), minutes(150)).accum == {"last": 1_020_000}


def test_only_a_quickjs_timeout_suggests_v8():
    for engine in ("quickjs", "v8"):
        with onbar.Runtime(onbar.Limits(execution_seconds=0.1), engine=engine) as runtime:
            failure = failure_of(runtime, "for (;;);")
        assert (failure.kind, failure.line) == ("timeout", 4)
        assert ("--engine v8" in failure.message) == (engine == "quickjs")


def test_an_engine_that_cannot_be_had_is_a_clear_error(monkeypatch, cli):
    with pytest.raises(UsageError, match='engine must be "quickjs" or "v8", not \'node\''):
        onbar.Runtime(engine="node")
    with forced("process"), pytest.raises(IsolationError, match="runs only in the jail"):
        onbar.Runtime(engine="v8")
    monkeypatch.setitem(sys.modules, "deno", None)
    for start in (onbar.Runtime, lambda engine: sweep(define(""), minutes(1), engine=engine)):
        with pytest.raises(UsageError, match=r'pip install "onbar\[v8\]"'):
            start(engine="v8")
    outcome = cli("tool", "get_flow_state", "--engine", "v8")
    assert (outcome.code, "onbar[v8]" in outcome.out + outcome.err) == (2, True)


def test_commands_take_the_engine(cli, tmp_path):
    file = tmp_path / "main.js"
    file.write_text(define("ctx.accum.bars = ctx.barIndex")["main.js"])
    run = json.loads(cli("run", file, "--engine", "v8", "--json").out)
    (job,) = json.loads(cli("sweep", file, "--engine", "v8", "--json").out)["jobs"]
    for result in (run, job):
        assert (result["status"], result["usage"]["engine"][:3]) == ("ok", "v8 ")


def test_a_toolbox_and_a_collect_take_the_engine(cli, tmp_path):
    # Only QuickJS has this global.
    body = "if ('InternalError' in globalThis) throw 1;"
    body += " if (!ctx.barIndex) ctx.emit('first', { label: 'A' })"
    files = define(body, "events.declare({ id: 'first', intent: 'signal' });", "name: 'First'")
    (tmp_path / "first").mkdir()
    (tmp_path / "first" / "main.js").write_text(files["main.js"])
    published = cli("publish", tmp_path / "first", "--id", "first")
    assert published.code == 0, published
    assert [cli("collect", "first", "--engine", engine).code for engine in ("quickjs", "v8")] == [3, 0]
    with onbar.Store(tmp_path / "store.db") as store, onbar.Toolbox(store, "first", engine="v8") as box:
        assert box.runtime.engine == "v8"
