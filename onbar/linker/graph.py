"""Follows imports from file to file: which files a definition reaches, and the order they run in."""

import posixpath
from collections.abc import Collection, Iterator, Mapping

from onbar.core import paths
from onbar.linker.module import Module, Request
from onbar.linker.problems import Problems, nearest, quoted


class Graph:
    def __init__(self, modules: Mapping[str, Module], files: Collection[str], problems: Problems) -> None:
        self._modules = modules
        self._files = files
        self._problems = problems
        self.order: list[str] = []
        """The modules that run, each after those that it imports."""
        self.reached: set[str] = set()
        """Also the files that did not parse, and those imported only for types."""
        self.targets: dict[tuple[str, str], str] = {}
        """By importer and specifier."""

    def follow(self, entry: str) -> None:
        self.reached.add(entry)
        # A dict, as a stack in which a cycle is quick to see.
        chain = {entry: self._edges(entry)}
        typed: list[str] = []
        done: set[str] = set()
        while chain:
            importer = next(reversed(chain))
            request, target = next(chain[importer], (None, ""))
            if request is None:
                chain.popitem()
                done.add(importer)
                self.order.append(importer)
            elif request.types_only:
                typed.append(target)
            elif target in chain:
                self._report_cycle(list(chain), request, target)
            elif target in self._modules and target not in done:
                chain[target] = self._edges(target)
        # Types never run, so they may form cycles.
        while typed:
            path = typed.pop()
            if path in self._modules and path not in done:
                done.add(path)
                typed.extend(target for _, target in self._edges(path))

    def _edges(self, importer: str) -> Iterator[tuple[Request | None, str]]:
        module = self._modules[importer]
        for request in module.requests:
            target = paths.target_of(importer, request.specifier)
            if target and paths.is_relative(request.specifier) and self._can_import(request, target):
                self.reached.add(target)
                self.targets[importer, request.specifier] = target
                yield request, target
            elif not self._problems.is_full:
                fault = self._explain(importer, request.specifier, target)
                self._problems.error(module.source.position(request.offset), *fault)
                # Going on into the file that was plainly meant shows its errors in the same pass.
                if meant := self._meant(target):
                    self.reached.add(meant)
                    self.targets[importer, request.specifier] = meant
                    yield request, meant

    def _can_import(self, request: Request, target: str) -> bool:
        is_code = paths.is_source(target) or (request.types_only and target.endswith(".d.ts"))
        return is_code and target in self._files and request.specifier.endswith(paths.EXTENSIONS)

    def _meant(self, target: str | None) -> str | None:
        if target is None:
            return None
        stem = posixpath.splitext(target)[0]
        bases = (target, stem, f"{target}/index")
        guesses = (target, *(base + ending for base in bases for ending in paths.EXTENSIONS))
        return next((path for path in guesses if path in self._files and paths.is_source(path)), None)

    def _explain(self, importer: str, specifier: str, target: str | None) -> tuple[str, str, str]:
        shown = quoted(specifier)
        meant = self._meant(target)
        write = f"write {quoted(paths.specifier_for(importer, meant))}" if meant else None
        copy_in = 'copy the code into the definition, and import it as "./name.js"'
        if not paths.is_relative(specifier):
            message = (
                f"{shown} is not a relative import; npm packages, URLs and absolute paths are not available"
            )
            return "relative-import", message, write or copy_in
        if target is None:
            return "relative-import", f"{shown} leaves the definition's folder", copy_in
        if not specifier.endswith(paths.EXTENSIONS):
            if posixpath.splitext(target)[1] and not meant:
                repair = "only .js and .ts files can be imported: export the data from one"
                return "relative-import", f"{shown} is not a .js or .ts file", repair
            return (
                "relative-import",
                f"{shown} has no .js or .ts extension",
                write or "add the file's extension",
            )
        if target.endswith(".d.ts") and target in self._files:
            return "missing-file", f"{shown} holds only types", "use import type, in a .ts file"
        if not paths.is_source(target) and not target.endswith(".d.ts"):
            return "missing-file", f"{shown} is hidden or in node_modules, so it is not source", copy_in
        known = (paths.specifier_for(importer, path) for path in self._modules if path != importer)
        repair = write or nearest(specifier, known) or f"create {quoted(target)}, or correct the path"
        return "missing-file", f"there is no file {shown}", repair

    def _report_cycle(self, chain: list[str], request: Request, target: str) -> None:
        if not self._problems.is_full:
            cycle = " → ".join([*chain[chain.index(target) :], target])
            place = self._modules[chain[-1]].source.position(request.offset)
            repair = "move what these files share into a file that imports none of them"
            self._problems.error(place, "import-cycle", f"the imports form a cycle: {cycle}", repair)
