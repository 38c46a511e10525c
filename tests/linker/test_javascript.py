"""Neither the passes nor the frozen built-ins change what JavaScript means. Node gives the right answers."""

import pytest

from onbar.linker.overriding import _METHOD
from tests.linker.packages import entry, run_in_node
from tests.runtime.support import define, failure_of, minutes, observe

TOP = """
  const seen = [], note = (value) => (seen.push(value), value);
  const attempt = (act) => { try { act(); } catch (error) { note(error.name); } };
  const own = (name) => ({ [name]: () => note("old") });
  const swap = (holder, name) => { holder[name] = () => note("new"); return 1; };"""

PROGRAMS = [
    "const x = 1; note(x ??= note(2)); note(x ||= 3);",
    "const x = 0; note(x &&= 2); attempt(() => { x ||= note(3); });",
    "const x = 1; attempt(() => { x = note(2); }); attempt(() => { x += note(3); }); note(x);",
    "const x = { valueOf: () => note(1) }; attempt(() => x++);",
    "attempt(() => { x = note(1); }); attempt(() => { x += note(2); }); const x = 1;",
    "const x = 1; attempt(() => ({ x } = { x: note(2) })); attempt(() => ({ x = note(3) } = {}));",
    "const x = 1; for (x of []); attempt(() => { for (x of [2]); }); attempt(() => ([...x] = []));",
    "class Ring extends Array { constructor() { super(); this.values = [1]; } } note({ ...new Ring() });",
    'class M extends Map { constructor(k) { super(); this[k] = 1; this[0] = 2; } } note(new M("get"));',
    "class S extends Set { constructor() { super(); Object.assign(this, { add: 1 }); } } note(new S());",
    'const a = []; (a).keys = 1; a[("at")] = 2; a.keys += 3; a.map &&= 4; a.keys++; note({ ...a });',
    "const a = []; [a.fill, { b: a.sort = 2 }] = [1, {}]; for (a.join of [3]); note({ ...a });",
    "const a = [1]; a[Symbol.iterator] = function* () { yield 2; }; note([...a]);",
    "class A extends Array {} A.from = 1; A.prototype.push = 2; note([A.from, new A().push, [].push(0)]);",
    "function L() {} L.prototype = Object.create(Array.prototype); L.prototype.pop = 1; note(new L().pop);",
    "const f = () => {}; f.call = 1; const d = new Date(0); d.getTime = 2; note([f.call, d.getTime]);",
    "attempt(() => { Object.freeze([]).values = 1; }); attempt(() => { null.values = note(1); });",
    "attempt(() => { Object.create(Object.freeze({ add() {} })).add = 1; });",
    'attempt(() => { "a".at = 1; }); note(Object.assign([], null, "ab", { keys: 1 }).keys);',
    "const o = { set values(value) { note(value); } }; Object.create(o).values = 1;",
    'const bus = own("emit"); bus.emit("a", { label: swap(bus, "emit") });',
    'const bus = { get emit() { note("get"); return () => {}; } }; bus.emit("a", { label: note(1) });',
    'const o = { outputs: own("hline") }; o.outputs.hline("a", { price: swap(o.outputs, "hline") });',
    'const o = own("bar"); o.bar(swap(o, "bar")).high;',
    'const o = own("lifecycle"); o.lifecycle({ outputId: swap(o, "lifecycle"), at: 1 }).ended;',
    'let bus; attempt(() => bus.emit("a", { label: note(1) }));',
    'const send = (to) => to.emit("a", { label: swap(to, "emit") }); send(own("emit"));',
    'let a = note(1)\n"b".length\nnote(new [Array][0](2).length)',
]


@pytest.fixture(scope="module")
def in_node(tmp_path_factory):
    packages = [{"main.js": entry(TOP, f"{program}\n;log(seen);")} for program in PROGRAMS]
    return dict(zip(PROGRAMS, run_in_node(tmp_path_factory.mktemp("node"), packages), strict=True))


@pytest.mark.parametrize("program", PROGRAMS)
def test_it_does_what_node_does(runtime, in_node, program):
    ((expected,),) = in_node[program]
    assert expected
    assert observe(runtime, "seen", minutes(1), TOP, before=program + ";") == [expected]


@pytest.mark.parametrize(
    "change", ["Array.prototype.push = 1", "Object.assign(Map.prototype, { get: 1 })", "ctx.params.at = 1"]
)
def test_the_built_ins_themselves_stay_frozen(runtime, change):
    assert "cannot be changed" in failure_of(runtime, change).message


def test_every_method_of_a_built_in_class_is_known(runtime):
    top = """
      const classes = Object.getOwnPropertyNames(globalThis).map((name) => globalThis[name]);
      const names = new Set();
      for (let owner of classes.flatMap((each) => (each?.prototype ? [each, each.prototype] : [])))
        for (; owner; owner = Object.getPrototypeOf(owner))
          for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner)))
            if (typeof value === "function" && name !== "prototype") names.add(name);"""
    (names,) = observe(runtime, "[...names]", minutes(1), top)
    assert "push" in names
    assert [name for name in names if not _METHOD.fullmatch(name)] == []


@pytest.mark.parametrize(
    "statement",
    [
        "return ^null.x;",
        "return ^[][0].x;",
        "if (^this.x) return;",
        'const a = ^"a".b.c(1);',
        "return [...^null];",
        "for (const a of ^1);",
        "class A extends ^1 {}",
        "const a = 1; ^a =\nString(\n2);",
        "const a = 1; [^a] = [2];",
    ],
)
def test_a_failure_in_a_helper_is_at_its_expression(runtime, statement):
    top = f"function helper() {{\nString(1);\n{statement.replace('^', '')}\n}}"
    (failure,) = runtime.run(define("helper();", top), minutes(1)).failures
    assert (failure.line, failure.column) == (4, statement.index("^") + 1)
