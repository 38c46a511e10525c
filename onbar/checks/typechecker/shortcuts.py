"""Rewrites of the compiler's text that change no result.

The engine has no JIT: a call costs far more than a one-line body, and a `switch` tries its cases in turn.
"""

import re

_KIND_COUNT = 512
# Predicates of a node's kind alone, each after any that it calls, with the argument that it takes.
_TABULATED = {
    "isFunctionLikeDeclarationKind": "kind",
    "isFunctionLikeKind": "kind",
    "isLeftHandSideExpressionKind": "kind",
    "canHaveLocals": "{ kind }",
    "canHaveSymbol": "{ kind }",
    "canHaveModifiers": "{ kind }",
    "isTypeNode": "{ kind }",
}
# Called through `call`, which inlining leaves alone.
_TABLES = "".join(
    f"\nvar {name}Table = Array.from({{ length: {_KIND_COUNT} }}, (_, kind) => {name}.call(null, {given}));"
    for name, given in _TABULATED.items()
)

# What a call becomes, with `@` for its argument.
_INLINED = {
    **{name: f"{name}Table[{'@' if given == 'kind' else '@.kind'}]" for name, given in _TABULATED.items()},
    "isFunctionLike": "!!@ && isFunctionLikeKindTable[@.kind]",
    "isFunctionLikeDeclaration": "@ && isFunctionLikeDeclarationKindTable[@.kind]",
    # Only emitting makes the nodes that these would skip.
    "skipPartiallyEmittedExpressions": "@",
    "isLeftHandSideExpression": "isLeftHandSideExpressionKindTable[@.kind]",
    "codePointUnchecked": "text.codePointAt(@)",
    "charCodeUnchecked": "text.charCodeAt(@)",
    "inContext": "(contextFlags & @) !== 0",
    "parseOptional": "currentToken === @ && parseOptional(@)",
    "parseOptionalToken": "currentToken === @ ? parseTokenNode() : void 0",
    "getNodeLinks": "nodeLinks[@.id] || getNodeLinks(@)",
    "getMergedSymbol": "@?.mergeId ? getMergedSymbol(@) : @",
    # compiler.py makes these constant.
    "canHaveJSDoc": "false",
    "hasJSDocNodes": "false",
    "bindJSDoc": "void 0",
    "propagateChildFlags": "0",
}
# A top-level function of one parameter that returns one expression, with no call, assignment or string in it.
_ONE_LINER = re.compile(r"\nfunction (\w+)\((\w+)\) \{\n  return ([^\n\"'`{\[]+);\n\}")
_NOT_PURE = re.compile(r"\w\(|[^=!<>]=[^=]|=>|\+\+|--|(?<![.\w])(?!void\b)[A-Za-z_]")
_COMMENT = re.compile(r" ?/\*.*?\*/")
# The argument is a name or a path of names, so it may be evaluated any number of times.
_CALL = re.compile(r"(?<=[ (!])(?<!function )(\w++)\(([\w.]++)(?: /\* \w+ \*/)?\)(?! \{)")

_SCAN = "  function scan() {\n    fullStartPos = pos;\n    tokenFlags = 0 /* None */;\n"
# Spaces, then a name in ASCII or a mark that is a token by itself. Anything else goes the usual way.
_QUICK_SCAN = """\
    if (skipTrivia2) {
      let at = pos, code = text.charCodeAt(at);
      for (; at < end && (code === 32 || code === 10); code = text.charCodeAt(++at)) {
        if (code === 10) tokenFlags |= 1;
      }
      tokenStart = pos = at;
      if (at < end) {
        const mark = loneMarks[code];
        if (mark) return pos++, token = mark;
        if (isAsciiWord[code] && (code < 48 || code > 57)) {
          do code = text.charCodeAt(++at); while (at < end && isAsciiWord[code]);
          if (code < 128 && code !== 92) {
            tokenValue = text.substring(pos, at);
            pos = at;
            return token = textToKeyword.get(tokenValue) ?? 80;
          }
        }
      }
    }
"""
_SCAN_TABLES = r"""
var asciiCharacters = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
var isAsciiWord = asciiCharacters.map((each) => /[\w$]/.test(each));
var loneMarks = asciiCharacters.map((each) => "(){}[],;:".includes(each) ? textToToken.get(each) : 0);
"""

