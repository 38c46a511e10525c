"""The script that the typechecker's workers start from: the compiler, with its library parsed and bound."""

import json
import re
from functools import cache
from pathlib import Path

from onbar.checks.typechecker.compiler import compiler_source
from onbar.checks.typechecker.libraries import library_texts
from onbar.sandbox import Image, bundle

_JS = Path(__file__).parent / "js"


@cache
def typechecker_image() -> Image:
    ours = bundle(_JS / "main.js")
    used = sorted(set(re.findall(r"\bts\s*\.(\w+)", ours)))
    compiler = f"(() => {{\n{compiler_source()}\nreturn {{ {', '.join(used)} }};\n}})()"
    script = f"((ts, LIBRARY_TEXTS) => {ours})({compiler}, {json.dumps(library_texts())})"
    return Image("typechecker", (_JS / "postpone_collection.js").read_text(encoding="utf-8") + script)
