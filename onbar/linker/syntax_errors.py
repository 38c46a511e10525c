"""Words a parser's complaint so that it names the cause and a repair."""

import re

from onbar.core.diagnostics import Diagnostic
from onbar.linker.problems import clipped, quoted
from onbar.linker.source import Source

_UNERASABLE = {
    "enum": ("an enum", "use an object: const Side = { Long: 0, Short: 1 } as const"),
    "namespace": ("a namespace", "use a file of its own, and import * as Name from it"),
    "commonjs": ("this form of import or export", 'use import { name } from "./file.ts", and export'),
    "assertion": ("a <Type> assertion", "write value as Type"),
    "parameter": ("a parameter property", "declare the field, and assign it in the constructor"),
    "unerasable": ("this syntax", "add parentheses around the assertion, or write it as plain JavaScript"),
}
_REPAIRS = {
    "already been declared": "rename one of the two, or assign without declaring again",
    "Duplicate export": "export each name once",
    "is not defined": "declare it, or take it out of the export",
    "outside of function": "move it into a function, such as onBar",
    "only appear at the top level": "move it out of the block, or close the { that is open above it",
    "Unterminated": "add the closing mark",
    "await": "a definition is synchronous: remove await",
    "reserved": "choose another name",
    "strict mode": "a definition is strict code: write it without this",
    "character '@'": "decorators are not available: call the function instead",
    "Invalid number": "write a decimal number with no leading zero",
}
_TOKEN = re.compile(r"[\w$]+|\S")
_PINE_VERSION = re.compile(r"^// ?@version ?= ?\d", re.MULTILINE)
_TYPE_SYNTAX = re.compile(r"\b(?:interface|enum|type)\s+\w|[\w)]\??:\s*(?:number|string|boolean|any|void)\b")


def syntax_error(source: Source, offset: int, kind: str, detail: str) -> Diagnostic:
    place = source.position(offset)
    if _PINE_VERSION.search(source.text) and "onBar" not in source.text:
        repair = "rewrite it in JavaScript, with meta(...) and onBar(ctx); `onbar docs` prints the language"
        return Diagnostic.at(place, "syntax", "this is Pine Script, which onbar does not run", repair)
    if kind in _UNERASABLE:
        what, repair = _UNERASABLE[kind]
        return Diagnostic.at(
            place, "syntax", f"{what} cannot be erased, and .ts files are not compiled", repair
        )
    token = _TOKEN.match(source.text, offset)
    if kind == "newer":
        is_attribute = token is not None and token[0] == "with"
        repair = "remove the import attributes" if is_attribute else "write it with ES2023 syntax"
        return Diagnostic.at(place, "syntax", "this syntax is newer than ES2023", repair)
    if offset >= len(source.text.rstrip()):
        place = source.position(len(source.text.rstrip()))
        return Diagnostic.at(place, "syntax", "the file ends too early", "close the open {, ( or [ above")
    if detail == "Unexpected token" and token:
        detail = f"unexpected {quoted(token[0])}"
    repair = next(
        (repair for words, repair in _REPAIRS.items() if words in detail),
        "look for a missing or extra comma, bracket or quote, here or just before",
    )
    nearby = source.text[max(offset - 20, 0) : offset + 20]
    if source.path.endswith(".js") and _TYPE_SYNTAX.search(nearby):
        repair = "types belong in a .ts file: rename this file, or remove them"
    return Diagnostic.at(place, "syntax", clipped(detail[:1].lower() + detail[1:], 200), repair)