# The search for a name climbs through these kinds of node, and can find nothing in them.
_SCOPELESS = f"""
var isScopeless = new Uint8Array({_KIND_COUNT});
for (const name of `Identifier ArrayLiteralExpression ObjectLiteralExpression PropertyAssignment
  PropertyAccessExpression ElementAccessExpression CallExpression NewExpression ParenthesizedExpression
  PrefixUnaryExpression BinaryExpression ConditionalExpression TemplateExpression TemplateSpan IfStatement
  VariableStatement VariableDeclarationList VariableDeclaration ExpressionStatement ReturnStatement
`.trim().split(/\\s+/)) isScopeless[SyntaxKind[name]] = 1;
"""
_NAME_SEARCH = '        if (name === "const" && isConstAssertion(location)) {\n'
_RELATION = "  function isTypeRelatedTo(source, target, relation) {\n"
_NULL_CHECK = "  function checkNonNullTypeWithReporter(type, node, reportError) {\n"
_CHILD_VISIT = re.compile(r"visitNode2\(cbNode, (node\.\w+)\)")

_IN_JS = "contextFlags & 524288"
_REPLACED = {
    _SCAN: _SCAN + _QUICK_SCAN,
    _NAME_SEARCH: (
        "while (isScopeless[location.kind] && location.parent) location = (lastLocation = location).parent;\n"
        + _NAME_SEARCH
    ),
    # Asked of each operand in arithmetic. A union would start the full structural comparison.
    _RELATION: (
        _RELATION + "if (target === numberOrBigIntType && relation === assignableRelation"
        " && source.flags & TypeFlags.NumberLike) return true;\n"
    ),
    _NULL_CHECK: (
        _NULL_CHECK + "if (type.flags & (TypeFlags.Object | TypeFlags.Any | TypeFlags.Number)) return type;\n"
    ),
    # JavaScript has no type arguments, which the parser finds out only after saving its whole state.
    "tryParse(parseTypeArgumentsInExpression)": (
        f"({_IN_JS} ? void 0 : tryParse(parseTypeArgumentsInExpression))"
    ),
    # Renamed first, so that the replacements of its calls pass over it.
    "\n  function token() {\n": "\n  function unusedToken() {\n",
    " getNodePos();": " scanner2.getTokenFullStart();",
    " token()": " currentToken",
    "(token()": "(currentToken",
    "setTextRangePosEnd(node, pos, end ?? scanner2.getTokenFullStart());": (
        "node.pos = pos; node.end = end ?? scanner2.getTokenFullStart();"
    ),
    "return setTextRangeEnd(setTextRangePos(range, pos), end);": (
        "range.pos = pos; range.end = end; return range;"
    ),
    "function idText(identifierOrPrivateName) {\n": (
        "function idText(identifierOrPrivateName) {\n"
        "if (identifierOrPrivateName.escapedText[0] !== '_') return identifierOrPrivateName.escapedText;\n"
    ),
}


def with_shortcuts(source: str) -> str:
    """Raises ValueError if the text is not the one that these were written for."""
    for old, new in _REPLACED.items():
        if old not in source:
            raise ValueError(old)
        source = source.replace(old, new)
    source = _CHILD_VISIT.sub(r"(\1 && cbNode(\1))", source)
    bodies = _one_liners(source) | _INLINED

    def inlined(call: re.Match[str]) -> str:
        body = bodies.get(call[1])
        return call[0] if body is None else f"({body.replace('@', call[2])})"

    return _CALL.sub(inlined, source) + _TABLES + _SCAN_TABLES + _SCOPELESS


def _one_liners(source: str) -> dict[str, str]:
    """Those that name nothing but their parameter. The compiler's bundler lets no inner name hide one."""
    bodies = {
        name: re.sub(rf"(?<![.\w]){parameter}\b", "@", _COMMENT.sub("", body))
        for name, parameter, body in _ONE_LINER.findall(source)
    }
    return {name: body for name, body in bodies.items() if not _NOT_PURE.search(body)}
