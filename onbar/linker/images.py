"""The trusted scripts that the linker's workers start from."""

import re
from functools import cache
from pathlib import Path

from onbar.core.vendor import vendored
from onbar.sandbox import Image, bundle

_JS = Path(__file__).parent / "js"


def _vendored_text(package: str, name: str) -> str:
    return (vendored(package) / name).read_text(encoding="utf-8")


@cache
def parser_image() -> Image:
    return Image("parser", f"{_vendored_text('acorn', 'acorn.js')}\n;{bundle(_JS / 'parse.js')}")


@cache
def eraser_image() -> Image:
    """Loading TypeScript takes seconds, so only a definition with a .ts file asks for this."""
    modules = "\n".join(_vendored_text("ts-blank-space", name) for name in ("blank-string.js", "index.js"))
    script = re.sub(r"^import .*$|^export (?:default )?", "", modules, flags=re.MULTILINE)
    return Image(
        "type-eraser",
        f"{_vendored_text('typescript', 'typescript.js')}\n"
        f";const blankSourceFile = ((tslib) => {{\n{script}\nreturn blankSourceFile; }})(ts);\n"
        f"{bundle(_JS / 'erase.js')}",
    )
