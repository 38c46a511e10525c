"""The JavaScript side of ctx, its declarations, and the built-in indicators."""

from functools import cache
from pathlib import Path

from onbar.core.engines import EngineName
from onbar.sandbox import Image, bundle
from onbar.stdlib.built_ins import BUILT_INS

__all__ = ["BUILT_INS", "runtime_image"]


def runtime_image(engine: EngineName = "quickjs", memory_mb: int = Image.memory_mb) -> Image:
    # Only V8 is sized when it starts, so on QuickJS calls with different limits share one warm parent.
    return Image("runtime", _source(), engine, memory_mb if engine == "v8" else Image.memory_mb)


@cache
def _source() -> str:
    return bundle(Path(__file__).parent / "js" / "main.js")
