"""Every import and export form behaves as it does in Node."""
# ruff: noqa: E501

import pytest

from tests.linker.packages import entry, run_in_node

COUNTER = "export let n = 0; export function bump() { n++; }"
FORMS = {
    "named": ('import { a, b as c, } from "./a.js"; log(a, c);', "export const a = 1; const x = 2; export { x as b };"),
    "patterns": ('import * as a from "./a.js"; log(a);', "export const { x, y: [z = 2], ...r } = { x: 1, y: [], w: 3 };"),
    "default value": ('import a from "./a.js"; log(a);', "let x = 1; export default x; x = 2;"),
    "default binding": ('import a from "./a.js"; log(a);', "let x = 1; export { x as default }; x = 2;"),
    "default function": ('import a from "./a.js"; log(a(), a.name);', "export default function () { return 1 }\n(log)(2)"),
    "default generator": ('import a from "./a.js"; log([...a()], a.name);', "export default function* () { yield 1 }"),
    "default class": ('import a from "./a.js"; log(a.name);', "export default class {}\n[1].map(log)"),
    "default arrow": ('import a from "./a.js"; log(a.name);', "export /* default */ default (() => {})"),
    "default sequence": ('import a from "./a.js"; log(a);', "export default (1, 2);"),
    "default named": ('import a from "./a.js"; log(a);', "log(f()); export default function f() { return 1 } f = 3;"),
    "default and more": ('import a, * as all from "./a.js"; import b, { default as c } from "./a.js"; log(a, all, b, c);', "export default 1"),
    "string names": ('import { "é 😀" as a, "__proto__" as b } from "./a.js"; log(a, b);', 'const x = 1; export { x as "é 😀", x as __proto__ };'),
    "effects only": ('log(2); import "./a.js"; import {} from "./a.js";', "log(1); export {};"),
    "live": ('import { n, bump } from "./a.js"; log(n); bump(); log(n, { n }, `${n}`, typeof n);', COUNTER),
    "live namespace": ('import * as a from "./a.js"; a.bump(); log(a.n);', COUNTER),
    "live, shadowed": ('import { n, bump } from "./a.js"; bump(); { let n = 5; log(n) } log(((n) => n)(6), { n: 7 }.n, n); n: for (;;) break n;', COUNTER),
    "live, in a default": ('import { n, bump } from "./a.js"; bump(); const { x = n, [n]: y } = [4, 5]; log(x, y, ((p = n) => { var n = 9; return p })());', COUNTER),
    "live callee": ('import { f, K } from "./a.js"\nlog(1)\nf()\nf`x`\nlog(new K().v, f?.())', "export let f, K; f = function () { log(this === undefined) }; K = class { v = 1 };"),
    "live by destructuring": ('import { a, b, c, go } from "./a.js"; go(); log(a, b, c);', "export var a, b, c; export const go = () => { [a] = [1]; ({ b } = { b: 2 }); for (c of [3]); };"),
    "namespace object": ('import * as a from "./a.js"; log(Object.keys(a), Object.getPrototypeOf(a), a[Symbol.toStringTag], Reflect.set(a, "b", 2));', "export const b = 1, a = 2, B = 3;"),
    "re-exports": ('import * as a from "./a.js"; a.up(); log(a.m, a.all.n, a.default, a.n);', 'export { n as m, bump as up, n as default } from "./lib/b.js"; export * as all from "./lib/b.js"; export * from "./lib/b.js";'),
    "passed on": ('import { n, bump } from "./a.js"; bump(); log(n);', 'import { n, bump } from "./lib/b.js"; export { n, bump };'),
    "own name wins": ('import { n } from "./a.js"; log(n);', 'export * from "./lib/b.js"; export const n = "own";'),
    "run once": ('import { bump } from "./a.js"; import { n } from "./lib/../lib/b.js"; bump(); log(n);', 'export * from "./lib/b.js";'),
    "no semicolons": ('const x = 1\nimport { a } from "./a.js"\n[x, a].map((v) => log(v))', "const a = 2\nexport { a }\n(log)(a)\n// the end"),
    "private tops": ('import "./a.js"; const x = 2; log(x, typeof y, this === undefined);', "const x = 1; var y = 1;"),
    "linker's names": ('import { a } from "./a.js"; log(a, typeof $0_hooks, typeof \\u{24}1_ctx); for (const $2_fuel of [1]) log($2_fuel);', "export const a = 1;"),
    "hashbang": ('import "./a.js";', "#!/usr/bin/env node\nlog(1)"),
    "line separators": ('import "./a.js";', 'log("a\u2028b") // c\u2028log(2)'),
    "loop bodies": ('import "./a.js";', "let i = 0; a: while (i < 3) b: for (;;) { i++; continue a }\ndo i++\nwhile (i < 5) if (i) for (const k in [1]) log(k)\nelse log(0)\nfor (;i++ < 7;); log(i)"),
    "throws": ('import "./a.js";', 'for (const f of [() => { throw"a" }, () => { for (;;) throw(1), (2) }, () => { throw{ a: 1 }\n}]) try { f() } catch (e) { log(e) }'),
}  # fmt: skip
PACKAGES = {
    name: {"main.js": entry(main), "a.js": helper, "lib/b.js": COUNTER}
    for name, (main, helper) in FORMS.items()
}


@pytest.fixture(scope="module")
def in_node(tmp_path_factory):
    return dict(zip(PACKAGES, run_in_node(tmp_path_factory.mktemp("node"), PACKAGES.values()), strict=True))


@pytest.mark.parametrize("name", PACKAGES)
def test_form(execute, in_node, name):
    assert isinstance(in_node[name], list) and in_node[name]
    assert execute(PACKAGES[name])["lines"] == in_node[name]


def test_html_comments_are_not_comments_in_a_module(execute):
    assert execute({"main.js": entry("let x = 2; log(0 <!--x, x);")})["lines"] == [[False, 1]]


@pytest.mark.parametrize(
    "export", ["export const onBar = () => log(1);", "const f = () => log(1); export { f as onBar };"]
)
def test_on_bar_may_be_any_export(execute, export):
    assert execute({"main.js": f"meta({{}}); {export}"})["lines"] == [[1]]
