import pytest

from tests.linker.packages import ENTRY, META, entry, places

HELPERS = {
    "lib/math.js": "export const percent = 1;\nconst hidden = 2;",
    "lib/only.js": "export default 1;",
    "lib/one.js": "export const x = 1;",
    "lib/two.js": "export const x = 2;",
    "lib/both.js": 'export * from "./one.js"; export * from "./two.js";',
    "data.json": "{}",
}


@pytest.mark.parametrize(
    ("line", "rule", "at", "words"),
    [
        ('import _ from "lodash";', "relative-import", '"', "npm"),
        ('import "node:fs";', "relative-import", '"', "not a relative import"),
        ('export * from "https://example.com/a.js";', "relative-import", '"', "URL"),
        ('import "/etc/a.js";', "relative-import", '"', "absolute"),
        ('import "lib/math.js";', "relative-import", '"', 'write "./lib/math.js"'),
        ('import "./lib/math";', "relative-import", '"', 'write "./lib/math.js"'),
        ('import "./lib/../../a.js";', "relative-import", '"', "leaves the definition's folder"),
        ('import "./data.json";', "relative-import", '"', "only .js and .ts"),
        ('import "./lib/maths.js";', "missing-file", '"', 'did you mean "./lib/math.js"?'),
        ('import "./lib/math.ts";', "missing-file", '"', 'write "./lib/math.js"'),
        ('import { pecrent } from "./lib/math.js";', "missing-export", "pecrent", 'did you mean "percent"?'),
        ('export { hidden } from "./lib/math.js";', "missing-export", "hidden", "put export before"),
        ('import all from "./lib/math.js";', "missing-export", "all", "in braces"),
        ('import { zzz } from "./lib/only.js";', "missing-export", "zzz", "without braces"),
        ('import { x } from "./lib/both.js";', "missing-export", "x", "both lib/one.js and lib/two.js"),
        ('import { x } from "./lib/one.js"; x++;', "import-assignment", "x++", "cannot be assigned"),
        ('import "./main.js";', "import-cycle", '"', "main.js → main.js"),
        ('const a = import("./lib/one.js");', "forbidden-global", "import", "top of the file"),
        ("const a = import.meta.url;", "forbidden-global", "import", "import.meta"),
        ("const a = async () => {};", "forbidden-global", "async", "synchronous"),
        ("const a = await 1;", "forbidden-global", "await", "synchronous"),
        ("const a = () => arguments;", "forbidden-global", "arguments", "rest parameter"),
        ('import a from "./data.json" with { type: "json" };', "syntax", "with", "attributes"),
        ("const a = (1 +);", "syntax", ")", 'unexpected ")"'),
        ("let a; let a = 1;", "syntax", "a =", "rename"),
        ("const a: number = 1;", "syntax", ":", ".ts file"),
        ("with (a) {}", "syntax", "with", "strict"),
        ('const a = "\0";', "syntax", "\0", "U+0000"),
    ],
)
def test_refusal_names_the_place_and_the_repair(link, line, rule, at, words):
    linked = link({"main.js": entry(f"\n{line}"), **HELPERS})
    assert places(linked) == [(rule, "main.js", 2, line.index(at) + 1)]
    assert words in str(linked.issues[0])
    assert linked.issues[0].help and linked.program is None


def test_the_message_of_the_style_guide(link):
    helper = '\nimport { pecrent } from "./math.js";'
    linked = link({"main.js": entry('import "./lib/levels.js";'), "lib/levels.js": helper, **HELPERS})
    assert [str(issue) for issue in linked.issues] == [
        'lib/levels.js:2:10: error: "./math.js" has no export "pecrent"\n  help: did you mean "percent"?'
    ]


def test_a_cycle_is_named_in_full(link):
    ring = {"a.js": 'import "./b.js";', "b.js": 'export * from "./c.js";', "c.js": '\nimport "./a.js";'}
    linked = link({"main.js": entry('import "./a.js";'), **ring})
    assert places(linked) == [("import-cycle", "c.js", 2, 8)]
    assert "a.js → b.js → c.js → a.js" in linked.issues[0].message


def test_one_link_reports_every_file_and_no_echo(link):
    main = entry('import { x } from "./a.js";\nimport { y } from "./b.js";\nimport "npm";')
    linked = link({"main.js": main, "a.js": "export const x = ;", "b.js": 'export * from "./gone.js";'})
    assert [place[:3] for place in places(linked)] == [
        ("syntax", "a.js", 1),
        ("missing-file", "b.js", 1),
        ("relative-import", "main.js", 3),
    ]


def test_roles(link):
    files = {
        "src/start.js": entry('import "../a.js";'),
        "a.js": "",
        "old.js": "(",
        "README.md": "",
        "x.d.ts": "",
    }
    linked = link(files)
    assert linked.ok and linked.entry == "src/start.js"
    assert linked.roles == {
        "src/start.js": "entry",
        "a.js": "helper",
        "old.js": "unused",
        "README.md": "other",
        "x.d.ts": "other",
    }
    assert [(issue.path, issue.severity) for issue in linked.issues] == [("old.js", "warning")]


@pytest.mark.parametrize(
    ("files", "path", "words"),
    [
        ({}, "main.js", "there is no .js or .ts file"),
        ({"a.js": "const x = 1;"}, "a.js", "no file calls meta"),
        ({"a.js": META}, "a.js", "does not export onBar"),
        ({"a.js": META + "export default function onBar() {}"}, "a.js", "exactly as export function onBar"),
        ({"a.js": "export function onBar() {}"}, "a.js", "never calls meta"),
        ({"a.js": "export function onBar() { meta({}); }"}, "a.js", "inside a function"),
        ({"main.js": ENTRY, "copy.js": ENTRY}, "copy.js", "main.js is the entry"),
        ({"main.js": META, "a.js": "export function onBar() {}"}, "a.js", "move it to main.js"),
    ],
)
def test_entry_faults(link, files, path, words):
    (issue,) = link(files).issues
    assert (issue.rule, issue.path) == ("entry-file", path)
    assert words in str(issue)


def test_a_broken_entry_is_one_syntax_error(link):
    linked = link({"main.js": META + "export function onBar(ctx) {\n  if (1) {\n}\n"})
    assert places(linked) == [("syntax", "main.js", 4, 2)]
    assert linked.roles == {"main.js": "entry"}


@pytest.mark.parametrize("path", ["../a.js", "/a.js", "a\\b.js", "C:/a.js", "a//b.js", "\x1b[2J.js"])
def test_unusable_paths(link, path):
    (issue,) = link({"main.js": ENTRY, path: ""}).issues
    assert issue.rule == "file" and "\x1b" not in str(issue)
