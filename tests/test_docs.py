"""The examples in the README and the manual run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from typing import get_args

import pytest

import onbar
from onbar.market.presets import preset_symbols
from onbar.runtime.replies import WarningCode

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    """Each fenced block's language and text, and the comment above it: `file: PATH`, `output` or none."""
    found = re.findall(r"^(?:<!-- ([^\n]+) -->\n)?```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)
    return [(language, code, note) for note, language, code in found if not note.startswith("not run: ")]


def patched(text, diff):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    assert text.count(old) == 1, diff
    return text.replace(old, new)


@each_page
def test_examples_run(page, runtime, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {"__name__": "example"}
    for language, code, note in blocks(page):
        if note.startswith("file: "):
            file = Path(note.removeprefix("file: "))
            file.write_text(patched(file.read_text(), code) if language == "diff" else code)
        if note == "output":
            assert capsys.readouterr().out.split() == code.split()
        elif language == "python":
            capsys.readouterr()
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh":
            done = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, (code, done.stdout, done.stderr)
        elif language == "js" and "meta(" in code:
            assert runtime.check({"main.js": code}).issues == [], code
            bars = onbar.preset("equity-5m")[:3000]
            result = runtime.run({"main.js": code}, bars, others=preset_symbols(bars))
            assert (result.status, result.warnings) == ("ok", []), code


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_manual_names_every_limit_warning_and_member(runtime):
    manual = "".join(page.read_text() for page in PAGES)
    probe = "meta({ kind: 'flow' }); export function onBar(ctx) {"
    probe += "ctx.accum.names = [ctx, ctx.ta, ctx.outputs, streams].flatMap(Object.keys); }"
    members = runtime.run({"main.js": probe}, onbar.preset()[:1]).accum["names"]
    names = [*(field.name for field in fields(onbar.Limits)), *get_args(WarningCode), *members]
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", manual)] == []
