"""Traces each import, through any re-exports, to the variable that it stands for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from onbar.linker.estree import Binding, Node
from onbar.linker.graph import Graph
from onbar.linker.module import Import, Module
from onbar.linker.problems import LinkStoppedError, Problems, clipped, listing, nearest, quoted

# Files that each pass on all the others would multiply a small source into a huge table.
_MAX_STARRED_NAMES = 100_000


@dataclass(frozen=True)
class Origin:
    path: str
    value: Binding | Node | None
    """A variable, the nameless value of `export default`, or None for that file's namespace."""


@dataclass(frozen=True)
class _Ambiguous:
    first: str
    second: str


# None stands for an export whose fault has been reported.
_Resolved = Origin | _Ambiguous | None


class Exports:
    def __init__(self, modules: Mapping[str, Module], graph: Graph, problems: Problems) -> None:
        self._modules = modules
        self._graph = graph
        self._problems = problems
        self._tables: dict[str, dict[str, _Resolved]] = {}
        self._incomplete: set[str] = set()
        self._starred_names = 0
        self.origins: dict[Binding, Origin] = {}
        """For each imported name."""
        for path in graph.order:
            self._resolve(modules[path])

    def of(self, path: str) -> dict[str, Origin]:
        """What that file's namespace holds."""
        return {name: found for name, found in self._tables[path].items() if isinstance(found, Origin)}

    def _resolve(self, module: Module) -> None:
        for binding, wanted in module.imports.items():
            if found := self._find(module, wanted):
                self.origins[binding] = found
        table = self._starred(module)
        for name, export in module.exports.items():
            origin = export.origin
            if isinstance(origin, Import):
                table[name] = self._find(module, origin)
            elif isinstance(origin, Binding) and origin in module.imports:
                table[name] = self.origins.get(origin)
            else:
                table[name] = Origin(module.path, origin)
        self._tables[module.path] = table

    def _starred(self, module: Module) -> dict[str, _Resolved]:
        table: dict[str, _Resolved] = {}
        targets = (self._graph.targets.get((module.path, specifier), "") for specifier in module.stars)
        for target in dict.fromkeys(targets):
            if target not in self._tables or target in self._incomplete:
                self._incomplete.add(module.path)
            self._count_starred(module, len(self._tables.get(target, ())))
            for name, found in self._tables.get(target, {}).items():
                known = table.setdefault(name, found)
                if known is not found and isinstance(known, Origin) and known != found:
                    table[name] = _Ambiguous(known.path, found.path) if isinstance(found, Origin) else found
        table.pop("default", None)
        return table

    def _count_starred(self, module: Module, names: int) -> None:
        self._starred_names += names
        if self._starred_names > _MAX_STARRED_NAMES:
            message = f"export * passes on more than {_MAX_STARRED_NAMES:,} names in all"
            raise LinkStoppedError("limit", module.source.position(0), message, "export only what is used")

    def _find(self, module: Module, wanted: Import) -> Origin | None:
        target = self._graph.targets.get((module.path, wanted.specifier), "")
        if target not in self._tables:
            return None
        if wanted.name is None:
            return Origin(target, None)
        found = self._tables[target].get(wanted.name)
        if isinstance(found, Origin):
            return found
        if self._problems.is_full:
            return None
        file, name, place = quoted(wanted.specifier), quoted(wanted.name), module.position(wanted.node)
        if found:
            message = f"{file} gets {name} from both {found.first} and {found.second}, through export *"
            self._problems.error(place, "missing-export", message, "import it from the one that you mean")
        elif wanted.name not in self._tables[target] and target not in self._incomplete:
            message = f"{file} has no " + ("default export" if wanted.name == "default" else f"export {name}")
            self._problems.error(place, "missing-export", message, self._repair(target, wanted.name))
        return None

    def _repair(self, target: str, name: str) -> str:
        module, table = self._modules[target], self._tables[target]
        if name in module.scopes.top_level:
            return f"put export before its declaration in {target}"
        as_type = rf"\b(?:type|interface)\s+{re.escape(clipped(name))}\b"
        if target.endswith(".ts") and re.search(as_type, module.source.text):
            return "it is a type: bring it in with import type"
        if name == "default" and table:
            return f"name what you import in braces; the file exports {listing(table)}"
        if near := nearest(name, table):
            return near
        if list(table) == ["default"]:
            return "it has only a default export: import it without braces"
        return f"the file exports {listing(table) or 'nothing'}"
