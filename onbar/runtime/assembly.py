"""Loads a definition and everything that it depends on, each in an engine of its own."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field

from onbar.core.definition import Definition
from onbar.core.diagnostics import Diagnostic, FailureKind, Report
from onbar.core.errors import UsageError
from onbar.core.manifest import DependencyTimeframe, DependencyUse, Manifest, ParamValue
from onbar.core.memory import Charge
from onbar.core.resolver import Resolver
from onbar.linker import Linked, Linker
from onbar.linker.rewriting import Pass
from onbar.runtime.engine import SPARE_MB, Allowance, Engine
from onbar.runtime.library import explain_missing
from onbar.runtime.loading import Loaded, load_definition
from onbar.runtime.others import Others
from onbar.runtime.params import Params
from onbar.runtime.result import Failure
from onbar.sandbox import Cancellation, Sandbox
from onbar.stdlib import BUILT_INS, runtime_image

_CALLS = {"indicator": "indicators.use({ indicatorId })", "flow": "imports.use({ flowId })"}


@dataclass(frozen=True)
class Derived:
    """What can be known of a definition without any bars."""

    linked: Linked
    manifest: Manifest | None
    """With errors, this holds only the declarations that loaded."""
    issues: list[Diagnostic]
    """From linking, and then from the top level and the dependencies."""
    params: dict[str, ParamValue]
    dependencies: dict[str, Manifest]
    """The manifests of the dependencies that were found, by alias."""
    held_bytes: int = 0
    """What its trees and manifests, and those of its dependencies, were charged."""
    symbols: tuple[str, ...] = ()
    """The other symbols that it and its dependencies use."""
    columns: tuple[str, ...] = ()
    """The extra columns that it and its dependencies use."""

    @property
    def ok(self) -> bool:
        return Report(self.issues).ok


@dataclass(eq=False)
class Resampling:
    """The bars of an indicator that runs on a handle of `owner`, and of that indicator's dependencies."""

    owner: "Node"
    on: DependencyTimeframe


@dataclass(eq=False)
class Node:
    """A definition within a run."""

    linked: Linked
    name: str
    engine: Engine | None = None
    loaded: Loaded = field(default_factory=Loaded)
    inputs: dict[str, "Node"] = field(default_factory=dict)
    """Its dependencies, by alias."""
    unmet: list[Diagnostic] = field(default_factory=list)
    """What is wrong with them."""
    height: int = 0
    resampling: Resampling | None = None
    """None where it runs on the run's own bars."""
    symbols: dict[str, None] = field(default_factory=dict)
    """As `columns`, these include its dependencies'."""
    columns: dict[str, None] = field(default_factory=dict)

    @property
    def is_valid(self) -> bool:
        return self.linked.ok and not self.loaded.issues

    @property
    def issues(self) -> list[Diagnostic]:
        return [*self.linked.issues, *self.loaded.issues, *self.unmet]

    @property
    def failures(self) -> list[Failure]:
        """Those that came before any bar."""
        if self.linked.failure_kind:
            issue = next(issue for issue in self.linked.issues if issue.severity == "error")
            return [_failure(self.linked.failure_kind, issue)]
        if not self.is_valid:
            return [self.loaded.failure] if self.loaded.failure else []
        return [_failure("limit" if issue.rule == "limit" else "dependency", issue) for issue in self.unmet]

    def derived(self) -> Derived:
        found = {alias: node.loaded.manifest for alias, node in self.inputs.items() if node.loaded.manifest}
        loaded = self.loaded
        return Derived(
            self.linked,
            loaded.manifest,
            self.issues,
            dict(loaded.params),
            found,
            symbols=tuple(self.symbols),
            columns=tuple(self.columns),
        )


def _failure(kind: FailureKind, issue: Diagnostic) -> Failure:
    message = f"{issue.message}; {issue.help}" if issue.help else issue.message
    return Failure(kind, message, issue.path, issue.line, issue.column)


class _UnmetError(Exception):
    """A dependency cannot be used. The arguments are a rule, a message and a repair."""


