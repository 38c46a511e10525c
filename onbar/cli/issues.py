"""Prints diagnostics with the source line and a caret under the place."""

import re
from collections.abc import Iterable

from rich.text import Text

from onbar.cli.terminal import console, plain
from onbar.core.definition import Definition
from onbar.core.diagnostics import Diagnostic

_LINE_END = re.compile("\r\n|[\r\n]")
_STYLES = {"error": "bold red", "warning": "bold yellow"}
# How much of a long line is shown before the caret, and from it on.
_BEFORE, _AFTER = 80, 60


def print_issues(issues: Iterable[Diagnostic], definition: Definition, stderr: bool = False) -> None:
    out = console(stderr)
    lines = {path: _LINE_END.split(text.removeprefix("\ufeff")) for path, text in definition.files.items()}
    for issue in issues:
        out.print(
            Text()
            + plain(f"{issue.path}:{issue.line}:{issue.column}: ", "bold")
            + Text(f"{issue.severity}: ", _STYLES[issue.severity])
            + plain(issue.message)
            + plain(f" [{issue.rule}]", "dim")
        )
        source = lines.get(issue.path, [])
        if 1 <= issue.line <= len(source) and source[issue.line - 1].strip():
            out.print(_excerpt(issue, source[issue.line - 1]))
        if issue.help:
            out.print(Text.assemble(("  help: ", "cyan"), plain(issue.help)))


def _excerpt(issue: Diagnostic, line: str) -> Text:
    before, after = line[: issue.column - 1], line[issue.column - 1 :].rstrip()
    head = plain(("…" * (len(before) > _BEFORE) + before[-_BEFORE:]).replace("\t", "  "))
    tail = plain((after[:_AFTER] + "…" * (len(after) > _AFTER)).replace("\t", "  "))
    return Text.assemble(
        (f"  {issue.line} | ", "dim"),
        head,
        tail,
        (f"\n  {' ' * len(str(issue.line))} | ", "dim"),
        " " * head.cell_len,
        ("^", _STYLES[issue.severity]),
    )
