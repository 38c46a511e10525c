"""Finds the one file that calls meta(...) at its top level and exports onBar."""

import re
from collections.abc import Mapping

from onbar.core.diagnostics import Position
from onbar.linker.estree import Node
from onbar.linker.module import Module
from onbar.linker.problems import Problems

_META = 'add meta({ kind: "flow" }) at the top level of this file'
_ON_BAR = "add export function onBar(ctx) { … } to this file"
_ENTRY_WORDS = re.compile(r"^meta\(|\bfunction\s+onBar\b", re.MULTILINE)


def looks_like_entry(text: str) -> bool:
    """For a file that does not parse."""
    return _ENTRY_WORDS.search(text) is not None


def is_entry(module: Module) -> bool:
    return "onBar" in module.exports and any(call.function is None for call in _meta_calls(module))


def find_entry(modules: Mapping[str, Module], problems: Problems, *, all_parsed: bool) -> str | None:
    """The entry, or the likeliest file. Where some file did not parse, what is missing may be there."""
    metas = {path: _meta_calls(module) for path, module in modules.items()}

    def likelihood(path: str) -> tuple[bool, bool, bool, int]:
        return is_entry(modules[path]), bool(metas[path]), path in ("main.js", "main.ts"), -path.count("/")

    candidates = [path for path, module in modules.items() if metas[path] or "onBar" in module.exports]
    if not candidates:
        if all_parsed:
            _report_no_entry(modules, problems)
        return None
    entry = max(candidates, key=likelihood)
    for path in candidates:
        if path != entry:
            _report_second(modules[path], metas[path], entry, problems)
    if all_parsed:
        _report_missing(modules[entry], metas[entry], problems, alone=len(candidates) == 1)
    return entry


def _meta_calls(module: Module) -> list[Node]:
    names = module.scopes.globals.get("meta", ())
    return [name for name in names if name.parent.type == "CallExpression" and name.parent.callee is name]


def _report_no_entry(modules: Mapping[str, Module], problems: Problems) -> None:
    path = next((path for path in ("main.js", "main.ts", *modules) if path in modules), "main.js")
    cause = "no file calls meta(...) and exports onBar" if modules else "there is no .js or .ts file"
    repair = f'write meta({{ kind: "flow" }}); and export function onBar(ctx) {{ … }} in {path}'
    problems.error(Position(path, 1, 1), "entry-file", f"the definition has no entry: {cause}", repair)


def _report_second(module: Module, metas: list[Node], entry: str, problems: Problems) -> None:
    on_bar = module.exports.get("onBar")
    if metas and on_bar:
        node, what = metas[0], "calls meta(...) and exports onBar"
        repair = "give each definition a folder of its own, or load just one file"
    elif on_bar:
        node, what, repair = on_bar.node, "exports onBar", f"move it to {entry}, or rename it"
    else:
        node, what, repair = metas[0], "calls meta(...)", f"keep one meta(...) call, in {entry}"
    problems.error(module.position(node), "entry-file", f"{entry} is the entry, but this file {what}", repair)


def _report_missing(module: Module, metas: list[Node], problems: Problems, *, alone: bool) -> None:
    on_bar = module.exports.get("onBar")
    if metas and all(call.function for call in metas):
        message = "meta(...) is called inside a function"
        problems.error(module.position(metas[0]), "entry-file", message, "move it to the top level")
    if on_bar and not metas:
        problems.error(module.position(on_bar.node), "entry-file", "the entry never calls meta(...)", _META)
    if not on_bar and alone:
        declared = next((b for name, b in module.scopes.top_level.items() if name.lower() == "onbar"), None)
        place = module.position(declared.identifier if declared else metas[0])
        repair = "declare it exactly as export function onBar(ctx)" if declared else _ON_BAR
        problems.error(place, "entry-file", "the entry does not export onBar", repair)
