"""What must be so for a piece of code to run within its function, in terms of traced results."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from onbar.checks.analysis.dataflow import DataFlow, returned_value
from onbar.checks.analysis.syntax import key_name, method_name, truth
from onbar.linker.estree import FUNCTIONS, LOOPS, Node
from onbar.linker.tracing import COMPARISONS, CROSSES, is_junction, is_negation, operands, without_negations
from onbar.runtime.explaining.sites import Sites

_JUMPS = ("ReturnStatement", "ThrowStatement", "BreakStatement", "ContinueStatement")
_LABEL = re.compile(r"(?:break|continue)\s+([\w$]+)")
_MOST_INDIRECTIONS = 8
_PREDICATES = (*CROSSES, "rising", "falling", "has", "includes")

Marks = frozenset[int]
"""Results of sites: twice a site's number, plus one for true."""


@dataclass(frozen=True)
class Gate:
    node: Node
    needs: bool
    passes: Marks
    fails: Marks
    is_veto: bool = False
    """Whether failing once on a bar is final, as with a return from inside a loop."""
    repeats: bool = False
    """Whether it only tests a variable or a helper whose own conditions are the gates before it."""

    def negated(self) -> "Gate":
        return Gate(self.node, not self.needs, self.fails, self.passes)


class Gates:
    def __init__(self, dataflow: DataFlow, sites: Sites) -> None:
        self._dataflow = dataflow
        self._sites = sites
        self._spend = dataflow.budget.spend
        self._exits: dict[Node, list[tuple[Node, Node]]] = defaultdict(list)
        """By block: each jump that leaves it, with the block's statement that holds the jump."""
        for jump in sorted(dataflow.nodes(*_JUMPS), key=lambda node: node.start):
            node = jump
            while node.parent is not node and not self._ends_at(jump, node):
                self._spend()
                if node.parent.type in ("BlockStatement", "SwitchCase"):
                    self._exits[node.parent].append((jump, node))
                node = node.parent

    def _ends_at(self, jump: Node, node: Node) -> bool:
        """Whether the jump goes no further out than this node's parent."""
        parent = node.parent
        if parent.type in FUNCTIONS or jump.type == "ReturnStatement":
            return parent.type in FUNCTIONS
        if jump.type == "ThrowStatement":
            return parent.type == "TryStatement" and node is parent.block and parent.handler is not None
        if label := _LABEL.match(self._sites.source(jump)):
            labelled = parent.type == "LabeledStatement"
            return labelled and self._sites.source(parent).partition(":")[0].strip() == label[1]
        return parent.type in LOOPS or (parent.type, jump.type) == ("SwitchStatement", "BreakStatement")

    def before(self, node: Node, depth: int = 0) -> list[Gate]:
        """In the order in which they are met."""
        levels: list[list[Gate]] = []
        while node.parent is not node and node.parent.type not in FUNCTIONS:
            exits = self._exits.get(node.parent, ())
            self._spend(1 + len(exits))
            earlier = [each for each in exits if each[1].end <= node.start]
            levels.append([gate for jump, holder in earlier for gate in self._past(jump, holder, depth)])
            if own := self._own(node):
                levels.append(self.split(own, depth))
            node = node.parent
        if loop := _for_each(node.parent):
            levels.append([self._whether(loop, self._sites.add(loop, "loop"))])
        return [gate for level in reversed(levels) for gate in level]

    def _past(self, jump: Node, holder: Node, depth: int) -> list[Gate]:
        """For the statements after `holder`, which the jump would skip."""
        node, around, in_loop = jump, list[Gate](), False
        while node is not holder:
            self._spend()
            around += filter(None, [self._own(node)])
            node = node.parent
            in_loop = in_loop or node.type in LOOPS
        if not around:
            return []
        if len(around) == 1 and not in_loop:
            return self.split(around[0].negated(), depth)
        passes = frozenset(mark for gate in around for mark in gate.fails)
        return [replace(around[0].negated(), passes=passes, is_veto=in_loop)]

    def _own(self, node: Node) -> Gate | None:
        """What the node's parent tests before it runs the node."""
        parent = node.parent
        match parent.type:
            case "IfStatement" | "ConditionalExpression" if node is not parent.test:
                return self.test(parent.test, node is parent.consequent)
            case "LogicalExpression" if node is parent.right and is_junction(parent):
                return self.test(parent.left, parent.operator == "&&")
            case "WhileStatement" | "ForStatement" if node is parent.body and parent.test:
                return self.test(parent.test, True)
            case "ForOfStatement" | "ForInStatement" if node is parent.body:
                return self._whether(parent, self._sites.add(parent, "loop"))
            case "SwitchCase" if node is not parent.test:
                return self._case(parent)
        return None

    def _whether(self, node: Node, site: int) -> Gate:
        return Gate(node, True, frozenset([2 * site + 1]), frozenset([2 * site]))

    def _case(self, case: Node) -> Gate | None:
        cases = case.parent.cases
        self._spend(len(cases))
        first = index = cases.index(case)
        while first and not _always_jumps(cases[first - 1].consequent):
            first -= 1
        entered = cases[first : index + 1]
        matches = {each: 2 * self._sites.add(each, "case") + 1 for each in cases if each.test}
        if not matches:
            return None
        passes = {matches[each] for each in entered if each.test}
        if any(each.test is None for each in entered):
            none_matched = list(matches.values())[-1] - 1
            return Gate(
                case, True, frozenset({*passes, none_matched}), frozenset({*matches.values()} - passes)
            )
        earlier = {matches[each] for each in cases[:first] if each.test}
        return Gate(case, True, frozenset(passes), frozenset({*earlier, matches[case] - 1}))

    def test(self, test: Node, needs: bool) -> Gate | None:
        """None for a literal."""
        passes, fails = self._marks(test, needs), self._marks(test, not needs)
        return Gate(test, needs, passes, fails) if passes or fails else None

    def _marks(self, test: Node, result: bool) -> Marks:
        """The results of operands with which the test ends, and has this result."""
        marks, pending = set[int](), [(test, result)]
        while pending:
            self._spend()
            node, wanted = pending.pop()
            inner, is_negated = without_negations(node)
            if not is_junction(inner):
                marks.update(2 * self._sites.add(each, "test") + wanted for each in operands(node))
                continue
            wanted ^= is_negated
            pending.append((inner.right, wanted))
            if wanted != (inner.operator == "&&") or truth(inner.right) is wanted:
                pending.append((inner.left, wanted))
        return frozenset(marks)

    def split(self, whole: Gate, depth: int = 0) -> list[Gate]:
        """One gate for each operand that must have a certain result, through variables and helpers."""
        if whole.node.type.endswith(("Statement", "Case")):
            return [whole]
        gates, pending = list[Gate](), [(whole.node, whole.needs)]
        while pending:
            node, needs = pending.pop()
            inner, is_negated = without_negations(node)
            if is_junction(inner) and (needs ^ is_negated) == (inner.operator == "&&"):
                pending += (inner.right, needs ^ is_negated), (inner.left, needs ^ is_negated)
            elif gate := self.test(node, needs):
                behind = (
                    self._behind(inner, needs ^ is_negated, depth + 1) if depth < _MOST_INDIRECTIONS else []
                )
                gates += [*behind, replace(gate, repeats=bool(behind))]
        return gates

    def _behind(self, node: Node, needs: bool, depth: int) -> list[Gate]:
        if value := self._constant(node):
            gate = self.test(value, needs)
            return self.split(gate, depth) if gate else []
        functions = self._dataflow.functions(node.callee) if node.type == "CallExpression" else []
        # The results inside a helper that several places call may belong to any of them.
        if len(functions) != 1 or len(self._dataflow.graph.callers.get(functions[0], ())) != 1:
            functions = self._computes(node)
        if len(functions) != 1:
            return []
        results = self._dataflow.returns.get(functions[0], [])
        self._spend(len(results))
        fitting = [each for each in results if truth(returned_value(each)) is not (not needs)]
        may_fall_off = functions[0].body.type == "BlockStatement" and not _always_jumps(
            functions[0].body.body
        )
        if len(fitting) != 1 or functions[0].generator or (may_fall_off and not needs):
            return []
        value = returned_value(fitting[0])
        gate = self.test(value, needs) if value and self._is_condition(value) else None
        return self.before(fitting[0], depth) + (self.split(gate, depth) if gate else [])

    def _constant(self, node: Node) -> Node | None:
        """The condition that a local variable holds, if it is never assigned again."""
        binding = node.binding
        declarator = binding.identifier.parent if binding else None
        if not binding or not declarator or declarator.type != "VariableDeclarator" or not declarator.init:
            return None
        self._spend(len(binding.references))
        is_local = declarator.function and declarator.id is binding.identifier and not binding.writes
        return declarator.init if is_local and self._is_condition(declarator.init) else None

    def _computes(self, node: Node) -> list[Node]:
        """For `setup.value`, the function that computes that series on each bar, if it gives a verdict."""
        if node.type != "MemberExpression" or key_name(node) != "value":
            return []
        known = self._dataflow.known(node.object)
        call = known[0].call if len(known) == 1 and known[0].path == "series.declare()" else None
        if call is None or not call.arguments or call.arguments[0].type != "ObjectExpression":
            return []
        entries = call.arguments[0].properties
        self._spend(len(entries))
        options = {key_name(entry): entry.value for entry in entries if entry.type == "Property"}
        if "compute" not in options or "timeframe" in options:
            return []
        functions = self._dataflow.functions(options["compute"])
        results = [result for each in functions for result in self._dataflow.returns.get(each, ())]
        self._spend(len(results))
        values = filter(None, map(returned_value, results))
        return functions if any(map(self._is_condition, values)) else []

    def _is_condition(self, node: Node) -> bool:
        is_comparison = node.type == "BinaryExpression" and node.operator in COMPARISONS
        is_verdict = method_name(node) in _PREDICATES or bool(self._dataflow.graph.callees.get(node))
        return is_comparison or is_junction(node) or is_negation(node) or is_verdict

    def causes(self, condition: Node) -> set[int]:
        """The sites of which the latest to be evaluated gave this variable, call or series its result."""
        inner, _ = without_negations(condition)
        tests = list(filter(None, [self._constant(inner)]))
        gates: list[Gate] = []
        for function in (*self._dataflow.graph.callees.get(inner, ()), *self._computes(inner)):
            for result in self._dataflow.returns.get(function, ()):
                tests += filter(None, [returned_value(result)])
                gates += self.before(result, _MOST_INDIRECTIONS)
        found = {mark // 2 for gate in gates for mark in gate.passes | gate.fails}
        return found | set(self._numbers(tests))

    def _numbers(self, tests: list[Node]) -> Iterator[int]:
        for node in (node for test in tests for node in operands(test)):
            self._spend()
            yield self._sites.add(node, "test")


def _always_jumps(statements: list[Node]) -> bool:
    while statements and statements[-1].type == "BlockStatement":
        statements = statements[-1].body
    return bool(statements) and statements[-1].type in _JUMPS


def _for_each(function: Node) -> Node | None:
    """The statement `list.forEach(function)`, where the function is written in place."""
    call = function.parent
    is_callback = (
        function.type in FUNCTIONS and method_name(call) == "forEach" and call.arguments[0] is function
    )
    return call.parent if is_callback and call.parent.type == "ExpressionStatement" else None
