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

# js/adapter.js stands in front of some of the checker's functions.
_CHECKER = "\nfunction createTypeChecker(host) {\n"
_ADAPTED = (
    "getTypeForVariableLikeDeclaration, checkPropertyAccessExpression, resolveCall, "
    "functionHasImplicitReturn, getFlowTypeOfReference"
)
_ADAPTER = f"({{ {_ADAPTED} }} = host.adaptChecker({{ {_ADAPTED}, getNodeLinks, checkNodeDeferred }}));\n"

# Functions that return at once, and with what.
_SKIPPED = {
    # Comments are not parsed, so the search for their tags can only take time.
    "canHaveJSDoc": "false",
    "getJSDocTagsWorker": "emptyArray",
    "getJSDocCommentsAndTags": "emptyArray",
    "getRawJSDocModifierFlagsNoCache": "0",
    # These keep notes for emitting code.
    "propagateChildFlags": "0",
    "markLinkedReferences": "undefined",
    # Leaves a destructured parameter's parts to be typed when first used, which the adapter sees.
    "assignBindingElementTypes": "undefined",
}
_SKIPPED_HEAD = re.compile(rf"function ({'|'.join(_SKIPPED)})\(.*\) {{\n")

# What the language leaves out, and the files that only list others.
_UNUSED_LIBRARIES = re.compile(r"\.(intl|sharedmemory|proxy|weakref|full|float16)\.|^lib\.es20\d\d\.d\.ts")
# Typed arrays are two thirds of what remains, and nothing is lost if they take any member.
_TYPED_ARRAYS = [
    f"{kind}Array" for kind in ("Uint8Clamped", "Float16", "Float32", "Float64", "BigInt64", "BigUint64")
]
_TYPED_ARRAYS += [f"{kind}{bits}Array" for kind in ("Int", "Uint") for bits in (8, 16, 32)]
_UNUSED_DECLARATIONS = re.compile(
    r"^(?:interface (?:\w+(?:\d|Clamped)Array|PromiseConstructor)|declare namespace Intl).*?^}"
    r"|^declare var (?:\w+(?:\d|Clamped)Array|Promise):[^\n]*",
    re.MULTILINE | re.DOTALL,
)
_COMMENT = re.compile(r"^[ \t]*(?:/\*.*?\*/|//[^\n]*)[ \t]*\r?\n", re.MULTILINE | re.DOTALL)


@cache
def typechecker_image() -> Image:
    ours = bundle(_JS / "main.js")
    used = sorted(set(re.findall(r"\bts\s*\.(\w+)", ours)))
    compiler = f"(() => {{\n{compiler_source()}\nreturn {{ {', '.join(used)} }};\n}})()"
    script = f"((ts, LIBRARY_TEXTS) => {ours})({compiler}, {json.dumps(_libraries())})"
    return Image("typechecker", (_JS / "postpone_collection.js").read_text(encoding="utf-8") + script)


def compiler_source() -> str:
    """The statements of typescript.js that checking needs."""
    text = (vendored("typescript") / "typescript.js").read_bytes().decode()
    try:
        helpers = text[text.index(_OWN_HELPERS) : text.index(_EXPORTS)]
        sections = text[text.index(_SECTION) : text.index(_AFTER_COMPILER)].split(_SECTION)[1:]
        kept = "".join(_SECTION + section for section in sections if not _UNUSED_SECTIONS.match(section))
    except ValueError:
        helpers = kept = ""
    if set(_SKIPPED_HEAD.findall(kept)) != set(_SKIPPED) or _CHECKER not in kept:
        raise OnbarError("this copy of onbar holds a TypeScript that it does not know; reinstall it")
    kept = _SKIPPED_HEAD.sub(lambda head: f"{head[0]}return {_SKIPPED[head[1]]};\n", kept)
    return helpers + kept.replace(_CHECKER, _CHECKER + _ADAPTER)


def _libraries() -> dict[str, str]:
    files = [
        file
        for file in vendored("typescript").glob("lib.es*.d.ts")
        if not _UNUSED_LIBRARIES.search(file.name)
    ]
    texts = {file.name: file.read_text(encoding="utf-8") for file in sorted(files, key=_edition)}
    texts = {name: _UNUSED_DECLARATIONS.sub("", text) for name, text in texts.items()}
    texts["typed-arrays.d.ts"] = "".join(
        f"declare var {name}: any; type {name}<T = any> = any;" for name in _TYPED_ARRAYS
    )
    texts["onbar.d.ts"] = declarations_file()
    return {name: _COMMENT.sub("", text) for name, text in texts.items()}


def _edition(file: Path) -> tuple[bool, str]:
    return file.name != "lib.es5.d.ts", file.name
