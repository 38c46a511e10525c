"""The cells of a definition: one for each expression, variable and property."""

from onbar.checks.analysis.budget import Budget
from onbar.checks.analysis.cells import ApiValue, Cell, Namespace, Solver, Value
from onbar.checks.analysis.syntax import ANY, key_name
from onbar.linker import Linked
from onbar.linker.estree import Binding, Node
from onbar.linker.exports import Origin

_EVERY = "[every]"


class Heap(Solver):
    def __init__(self, linked: Linked, budget: Budget) -> None:
        super().__init__(budget)
        self._exports = linked.exports
        self._cells: dict[Node | Binding, Cell] = {}
        self._properties: dict[tuple[Value, str], Cell] = {}
        self._assigned: dict[Value, set[str]] = {}
        self._namespaces: dict[str, dict[str, Origin]] = {}

    def cell(self, key: Node | Binding) -> Cell:
        return self._cells.get(key) or self._cells.setdefault(key, self._new(key))

    def _new(self, key: Node | Binding | None = None) -> Cell:
        # A cell costs several steps, so that the budget bounds memory too.
        self._budget.spend(3)
        return Cell(key)

    def exported(self, origin: Origin) -> Cell:
        if origin.value is not None:
            return self.cell(origin.value)
        holder = Cell()
        self.add(holder, Namespace(origin.path))
        return holder

    def exports_of(self, file: str) -> dict[str, Origin]:
        if file not in self._namespaces:
            self._namespaces[file] = self._exports.of(file) if self._exports else {}
            self._budget.spend(len(self._namespaces[file]))
        return self._namespaces[file]

    def slot(self, owner: Value, name: str) -> Cell:
        """The cell of an object's property. Names in brackets are internal to the analysis."""
        key = owner, name
        return self._properties.get(key) or self._properties.setdefault(key, self._new())

    def assigned_names(self, owner: Value) -> set[str]:
        return self._assigned.get(owner, set())

    def has_changed(self, owner: Value, name: str) -> bool:
        """Whether something may assign that property after the object is made."""
        return self.slot(owner, name).changes or self.slot(owner, ANY).changes

    def define(self, owner: Value, name: str, source: Cell, uncertain: bool = False) -> None:
        self.copy(source, self.slot(owner, name), uncertain)
        self.copy(source, self.slot(owner, _EVERY), uncertain)

    def write(self, owners: Cell, name: str, source: Cell) -> None:
        def onto(owner: Value) -> None:
            self.slot(owner, name).changes = True
            self._assigned.setdefault(owner, set()).add(name)
            self.define(owner, name, source, uncertain=True)

        self.watch(owners, onto)

    def read(self, owners: Cell, name: str, target: Cell) -> None:
        # Every object is visited once, since spreads may form a cycle.
        seen: set[Value] = set()

        def out_of(owner: Value) -> None:
            if owner in seen:
                return
            seen.add(owner)
            if isinstance(owner, Namespace):
                if origin := self.exports_of(owner.file).get(name):
                    self.copy(self.exported(origin), target)
                return
            if isinstance(owner, ApiValue):
                self.add(target, owner.member(name))
                if not owner.path.startswith(("ctx.accum", "globalThis")):
                    return
            kind = owner.type if isinstance(owner, Node) else None
            spreads = self._spreads(owner, name) if isinstance(owner, Node) else []
            is_guess = bool(spreads) or (name == ANY and kind != "ArrayExpression")
            self.copy(self.slot(owner, _EVERY if name == ANY else name), target, is_guess)
            if name.isdigit():
                self.copy(self.slot(owner, ANY), target, uncertain=True)
            for spread in spreads:
                self.watch(self.cell(spread), out_of)

        self.watch(owners, out_of)

    def _spreads(self, owner: Node, name: str) -> list[Node]:
        """The `...values` of an object that can supply that property."""
        found = []
        for entry in reversed(owner.properties) if owner.type == "ObjectExpression" else ():
            self._budget.spend()
            if entry.type == "SpreadElement":
                found.append(entry.argument)
            elif name != ANY and key_name(entry) == name:
                break
        return found
