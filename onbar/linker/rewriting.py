"""What a pass is, and what the passes of one program share."""

from collections.abc import Callable, Iterable
from itertools import count

from onbar.core.diagnostics import Position
from onbar.core.memory import Charge
from onbar.linker.edits import Edit
from onbar.linker.estree import Node
from onbar.linker.exports import Exports
from onbar.linker.module import Module
from onbar.linker.program import ProgramWriter


class Rewriting:
    """One program while it is being written."""

    def __init__(self, modules: list[Module], exports: Exports, charge: Charge) -> None:
        self.modules = modules
        """In the order they run, which ends with the entry."""
        self.exports = exports
        self.prefix = _unused_prefix(modules)
        """Begins the name of each variable that the linker adds."""
        self.hooks = f"{self.prefix}hooks"
        """The variable that holds what stdlib/js/engine/hooks.js exports."""
        self.preamble = ProgramWriter(charge)
        """Code that runs before the first module, where no variable of the author's is in scope."""
        self.sites: list[Position] = []
        self.replaced: set[Node] = set()
        """The calls and statements that an optimisation has taken over, which workarounds must not edit."""
        self._numbers = count()
        self._variables: dict[str, str] = {}

    def site(self, module: Module, node: Node) -> int:
        """A number by which the runtime can tell the host of this place."""
        self.sites.append(module.position(node))
        return len(self.sites) - 1

    def new_name(self, stem: str) -> str:
        return f"{self.prefix}{stem}{next(self._numbers)}"

    def variable(self, stem: str, value: str) -> str:
        """The name of a variable that the whole program shares. The first call declares it."""
        if stem not in self._variables:
            self._variables[stem] = self.prefix + stem
            self.preamble.own(f"var {self.prefix}{stem} = {value};\n")
        return self._variables[stem]

    def hook(self, name: str) -> str:
        """A variable that holds one of the hooks, which is quicker to read than a property."""
        return self.variable(name, f"{self.hooks}.{name}")


Pass = Callable[[Rewriting, Module], Iterable[Edit]]
"""Gives its edits to one module. Every pass sees the author's tree, never another pass's output."""


def _unused_prefix(modules: list[Module]) -> str:
    """The author's code cannot reach a variable whose name it never spells."""
    names = (node.name for module in modules for node in module.nodes("Identifier"))
    taken = {name.partition("_")[0] for name in names if name.startswith("$")}
    return next(f"${number}_" for number in count() if f"${number}" not in taken)
