"""The JavaScript side of ctx, its declarations, and the built-in indicators."""

from functools import cache
from pathlib import Path

from onbar.core.engines import EngineName
from onbar.sandbox import Image, bundle
from onbar.stdlib.built_ins import BUILT_INS

__all__ = ["BUILT_INS", "runtime_image"]


@cache
def runtime_image(engine: EngineName = "quickjs") -> Image:
    return Image("runtime", bundle(Path(__file__).parent / "js" / "main.js"), engine)
