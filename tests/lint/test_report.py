"""One report: nothing twice, nothing hidden by an earlier fault, and bounded work on any code."""

import random
import re

import pytest

from onbar.checks import Subject, lint
from onbar.checks.analysis import budget
from onbar.linker import load
from tests.lint.inline import assert_as_expected
from tests.lint.test_rules import CASES

HEAD = 'meta({ kind: "flow" }); events.declare({ id: "e" }); const hourly = timeframes.use({ tf: "1h" });\n'


def rules_of(runtime, top="", body=""):
    source = f"{HEAD}{top}\nexport function onBar(ctx) {{ {body} }}"
    return [issue.rule for issue in runtime.lint({"main.js": source}).issues]


def test_one_pass_reports_derive_errors_and_findings_in_order(runtime):
    source = """
      meta({ kind: "flow", nmae: "x" }); // expect: declaration
      events.declare({ id: "a", payload: { n: { type: "number" } } }); // expect: payload-field
      outputs.declare({ id: "z", kind: "range" }); // expect: output-mode
      indicators.use({ indicatorId: "ema", alias: "ema" }); // expect: dependency-version
      null.x; // expect: top-level
      events.declare({ id: "b", paint: "none" }); // expect: event-invisible
      export function onBar(ctx) {
        ctx.emit("b", { label: `${Math.random()}` }); // expect: forbidden-global
        ctx.emit("c"); // expect: emit-undeclared ;; emit-label
      }
    """
    report = runtime.lint({"main.js": source})
    assert_as_expected({"main.js": source}, report.issues)
    assert [issue.line for issue in report.issues] == [2, 3, 4, 5, 6, 7, 9, 10, 10]
    assert not report.ok


def test_what_only_deriving_sees_is_reported(runtime):
    top = """
      events.declare(JSON.parse('{ "id": "a", "paint": "none", "payload": { "n": { "type": "number" } } }'));
      for (const id of "b c".split(" ")) events.declare({ id });
    """
    body = 'ctx.emit("b", { label: "x" }); ctx.emit("d", { label: "x" });'
    assert sorted(rules_of(runtime, top, body)) == ["emit-undeclared", "event-invisible", "payload-field"]


def test_a_declaration_in_on_bar_declares_nothing(runtime):
    body = 'events.declare({ id: "late" }); ctx.emit("late", { label: "x" });'
    assert rules_of(runtime, body=body) == ["emit-undeclared"]


def test_a_file_that_does_not_parse_may_hold_the_declaration(runtime):
    main = f'import "./a.js"; {HEAD} export function onBar(ctx) {{ ctx.emit("a", {{ label: "" }}); }}'
    report = runtime.lint({"main.js": main, "a.js": 'events.declare({ id: "a" }'})
    assert [issue.rule for issue in report.issues] == ["syntax", "emit-label"]


def test_an_indicator_that_the_library_lacks_is_not_suggested(runtime):
    class Empty:
        def latest_version(self, id):
            return None

    linked = runtime.derive(load(CASES["rebuilt-indicator: gaps kept in accum"])).linked
    assert lint(Subject(linked, None, [], {}, Empty())) == []


def test_columns_count_characters(runtime):
    line = 'export function onBar(ctx) { "é😀"; ctx.emit("\\x1b[2J", { label: "x" }); }'
    (issue,) = runtime.lint({"main.js": f"\ufeff{HEAD}\r\n{line}"}).issues
    assert (issue.line, issue.column) == (3, line.index('"\\x1b') + 1)
    assert "\x1b" not in str(issue)


TYPO = '.emit("typo", { label: "x" });'
LONG = {
    "aliases": "const a0 = ctx;" + "".join(f"const a{i + 1} = a{i};" for i in range(1500)) + f"a1500{TYPO}",
    "helpers": "".join(f"function f{i}(c) {{ f{i + 1}(c); }}" for i in range(1500))
    + f"function f1500(c) {{ c{TYPO} }} f0(ctx);",
    "nesting": "if (ctx.close) " * 300 + f"ctx{TYPO}",
    "rings": f"let a = {{ ...b }}, b = {{ ...a, ctx }}; a = a.a; class A extends A {{}} new A; a.ctx{TYPO}",
    "doubling": 'const s0 = "a";'
    + "".join(f"const s{i + 1} = s{i} + s{i};" for i in range(60))
    + f'ctx.emit("e", {{ label: s60 }}); ctx{TYPO}',
}


@pytest.mark.parametrize("shape", LONG)
def test_long_trails_are_followed_without_recursion(runtime, shape):
    assert "emit-undeclared" in rules_of(runtime, body=LONG[shape])


def test_lint_says_so_when_it_gives_up(runtime, monkeypatch):
    monkeypatch.setattr(budget, "_STEPS", 30_000)
    body = 'if (hourly.closedThisBar) return; ctx.emit("e", { label: "x" });' * 150 + "Math.random();"
    assert rules_of(runtime, body=body) == ["limit", "forbidden-global"]


def test_findings_are_capped(runtime):
    assert rules_of(runtime, body=f"ctx{TYPO}" * 150) == ["emit-undeclared"] * 100


ODD = (
    "[]",
    "{}",
    "null",
    "-1",
    "1e999",
    "10n",
    "/a/",
    "`${ctx}`",
    "(() => {})",
    "class {}",
    "[, ...[]]",
    "this",
)


def mutant(rng, text):
    """Swaps a few literals and lists of arguments for odd ones."""
    for _ in range(4):
        pattern, forms = rng.choice(
            [(r'"[^"\n]*"|\b\d+\b', ODD), (r"(?<=\w\()[^()]*(?=\))", ("", "...a", "a"))]
        )
        if spots := list(re.finditer(pattern, text)):
            spot = rng.choice(spots)
            text = text[: spot.start()] + rng.choice(forms) + text[spot.end() :]
    return text


def test_no_code_makes_lint_raise(runtime):
    rng, parsed = random.Random(1), 0
    for files in [*CASES.values()] * 2:
        issues = runtime.lint({path: mutant(rng, text) for path, text in files.items()}).issues
        parsed += all(issue.rule != "syntax" for issue in issues)
    assert parsed > len(CASES)


def test_lint_and_the_typechecker_report_a_mistake_in_a_variable_once(runtime):
    source = f"""{HEAD}
      const EVENT = "typo", LINE = "lost";
      const options = {{ subtitle: "no label" }};
      export function onBar(ctx) {{
        ctx.emit(EVENT, {{ label: "x" }}); // expect: emit-undeclared
        ctx.emit("e", options); // expect: emit-label
        ctx.outputs.line(LINE, ctx.clos); // expect: output-undeclared ;; type
      }}
    """
    assert_as_expected({"main.js": source}, runtime.check({"main.js": source}).issues)


def test_an_indicators_emit_is_one_mistake(runtime):
    source = 'meta({ kind: "indicator" }); export function onBar(ctx) { ctx.emit("e", { label: "x" }); }'
    assert [issue.rule for issue in runtime.check({"main.js": source}).issues] == ["events-need-flow"]
