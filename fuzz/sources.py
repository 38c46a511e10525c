"""Any text as a package. Linking never raises, points into the author's files, and writes valid JavaScript.

An input is main.js, and then a line `//# PATH` before each further file.
"""

import random
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from onbar.core.definition import Definition
from onbar.core.limits import Limits
from onbar.linker import Linked, Linker
from onbar.sandbox import Image, Sandbox

MAX_BYTES = 3000
SEEDS = [path.read_bytes() for path in sorted((Path(__file__).parent / "seeds").glob("*.txt"))]

_TOKEN = re.compile(rb'\w+|"[^"\n]*"|\s+|.', re.DOTALL)
_LINES = [line for seed in SEEDS for line in seed.splitlines(keepends=True)]
_TOKENS = sorted({token for seed in SEEDS for token in _TOKEN.findall(seed)})
_TOKENS += [
    text.encode() for text in ("\r", "\u2028", "\ufeff", "hooks", "__proto__", "\\u0061", "<!--", "-->")
]
_COMPILER = Image("compiler", "() => ''")


@cache
def sandbox() -> Sandbox:
    return Sandbox()


def package(data: bytes) -> Definition:
    parts = re.split(r"^//# (.*)\n", data.decode(errors="replace"), flags=re.MULTILINE)
    return Definition({"main.js": parts[0], **dict(zip(parts[1::2], parts[2::2], strict=True))})


def link(definition: Definition) -> Linked:
    # A new linker, so that no cache hides code from the fuzzer or keeps a lie.
    linked = Linker(sandbox(), Limits()).link(definition)
    assert linked.ok == (linked.program is not None)
    for issue in linked.issues:
        assert issue.message and issue.line >= 1 and issue.column >= 1, issue
        if issue.path in definition.files:
            assert issue.line <= len(re.split("\r\n|[\r\n\u2028\u2029]", definition.files[issue.path])), issue
    return linked


def check(data: bytes) -> None:
    linked = link(package(data))
    assert linked.failure_kind in (None, "limit"), linked.issues
    if linked.program:
        # Its value is a function, so this compiles it and runs none of it.
        with sandbox().spawn(_COMPILER, memory_mb=64) as worker:
            worker.call("", linked.program.source, evaluate=True, seconds=20, max_bytes=0)


def mutate(by_bytes: Callable[[bytes, int], bytes], data: bytes, max_size: int, seed: int) -> bytes:
    """Mostly by whole lines and tokens, since a changed byte rarely gets past the parser."""
    chance = random.Random(seed)
    way = chance.randrange(5)
    if way == 0:
        return by_bytes(data, max_size)
    pieces, stock = (data.splitlines(keepends=True), _LINES) if way < 3 else (_TOKEN.findall(data), _TOKENS)
    at = chance.randint(0, len(pieces))
    pieces[at : at + chance.randint(0, 2)] = chance.choices(stock + pieces, k=chance.randint(0, 1))
    return b"".join(pieces)[:max_size]