class Assembly:
    """The loaded engines of a definition and its dependencies. Closing it ends their workers."""

    def __init__(
        self,
        sandbox: Sandbox,
        linker: Linker,
        allowance: Allowance,
        resolver: Resolver,
        cancel: Cancellation | None,
    ) -> None:
        self.allowance = allowance
        self.others: Others = {}
        self.nodes: list[Node] = []
        """Each after those that it depends on."""
        self._sandbox = sandbox
        self._linker = linker
        self._resolver = resolver
        self._cancel = cancel
        self._by_params: dict[tuple[bytes, Resampling | None], Node] = {}
        self._resolved: dict[tuple[str, int], Definition | None] = {}
        self._linked: dict[int, Linked] = {}
        """By the definition's identity, so that its trees are held, and charged, once."""
        self._messages: dict[str, str] = {}
        self._started = 0
        self._workers = ExitStack()

    def close(self) -> None:
        self._workers.close()

    def link(self, definition: Definition) -> Linked:
        if id(definition) not in self._linked:
            self._linked[id(definition)] = self._linker.link(definition, self._cancel, self.allowance.budget)
        return self._linked[id(definition)]

    def rewrite(self, definition: Definition, make_pass: Callable[[Linked], Pass]) -> None:
        """Has this definition, but none of its dependencies, run with one more pass of the linker."""
        if (linked := self.link(definition)).ok:
            self._linked[id(definition)] = self._linker.relink(
                linked, make_pass(linked), self.allowance.budget
            )

    def build(self, definition: Definition, params: Params | None) -> Node:
        allowance, deadline = self.allowance, self.allowance.deadline
        # A stream or a scan has no deadline, but its loading has one.
        allowance.deadline = deadline or time.monotonic() + allowance.limits.run_seconds
        root = self.load_alone(definition, params)
        if root.is_valid and root.loaded.wrong_params:
            raise UsageError("\n".join(root.loaded.wrong_params))
        self._connect(root, params, ())
        allowance.deadline = deadline
        return root

    def load_alone(self, definition: Definition, params: Params | None, name: str = "") -> Node:
        return self._load(definition, params, name)[0]

    def _load(
        self, definition: Definition, params: Params | None, name: str
    ) -> tuple[Node, Callable[[], None]]:
        """Returns the node, and a function that ends its worker early."""
        budget = self.allowance.budget
        node, own = Node(self.link(definition), name), self._workers.enter_context(ExitStack())
        if node.linked.ok:
            memory_mb = self.allowance.limits.memory_mb + SPARE_MB
            image = runtime_image(node.linked.target.engine, self.allowance.limits.memory_mb)
            worker = own.enter_context(self._sandbox.spawn(image, memory_mb=memory_mb, cancel=self._cancel))
            node.engine = Engine(worker, node.linked, self.allowance)
            own.callback(node.engine.close)
            charge = Charge(budget, "manifests")
            own.callback(charge.release)
            node.loaded = load_definition(node.engine, params, charge)
        return node, own.close

    def _connect(self, node: Node, params: Params | None, path: tuple[str, ...]) -> None:
        manifest = node.loaded.manifest
        if manifest and params and node.is_valid:
            self._check_fixed_dependencies(node, manifest)
        if manifest:
            node.symbols = dict.fromkeys(use.symbol for use in manifest.symbols)
            node.columns = dict.fromkeys(use.name for use in manifest.columns)
        resamplings: dict[str, Resampling] = {}
        for alias, use in manifest.dependencies.items() if manifest else ():
            resampling = node.resampling
            if use.timeframe:
                same = use.model_dump_json(exclude={"alias", "site"})
                resampling = resamplings.setdefault(same, Resampling(node, use.timeframe))
            try:
                node.inputs[alias] = dependency = self._dependency(node, use, path, resampling)
                node.symbols |= dependency.symbols
                node.columns |= dependency.columns
                node.height = max(node.height, dependency.height + 1)
            except _UnmetError as error:
                rule, message, repair = error.args
                # Hundreds of aliases may repeat one long message.
                issue = Diagnostic.at(use.site, rule, self._messages.setdefault(message, message), repair)
                # Without a version, the definition is wrong whatever the library holds.
                (node.loaded.issues if use.version is None else node.unmet).append(issue)
        self.nodes.append(node)

    def _check_fixed_dependencies(self, node: Node, manifest: Manifest) -> None:
        """Users approve the dependencies that a definition has by default, so params may not change them."""
        if node.loaded.params == {id: param.default for id, param in manifest.params.items()}:
            return
        source = node.linked.program.source if node.linked.program else ""
        if not manifest.dependencies and "indicators" not in source and "imports" not in source:
            return
        by_default, close = self._load(node.linked.definition, None, node.name)
        close()
        usual = by_default.loaded.manifest
        changed = _pins(manifest).items() ^ _pins(usual).items() if usual else _pins(manifest).items()
        if changed:
            alias = min(alias for alias, _ in changed)
            site = manifest.dependencies[alias].site if alias in manifest.dependencies else manifest.site
            message = f'params choose the dependency "{alias}", or its version'
            repair = "declare the same dependencies for all params; only their own params may vary"
            node.loaded.issues.append(Diagnostic.at(site, "dependency-version", message, repair))

    def _dependency(
        self, owner: Node, use: DependencyUse, path: tuple[str, ...], resampling: Resampling | None
    ) -> Node:
        limits = self.allowance.limits
        if use.version is not None and self.allowance.is_overdue():
            message = f"loading took more than {limits.run_seconds:g} s (Limits.run_seconds)"
            raise _UnmetError("limit", message, "use fewer dependencies")
        namespace = owner.linked.definition.namespace
        definition = None if use.version is None else self._resolve(namespace + use.id, use.version)
        if definition is None and namespace and use.version is not None:
            definition = BUILT_INS.resolve(use.id, use.version)
        if definition is None:
            raise _UnmetError("dependency-version", *explain_missing(use, self._resolver))
        # The name tells nodes apart, and two libraries may hold the same id.
        name = f'"{namespace or definition.namespace}{use.id}" version {use.version}'
        if name in path:
            cycle = " -> ".join([*path[path.index(name) :], name])
            raise _UnmetError("dependency", f"the dependencies form a cycle: {cycle}", None)
        node = self._by_params.get(_identity(name, use.params, resampling))
        if len(path) + 1 + (node.height if node else 0) > limits.dependency_depth:
            message = f"{name} is nested too deep; Limits.dependency_depth allows {limits.dependency_depth}"
            raise _UnmetError("limit", message, "depend on fewer layers of definitions")
        node = node or self._start(definition, use, (*path, name), resampling)
        _require_usable(node, use)
        return node

    def _resolve(self, id: str, version: int) -> Definition | None:
        known = self._resolved.get((id, version)) or self._resolver.resolve(id, version)
        # Once no more can start, keeping what was found would only hold sources that are not charged.
        if self._started < self.allowance.limits.dependencies:
            self._resolved[id, version] = known
        return known

    def _start(
        self, definition: Definition, use: DependencyUse, path: tuple[str, ...], resampling: Resampling | None
    ) -> Node:
        name, most = path[-1], self.allowance.limits.dependencies
        if self._started >= most:
            raise _UnmetError(
                "limit", f"{name} is one too many; Limits.dependencies allows {most}", "use fewer"
            )
        if self.allowance.budget.has_refused:
            message = f"{name} was not loaded, as earlier dependencies used up Limits.host_mb"
            raise _UnmetError("limit", message, "use fewer, or smaller ones")
        node, close = self._load(definition, use.params, name)
        node.resampling = resampling
        # A default that is spelled out makes no new dependency.
        is_sound = node.is_valid and not node.loaded.wrong_params
        twin = self._by_params.get(_identity(name, node.loaded.params, resampling)) if is_sound else None
        if twin:
            close()
        else:
            self._started += 1
            self._connect(node, use.params, path)
            if is_sound:
                self._by_params[_identity(name, node.loaded.params, resampling)] = node
        return self._by_params.setdefault(_identity(name, use.params, resampling), twin or node)


def _identity(name: str, params: Params, resampling: Resampling | None) -> tuple[bytes, Resampling | None]:
    return hashlib.sha256((name + json.dumps(params, sort_keys=True)).encode()).digest(), resampling


def _pins(manifest: Manifest) -> dict[str, tuple[str, int | None]]:
    return {alias: (use.id, use.version) for alias, use in manifest.dependencies.items()}


def _require_usable(node: Node, use: DependencyUse) -> None:
    manifest = node.loaded.manifest
    if error := next((issue for issue in node.issues if issue.severity == "error"), None):
        message = f"the dependency {node.name} cannot run: {error.path}:{error.line}: {error.message}"
        raise _UnmetError(
            "limit" if error in node.unmet and error.rule == "limit" else "dependency", message, error.help
        )
    assert manifest is not None
    if manifest.kind != use.kind:
        message = f"{node.name} is {'a flow' if manifest.kind == 'flow' else 'an indicator'}"
        raise _UnmetError("dependency", message, f"declare it with {_CALLS[manifest.kind]}")
    if node.loaded.wrong_params:
        raise _UnmetError("dependency", f"wrong params for {node.name}: {node.loaded.wrong_params[0]}", None)
