"""The passes that let a replay watch a definition. stdlib/js/engine/tracing.js is the other side.

They only wrap what the author wrote, and hand on values that were computed anyway. The added code tests one
variable, which is null on every bar that is not watched.
"""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from onbar.linker.edits import Wrap, wrap
from onbar.linker.estree import FUNCTIONS, Node
from onbar.linker.module import Module
from onbar.linker.optimizations.uses import member_name
from onbar.linker.rewriting import Rewriting

Kind = Literal["test", "case", "loop", "call"]
"""A value that counts as true or false; a switch's case; whether a loop has any item; a helper's call."""

MOST_PARTS = 8
COMPARISONS = frozenset(("<", "<=", ">", ">=", "===", "!==", "==", "!=", "in", "instanceof"))
CROSSES = ("crossover", "crossunder", "cross")
_PRICES = ("open", "high", "low", "close", "volume")
# These are no news to a reader. A function must also stay where it is, since it takes its name from there.
_SELF_EVIDENT = FUNCTIONS | {"Literal", "RegExpLiteral", "BigIntLiteral", "ClassExpression"}
_NO_PARTS = _SELF_EVIDENT | {"ObjectExpression", "SpreadElement", "PrivateIdentifier", "ThisExpression"}
_TESTING = ("IfStatement", "ConditionalExpression", "WhileStatement", "DoWhileStatement", "ForStatement")


@dataclass(frozen=True)
class Site:
    """A place that is watched."""

    number: int
    kind: Kind
    module: Module
    node: Node

    @property
    def parts(self) -> list[Node]:
        """The expressions whose values are shown beside it."""
        if self.kind == "case":
            return [self.node.parent.discriminant, self.node.test]
        return list(islice(_parts(self.node), MOST_PARTS)) if self.kind == "test" else []


def is_junction(node: Node) -> bool:
    return node.type == "LogicalExpression" and node.operator != "??"


def is_negation(node: Node) -> bool:
    return node.type == "UnaryExpression" and node.operator == "!"


def without_negations(node: Node) -> tuple[Node, bool]:
    """Also tells whether their number is odd."""
    is_odd = False
    while is_negation(node):
        node, is_odd = node.argument, not is_odd
    return node, is_odd


def operands(test: Node) -> Iterator[Node]:
    """The conditions that `&&` and `||` join. A `!` belongs to its operand."""
    pending = [test]
    while pending:
        node = pending.pop()
        inner, _ = without_negations(node)
        if is_junction(inner):
            pending += inner.right, inner.left
        elif node.type not in _SELF_EVIDENT:
            yield node


def conditions_in(module: Module) -> Iterator[tuple[Node, Kind]]:
    """Those of the code that can run on a bar. One may come twice."""
    tests = [node.test for node in module.nodes(*_TESTING) if node.test]
    for node in module.nodes("LogicalExpression", "BinaryExpression", "UnaryExpression"):
        is_boolean = is_junction(node) or is_negation(node) or node.operator in COMPARISONS
        if is_boolean and not is_junction(node.parent) and not is_negation(node.parent):
            is_statement = is_junction(node) and node.parent.type == "ExpressionStatement"
            tests.append(node.left if is_statement else node)
    yield from ((node, "test") for test in tests if test.function for node in operands(test))
    yield from ((node, "case") for node in module.nodes("SwitchCase") if node.test and node.function)
    yield from ((node, "loop") for node in module.nodes("ForOfStatement", "ForInStatement") if node.function)


def _parts(condition: Node) -> Iterator[Node]:
    pending = [condition]
    while pending:
        node = pending.pop()
        is_comparison = node.type == "BinaryExpression" and node.operator in COMPARISONS
        is_sign = node.type == "UnaryExpression" and node.operator in "+-"
        is_evident = node.type in _NO_PARTS or (is_sign and node.argument.type == "Literal")
        if (is_evident and not is_price(node)) or (
            node.type == "Identifier" and node.name in ("ctx", "undefined", "NaN")
        ):
            continue
        if node is not condition and not is_comparison:
            yield node
        if node.type == "BinaryExpression" or is_sign or is_negation(node):
            pending += reversed(node.children())
        elif node.type == "CallExpression" and (_is_math(node) or node is without_negations(condition)[0]):
            pending += reversed(node.arguments)


def is_price(node: Node) -> bool:
    """Whether it is the "close" of `ctx.ta.crossover("close", average)`, or the like."""
    if node.type != "Literal" or node.value not in _PRICES or node.parent.type != "CallExpression":
        return False
    callee = node.parent.callee
    if member_name(callee) not in CROSSES or member_name(callee.object) != "ta":
        return False
    return getattr(callee.object.object, "name", None) == "ctx"


def _is_math(call: Node) -> bool:
    return call.callee.type == "MemberExpression" and getattr(call.callee.object, "name", None) == "Math"


def trace(
    sites: Collection[Site], mode: Literal["bar", "funnel"], program: Rewriting, module: Module
) -> Iterator[Wrap]:
    """Reports the result of each site. In the mode "bar", the values of its parts as well."""
    tracer = _Tracer(program, with_parts=mode == "bar")
    marker = _unused_comment(program)
    if module is program.modules[0]:
        count = max((site.number for site in sites), default=-1) + 1
        settings = f'"{mode}", {count}, "{marker}", (on) => {{ {tracer.on} = on; }}'
        program.preamble.own(f"{program.hooks}.connect({settings});\n")
    # The markers let the runtime take the added code out of a function's text.
    edits = list(_edits(tracer, module, [site for site in sites if site.module is module]))
    if any(site.kind == "call" for site in sites):
        edits += [edit for statement in module.nodes("TryStatement") for edit in tracer.unwinding(statement)]
    for edit in edits:
        yield edit._replace(before=f"{marker}{edit.before}{marker}", after=f"{marker}{edit.after}{marker}")


