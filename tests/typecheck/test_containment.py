"""A definition cannot make the typechecker read the disk, run for ever, or remember it."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import onbar
from onbar.checks.typechecker.compiler import compiler_source
from onbar.core.vendor import vendored

META = 'meta({ kind: "flow" });\n'
EMPTY = META + "export function onBar(ctx) {}\n"


def entry(body):
    return f"{META}export function onBar(ctx) {{ {body} }}\n"


@pytest.mark.parametrize("extension", ["js", "ts"])
def test_references_load_nothing(runtime, tmp_path, extension):
    outside = tmp_path / "outside.d.ts"
    outside.write_text("declare const fromDisk: number;")
    text = (
        f"/// <reference path={json.dumps(str(outside))} />\n"
        '/// <reference types="node" />\n/// <reference lib="dom" />\n'
        '/// <reference no-default-lib="true" />\n'
        f"/** @import * as outside from {json.dumps(str(outside))} */\n"
    ) + entry("ctx.log(fromDisk, Math.abs(ctx.close));")
    issues = runtime.typecheck({f"main.{extension}": text}).issues
    assert [issue.message for issue in issues] == ['"fromDisk" is not defined']


def test_an_imported_type_cannot_come_from_the_disk(runtime, tmp_path):
    outside = tmp_path / "outside.d.ts"
    outside.write_text('export type Word = "from the disk";')
    text = f"const word: import({json.dumps(str(outside))}).Word = 1;\n{EMPTY}"
    (issue,) = runtime.typecheck({"main.ts": text}).issues
    assert issue.line == 1
    assert "Cannot find module" in issue.message


def test_a_copy_of_the_declarations_in_the_folder_changes_nothing(runtime):
    files = {"main.ts": entry("ctx.clsoe;"), "onbar.d.ts": "interface Ctx { clsoe: number }"}
    assert not runtime.typecheck(files).ok


def test_types_can_come_from_a_declaration_file(runtime):
    text = 'import type { Size } from "./sizes.d.ts";\nconst size: Size = "big";\n' + EMPTY
    (issue,) = runtime.typecheck({"main.ts": text, "sizes.d.ts": "export type Size = number;"}).issues
    assert (issue.line, issue.rule) == (2, "type")


def test_a_type_that_never_finishes_hits_the_time_limit():
    wide = " | ".join(str(n) for n in range(300))
    slow = "".join(f'let v{n}: `{n}${{Wide}}-${{Wide}}` = "";\n' for n in range(500))
    with onbar.Runtime(onbar.Limits(typecheck_seconds=1), workers=1) as runtime:
        (issue,) = runtime.typecheck({"main.ts": f"type Wide = {wide};\n{slow}{EMPTY}"}).issues
        assert (issue.rule, issue.severity) == ("limit", "error")
        assert "Limits.typecheck_seconds" in issue.message
        assert runtime.run({"main.js": EMPTY}, onbar.preset(onbar.market.DEFAULT_PRESET)[:5]).status == "ok"


def test_code_too_deep_for_the_compiler_is_said_to_be_unchecked(runtime):
    chain = "".join(f"function h{n}(c) {{ return h{n + 1}(c); }}\n" for n in range(600))
    (issue,) = runtime.typecheck({"main.js": f"{chain}function h600(c) {{}}\n{entry('h0(ctx);')}"}).issues
    assert (issue.rule, issue.severity) == ("limit", "warning")
    assert "nothing was typechecked" in issue.message


def test_one_definitions_types_never_reach_another(runtime):
    widening = (
        "declare global { interface Ctx { extra: number } interface Math { extra: number } var shared: 1 }\n"
    )
    uses = entry("ctx.log(ctx.extra, Math.extra, shared);")
    assert runtime.typecheck({"main.ts": widening + uses}).issues == []
    assert len(runtime.typecheck({"main.ts": uses}).issues) == 3


def test_checks_on_several_threads_keep_apart(runtime):
    def messages(n):
        return [issue.message for issue in runtime.typecheck({"main.js": entry(f"ctx.wrong{n};")}).issues]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(messages, range(8))) == [[f'ctx has no member "wrong{n}"'] for n in range(8)]


def test_a_flood_of_errors_is_cut_and_counted(runtime):
    issues = runtime.typecheck({"main.js": entry("ctx.nope;\n" * 250)}).issues
    assert sum(issue.rule == "type" for issue in issues) == 200
    assert [issue.message for issue in issues if issue.rule == "limit"] == [
        "50 more type errors are not shown"
    ]


def test_a_strangers_text_is_short_and_harmless_in_a_message(runtime):
    (issue,) = runtime.typecheck({"main.js": entry(f'ctx["\\u001b[2J\\ud800\\u202e{"x" * 5000}"];')}).issues
    assert len(issue.message) < 200
    assert issue.message.isprintable()


def test_the_checker_needs_nothing_from_the_parts_of_the_compiler_that_are_left_out():
    def declared(text):
        return set(re.findall(r"^(?:function|var) (\w+)", text, re.MULTILINE))

    whole = (vendored("typescript") / "typescript.js").read_text(encoding="utf-8")
    kept = compiler_source()
    left_out = declared(whole) - declared(kept)
    checker = kept[kept.index("// src/compiler/binder.ts") : kept.index("// src/compiler/visitorPublic.ts")]
    called = set(re.findall(r"(?<![.\w])(\w+)\(", checker)) - set(re.findall(r"function\*? (\w+)", checker))
    assert len(left_out) > 1000
    assert called & left_out == set()
