"""The declaration files that every check starts with: JavaScript's own, and onbar.d.ts."""

import re
from functools import cache
from pathlib import Path

from onbar.core.vendor import vendored
from onbar.stdlib.reference import declarations_file

# What the language leaves out, and the files that only list others.
_UNUSED_FILES = re.compile(r"\.(intl|sharedmemory|proxy|weakref|full|float16)\.|^lib\.es20\d\d\.d\.ts")
# Typed arrays are much of what remains to be parsed, and little is lost if they take any member.
_UNUSED_DECLARATIONS = re.compile(
    r"^(?:interface (?:\w+(?:\d|Clamped)Array|PromiseConstructor)|declare namespace Intl).*?^}"
    r"|^declare var (?:\w+(?:\d|Clamped)Array|Promise):[^\n]*",
    re.MULTILINE | re.DOTALL,
)
_UNTYPED_GLOBALS = (
    *(f"{kind}{bits}Array" for kind in ("Int", "Uint") for bits in (8, 16, 32)),
    *(f"Float{bits}Array" for bits in (16, 32, 64)),
    *("Uint8ClampedArray", "BigInt64Array", "BigUint64Array", "atob", "btoa"),
)
_COMMENT = re.compile(r"^[ \t]*(?:/\*.*?\*/|//[^\n]*)[ \t]*\r?\n", re.MULTILINE | re.DOTALL)


def library_texts() -> dict[str, str]:
    """The text of each declaration file by its name, without comments."""
    files = sorted(vendored("typescript").glob("lib.es*.d.ts"), key=_edition)
    texts = {file.name: _needed_part(file) for file in files if not _UNUSED_FILES.search(file.name)}
    untyped = "".join(f"declare var {name}: any; type {name}<T = any> = any;\n" for name in _UNTYPED_GLOBALS)
    return texts | {"untyped.d.ts": untyped, "onbar.d.ts": _COMMENT.sub("", declarations_file())}


@cache
def doc_comments() -> dict[int, str]:
    """Those of onbar.d.ts, by the line of its text without comments that they describe, counted from 0."""
    text, found, removed = declarations_file(), {}, 0
    for comment in _COMMENT.finditer(text):
        if (written := comment[0].strip()).startswith("/**"):
            words = re.sub(r"(?m)^\s*\*", "", written[3:-2]).split()
            found[text.count("\n", 0, comment.start()) - removed] = " ".join(words)
        removed += comment[0].count("\n")
    return found


def _needed_part(file: Path) -> str:
    return _UNUSED_DECLARATIONS.sub("", _COMMENT.sub("", file.read_text(encoding="utf-8")))


def _edition(file: Path) -> tuple[bool, str]:
    return file.name != "lib.es5.d.ts", file.name
