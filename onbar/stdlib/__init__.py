"""The JavaScript side of ctx, its declarations, and the built-in indicators."""

from functools import cache
from pathlib import Path

from onbar.sandbox import Image, bundle
from onbar.stdlib.built_ins import BUILT_INS

__all__ = ["BUILT_INS", "runtime_image"]


@cache
def runtime_image() -> Image:
    source = bundle(Path(__file__).parent / "js" / "main.js")
    # The engine looks `undefined` up as a global each time, at three times the cost of `void 0`.
    return Image("runtime", source.replace("== undefined", "== void 0"))
