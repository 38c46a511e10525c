import re

import pytest

from onbar.core.diagnostics import Position
from tests.linker.packages import entry, places

BEFORE = {
    "nothing": "",
    "accents": '"é ↑ ñ"; ',
    "astral": '"😀😀"; /* 𝒳 */ ',
    "separator": "/* \u2028 */ ",
    "loop": "for (let i = 0; i < 1; i++) i; ",
    "live import": "n; n; ",
    "export": "export default 1; ",
    "throw": "try { throw 1 } catch {} ",
}


def first_frame(ran):
    frames = (ran["program"].locate(int(a), int(b)) for a, b in re.findall(r":(\d+):(\d+)", ran["stack"]))
    return next(filter(None, frames))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("before", BEFORE.values(), ids=BEFORE)
def test_a_throw_in_a_helper_is_at_the_authors_place(execute, before, newline):
    lines = ["\ufeffimport {", '  n } from "../n.js";', "`é", "`;", f"{before}missing;"]
    files = {
        "main.js": entry('import "./lib/a.js";'),
        "lib/a.js": newline.join(lines),
        "n.js": "export let n; n = 1",
    }
    assert first_frame(execute(files)) == Position("lib/a.js", 5, len(before) + 1)


@pytest.mark.parametrize("path", ["a.js", "a.ts"])
@pytest.mark.parametrize("before", ["\ufeff", '"é😀"; '])
def test_link_errors_count_characters(link, path, before):
    column = len(before.lstrip("\ufeff"))
    for text, rule, offset in [('import "npm";', "relative-import", 8), ("let a = ;", "syntax", 9)]:
        linked = link({"main.js": entry(f'import "./{path}";'), path: before + text})
        assert places(linked) == [(rule, path, 1, column + offset)]


def test_loops_and_throws_name_their_sites(execute):
    helper = "export function f() {\n  for (const x of [1]) x;\n  /* é */ throw null;\n}"
    ran = execute({"main.js": entry('import { f } from "./a.js";', "f();"), "a.js": helper})
    assert [ran["program"].sites[site] for site in ran["sites"]] == [
        Position("a.js", 2, 3),
        Position("a.js", 3, 11),
    ]
    assert ran["lines"] == [["null"]]


def test_lines_outside_the_program_have_no_place(link):
    program = link({"main.js": entry()}).program
    assert [program.locate(line, 1) for line in (-1, 1, 10**9)] == [None] * 3
