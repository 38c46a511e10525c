"""The script that the typechecker's workers start from: the compiler, with its library parsed and bound."""

import json
import re
from functools import cache
from pathlib import Path

from onbar.core.errors import OnbarError
from onbar.core.vendor import vendored
from onbar.sandbox import Image, bundle
from onbar.stdlib.reference import declarations_file

_JS = Path(__file__).parent / "js"

# Loading is mostly parsing, so the half of the compiler that emits code or serves an editor is left out.
_UNUSED_SECTIONS = re.compile(
    r"transformers/(?!utilities)|(builder|watchPublic|watch\.|tsbuild|resolutionCache|executeCommandLine)"
)
_SECTION = "\n// src/compiler/"
_AFTER_COMPILER = "\n// src/jsTyping/"
_OWN_HELPERS = '"use strict";'
_EXPORTS = "\n// src/typescript/typescript.ts"

# The one change to the compiler: js/inference.js may stand in front of two of the checker's functions.
_CHECKER = "\nfunction createTypeChecker(host) {\n"
_ADAPTED = "getTypeForVariableLikeDeclaration, checkPropertyAccessExpression"
_ADAPTER = f"({{ {_ADAPTED} }} = host.adaptChecker({{ {_ADAPTED}, getNodeLinks }}));\n"

# What the language leaves out, and the files that only list others.
_UNUSED_LIBRARIES = re.compile(r"\.(intl|sharedmemory|proxy|weakref|full|float16)\.|^lib\.es20\d\d\.d\.ts")
_COMMENT = re.compile(r"^[ \t]*(?:/\*.*?\*/|//[^\n]*)[ \t]*\r?\n", re.MULTILINE | re.DOTALL)


@cache
def typechecker_image() -> Image:
    ours = bundle(_JS / "main.js")
    used = sorted(set(re.findall(r"\bts\.(\w+)", ours)))
    compiler = f"(() => {{\n{compiler_source()}\nreturn {{ {', '.join(used)} }};\n}})()"
    return Image("typechecker", f"((ts, LIBRARY_TEXTS) => {ours})({compiler}, {json.dumps(_libraries())})")


def compiler_source() -> str:
    """The statements of typescript.js that checking needs."""
    text = (vendored("typescript") / "typescript.js").read_bytes().decode()
    try:
        helpers = text[text.index(_OWN_HELPERS) : text.index(_EXPORTS)]
        sections = text[text.index(_SECTION) : text.index(_AFTER_COMPILER)].split(_SECTION)[1:]
        kept = "".join(_SECTION + section for section in sections if not _UNUSED_SECTIONS.match(section))
        before, after = kept.split(_CHECKER)
    except ValueError:
        raise OnbarError("this copy of onbar holds a TypeScript that it does not know; reinstall it") from None
    return f"{helpers}{before}{_CHECKER}{_ADAPTER}{after}"


def _libraries() -> dict[str, str]:
    files = [file for file in vendored("typescript").glob("lib.es*.d.ts") if not _UNUSED_LIBRARIES.search(file.name)]
    texts = {file.name: file.read_text(encoding="utf-8") for file in sorted(files, key=_edition)}
    return {name: _COMMENT.sub("", text) for name, text in {**texts, "onbar.d.ts": declarations_file()}.items()}


def _edition(file: Path) -> tuple[bool, str]:
    return file.name != "lib.es5.d.ts", file.name
