"""Joins onbar's own ES modules into one script, since the engine has no module loader."""

import re
from pathlib import Path

from onbar.core.errors import OnbarError

_IMPORT = re.compile(r'^import\s*\{([\w$,\s]*)\}\s*from\s*"(\.\.?/[^"]+\.js)";', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:function|const|let|class)\b)", re.MULTILINE)
_DECLARATION = re.compile(r"^(export )?(?:function\b[ *]*|(?:const|let|var|class) +)([\w$]+)", re.MULTILINE)
_OTHER_MODULE_SYNTAX = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)


def bundle(entry: Path) -> str:
    """An expression whose value is the function `main` that `entry` exports.

    The files share one strict scope, dependencies first. They may use only
    `import { a, b } from "./x.js";` and `export function|const|let|class`, at the start of a line.
    """
    scope = _Scope()
    if "main" not in scope.add(entry.resolve()):
        raise OnbarError(f"{entry} does not export main")
    return '(() => {\n"use strict";\n' + "\n".join(scope.bodies) + "\nreturn main;\n})()"


class _Scope:
    def __init__(self) -> None:
        self.bodies: list[str] = []
        self._exports: dict[Path, set[str]] = {}
        self._owners: dict[str, Path] = {}

    def add(self, path: Path) -> set[str]:
        """Adds a file after those it imports, and returns the names it exports."""
        if path in self._exports:
            return self._exports[path]
        try:
            text = path.read_text(encoding="utf-8")
        except OSError as error:
            raise OnbarError(f"cannot bundle {path}: {error.strerror}") from error
        exports = self._exports[path] = set()
        for exported, name in _DECLARATION.findall(text):
            if self._owners.setdefault(name, path) != path:
                raise OnbarError(f"{path} and {self._owners[name]} both declare {name} at the top level")
            if exported:
                exports.add(name)
        for names, specifier in _IMPORT.findall(text):
            self._import(path, names, specifier)
        body = _EXPORT.sub("", _IMPORT.sub("", text))
        if other := _OTHER_MODULE_SYNTAX.search(body):
            raise OnbarError(f"{path}: cannot bundle this form of import or export: {other[0]}")
        self.bodies.append(body)
        return exports

    def _import(self, path: Path, names: str, specifier: str) -> None:
        available = self.add((path.parent / specifier).resolve())
        for name in filter(None, map(str.strip, names.split(","))):
            if name not in available:
                raise OnbarError(f'{path} imports "{name}", which {specifier} does not export')
