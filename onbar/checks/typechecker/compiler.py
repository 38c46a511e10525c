"""TypeScript's compiler, cut down and adapted in memory. The package ships it unchanged."""

import re

from onbar.core.errors import OnbarError
from onbar.core.vendor import vendored

# Loading is mostly parsing, so the half of the compiler that emits code or serves an editor is left out.
_UNUSED_SECTIONS = re.compile(
    r"transformers/(?!utilities)|(builder|watchPublic|watch\.|tsbuild|resolutionCache|executeCommandLine)"
)
_SECTION = "\n// src/compiler/"
_AFTER_COMPILER = "\n// src/jsTyping/"
_OWN_HELPERS = '"use strict";'
_EXPORTS = "\n// src/typescript/typescript.ts"

# js/adapter.js wraps some of the checker's functions.
_CHECKER = "\nfunction createTypeChecker(host) {\n"
_ADAPTED = (
    "getTypeForVariableLikeDeclaration, checkPropertyAccessExpression, resolveCall, resolveUntypedCall, "
    "functionHasImplicitReturn, getFlowTypeOfReference"
)
_EXPOSED = (
    "getNodeLinks, getSymbolLinks, checkNodeDeferred, checkExpression, "
    "adopt(program, declarations) { host = program; mergeSymbolTable(globals, declarations.locals); }"
)
_ADAPTER = f"({{ {_ADAPTED} }} = host.adaptChecker({{ {_ADAPTED}, {_EXPOSED} }}));\n"

# These functions of the compiler are made to return the given value at once.
_SKIPPED = {
    # Comments are not parsed, so the search for their tags can only take time.
    "canHaveJSDoc": "false",
    "getJSDocTagsWorker": "emptyArray",
    "getJSDocCommentsAndTags": "emptyArray",
    "getRawJSDocModifierFlagsNoCache": "0",
    "isDeprecatedDeclaration2": "false",
    "isDeprecatedSymbol": "false",
    # These keep notes for emitting code.
    "propagateChildFlags": "0",
    "markLinkedReferences": "undefined",
    "shouldMarkIdentifierAliasReferenced": "false",
    # Leaves a destructured parameter's parts to be typed when first used, which the adapter sees.
    "assignBindingElementTypes": "undefined",
}
_SKIPPED_HEAD = re.compile(rf"function ({'|'.join(_SKIPPED)})\(.*\) {{\n")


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