def _unused_comment(program: Rewriting) -> str:
    """The digest of a text is not in that text. The space keeps a division from becoming a comment."""
    digest = hashlib.sha256()
    for module in program.modules:
        digest.update(module.text.encode(errors="replace"))
    return f" /*{digest.hexdigest()[:20]}*/"


def _edits(tracer: "_Tracer", module: Module, sites: list[Site]) -> Iterator[Wrap]:
    # Of two wraps on one span the earlier is outside, and a part can be a condition or a call too.
    expressions = [edit for site in sites for edit in tracer.parts(site)]
    expressions += [tracer.test(site) for site in sites if site.kind == "test"]
    expressions += [tracer.call(site) for site in sites if site.kind == "call"]
    for site in sites:
        if site.kind in ("loop", "case"):
            yield from tracer.loop(site) if site.kind == "loop" else tracer.case(site)
    starts = {edit.start for edit in expressions}
    for statement in module.nodes("ExpressionStatement"):
        # A parenthesis at the start of a statement could call the line before.
        if statement.start in starts:
            yield wrap(statement.expression, "0, ", "")
    yield from expressions


class _Tracer:
    def __init__(self, program: Rewriting, *, with_parts: bool) -> None:
        self.on = program.variable("watched", "null")
        self._held = program.variable("held", "null")
        self._program = program
        self._with_parts = with_parts
        self._discriminants: dict[Node, str] = {}

    def _around(self, node: Node, first: str, then: str) -> Wrap:
        """`then` can read the node's value, as no code of the author's runs before it is handed on."""
        parent, held = node.parent, self._held
        origin = node.start
        # An engine may place a call's failure at its last argument.
        if parent.type in ("CallExpression", "NewExpression") and parent.arguments[-1:] == [node]:
            is_method = parent.callee.type == "MemberExpression"
            origin = parent.callee.property.start if is_method else parent.start
        return wrap(node, f"({first}{held} = (", f"), {self.on} && {then}, {held})", origin)

    def _hook(self, name: str, site: Site, *values: object) -> str:
        return f"{self._program.hook(name)}({', '.join(map(str, (site.number, *values)))})"

    def _result(self, site: Site, value: str) -> str:
        return self._hook("noteResult" if self._with_parts else "markResult", site, value)

    def parts(self, site: Site) -> Iterator[Wrap]:
        for index, part in enumerate(site.parts if self._with_parts and site.kind == "test" else ()):
            note = self._hook("notePrice" if is_price(part) else "notePart", site, index, self._held)
            yield self._around(part, "", f"{self.on}[{site.number}] && {note}")

    def test(self, site: Site) -> Wrap:
        begin = f"{self.on} && {self.on}[{site.number}] && {self._hook('beginTest', site)}, "
        return self._around(site.node, begin * self._with_parts, self._result(site, self._held))

    def call(self, site: Site) -> Wrap:
        enter = f"{self.on} && {self._hook('enterCall', site)}, "
        return self._around(site.node, enter, self._hook("leaveCall", site))

    def unwinding(self, statement: Node) -> Iterator[Wrap]:
        """A throw skips `leaveCall`, so the code that handles it goes back to the calls of its `try`."""
        calls, hook = f"{self._program.prefix}calls", self._program.hook
        yield wrap(statement, f"{{ const {calls} = {self.on} && {hook('currentCalls')}(); ", "}")
        for block in filter(None, [statement.handler and statement.handler.body, statement.finalizer]):
            yield wrap(block, f"{{ {calls} && {hook('resumeCalls')}({calls}); ", "}")

    def case(self, site: Site) -> Iterator[Wrap]:
        switch = site.node.parent
        if switch not in self._discriminants:
            name = self._discriminants[switch] = f"{self._program.prefix}switched{site.number}"
            yield wrap(switch, f"{{ let {name}; ", "}")
            yield wrap(switch.discriminant, f"{name} = (0, ", ")")
        name = self._discriminants[switch]
        note = self._hook("noteCase", site, name, self._held)
        if site.node.test.type not in FUNCTIONS | {"ClassExpression"}:
            then = note if self._with_parts else self._result(site, f"{name} === {self._held}")
            yield self._around(site.node.test, "", then)

    def loop(self, site: Site) -> Iterator[Wrap]:
        """For a `for` over items, or the statement `list.forEach(function)`."""
        loop = statement = site.node
        turned = f"{self._program.prefix}turned{site.number}"
        first = f"{self.on} && !{turned} && {self._result(site, f'{turned} = true')}"
        while statement.parent.type == "LabeledStatement":
            statement = statement.parent
        never = f"{self.on} && !{turned} && {self._result(site, 'false')}"
        yield wrap(statement, f"{{ let {turned} = false; ", f";{never}; }}")
        if loop.type != "ExpressionStatement":
            yield wrap(loop.body, f"{{ {first}; ", "}")
        elif (body := loop.expression.arguments[0].body).type == "BlockStatement":
            yield wrap(body, f"{{ {first}; ", "}")
        else:
            yield wrap(body, f"({first}, ", ")")


def hand_over_probe(program: Rewriting, module: Module) -> Iterator[Wrap]:
    """Gives the runtime the function that is the entry's last statement."""
    if module is program.modules[-1]:
        yield wrap(module.tree.body[-1].expression, f"{program.hooks}.setProbe(", ")")
