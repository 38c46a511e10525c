"""Each file or folder in cases/ is a definition with its expected issues inline."""

from pathlib import Path

import pytest

import onbar
from onbar.market.presets import random_bars
from onbar.stdlib import BUILT_INS
from tests.typecheck.expectations import disagreements

CASES = Path(__file__).parent / "cases"

SIGNALS = """
meta({ kind: "flow" });
events.declare({ id: "cross", payload: { level: { type: "number", description: "Level" } } });
events.declare({ id: "touch", payload: { side: { type: "string", description: "Side" } } });
export function onBar(ctx) {}
"""


class Library:
    def resolve(self, id, version):
        return onbar.load({"main.js": SIGNALS}) if (id, version) == ("signals", 1) else None

    def latest_version(self, id):
        return 1 if id == "signals" else None


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.name)
def test_issues_are_exactly_those_expected(runtime, case):
    definition = onbar.load(case)
    issues = runtime.typecheck(definition, resolver=Library()).issues
    assert disagreements(definition, issues) == []
    assert all(issue.help for issue in issues)


@pytest.mark.parametrize("name", ["loose", "realistic"])
def test_what_is_called_correct_really_runs(runtime, name):
    result = runtime.run(CASES / name, random_bars(600, "5m", 1))
    assert (result.status, result.failures) == ("ok", [])
    assert result.events


@pytest.mark.parametrize("name", ["ids_and_payloads.js", "members.js", "helpers", "realistic"])
def test_the_same_code_in_typescript_files_gets_the_same_issues(runtime, name):
    files = onbar.load(CASES / name).files
    renamed = onbar.load({path[:-3] + ".ts": text.replace('.js"', '.ts"') for path, text in files.items()})
    assert disagreements(renamed, runtime.typecheck(renamed).issues) == []


@pytest.mark.parametrize("id", BUILT_INS.ids)
def test_no_issue_in_a_built_in_indicator(runtime, id):
    assert runtime.typecheck(BUILT_INS.resolve(id, 1)).issues == []


def test_no_issue_in_the_shared_cases(runtime, shared):
    folders = [folder for folder in (shared / "cases").iterdir() if folder.is_dir()]
    assert folders
    for folder in folders:
        assert runtime.typecheck(folder).issues == [], folder.name


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_positions_count_the_authors_characters(runtime, line_end):
    line = 'export function onBar(ctx) { ctx.log("😀é", ctx.clsoe); }'
    text = line_end.join(['\ufeffmeta({ kind: "flow" }); // 😀\u2028', "", line])
    (issue,) = runtime.typecheck({"main.js": text}).issues
    assert (issue.path, issue.line, issue.column) == ("main.js", 3, line.index("clsoe") + 1)


def test_names_are_read_whole_whatever_their_characters(runtime):
    names = ["a1", "$a", "_a", "__a", "café", "été", "a\\u0062c", "a𐐀", "constant", "in1"]
    lines = [f"const {name} = ctx.close\n\t{name}.toFixde(2)\r\n" for name in names]
    text = f'meta({{ kind: "flow" }});\nexport function onBar(ctx) {{\n{"".join(lines)}}}'
    issues = runtime.typecheck({"main.js": text}).issues
    assert [(issue.line, issue.help) for issue in issues] == [
        (4 + 2 * n, 'did you mean "toFixed"?') for n in range(len(names))
    ]


@pytest.mark.parametrize("name", ["ids_and_payloads.js", "members.js"])
def test_a_definition_that_adds_globals_is_checked_as_fully(runtime, name):
    (text,) = onbar.load(CASES / name).files.values()
    added = (
        "declare global { interface Array<T> { latest: T } }\nconst latest = () => [1].latest.toFixed();\n"
    )
    definition = onbar.load({"main.ts": text + added})
    assert disagreements(definition, runtime.typecheck(definition).issues) == []


def test_a_long_function_is_checked_to_its_end(runtime):
    body = "if (ctx.close > 1) ctx.accum.n = 1;\n" * 1050
    text = f'meta({{ kind: "flow" }});\nexport function onBar(ctx) {{\n{body}ctx.clsoe;\n}}'
    assert [issue.line for issue in runtime.typecheck({"main.js": text}).issues] == [1053]


def test_a_faulty_declaration_draws_no_second_error_where_it_is_used(runtime):
    text = """meta({ kind: "flow" });
events.declare({ id: "hit", payload: { level: { type: "number" } } });
outputs.declare({ id: "zone", kind: "range" });
params.declare({ id: "n", type: "int", default: 1 });
export function onBar(ctx) {
  ctx.emit("hit", { label: "x", payload: { level: ctx.params.n } });
  ctx.outputs.range("zone", { top: 2, bottom: 1 });
  ctx.clsoe;
}"""
    assert [issue.line for issue in runtime.typecheck({"main.js": text}).issues] == [2, 3, 4, 8]


def test_check_reports_once_what_both_lint_and_the_typechecker_find(runtime):
    text = """meta({ kind: "flow" });
events.declare({ id: "hit" });
timeframes.use({ tf: "1h", onBar(htf) { htf.emit("hit", { label: "x" }); } });
export function onBar(ctx) {
  ctx.emit("hti", { label: "x" });
  ctx.emit("hit", {});
  ctx.outputs.line("none", 1);
  Promise.resolve(1);
  setTimeout(() => {}, 1);
  new Intl.NumberFormat();
  require("fs");
  fetch("x");
}"""
    assert [issue.line for issue in runtime.check({"main.js": text}).issues] == [3, 5, 6, 7, 8, 9, 10, 11, 12]
