"""The definition has no entry, or a second file calls `meta` or exports `onBar`.

The entry is the one file that calls `meta(...)` at its top level and has `export function onBar(ctx)`.
Keep both in one file, and give each definition a folder of its own.
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.finding import Finding, found_by_linker


def check(code: Code) -> Iterator[Finding]:
    return found_by_linker(code.subject.linked, "entry-file")
