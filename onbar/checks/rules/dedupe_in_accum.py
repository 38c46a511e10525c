"""A set or map in `ctx.accum` is used to stop an event from repeating.

The runtime cannot count or bound those repeats. Put the key in the payload, and declare
`oncePer: { keys }` on the event instead. A collection whose keys are deleted or turned off one by one, so
that the event can fire again, is left alone: `oncePer` cannot do that.

```js
if (!ctx.accum.seen.has(s.key)) { // declare oncePer: { keys: ["session"] }
  ctx.accum.seen.add(s.key);
  ctx.emit("or_break", { label: "OR break", payload: { session: s.key } });
}
```
"""

from collections import defaultdict
from collections.abc import Iterator

from onbar.checks.analysis.calls import STORING
from onbar.checks.analysis.code import Code
from onbar.checks.analysis.conditions import Guard
from onbar.checks.analysis.syntax import ANY, EQUALITY, ORDERING, is_operator, key_name, method_name, truth
from onbar.checks.finding import Finding
from onbar.linker.estree import Node, is_written
from onbar.linker.problems import clipped

_ASKING = ("has", "get", "includes", "hasOwnProperty", "some", "find")
_REPAIR = 'put the key in the payload, declare oncePer: { keys: ["field"] } on the event, and emit every time'


def check(code: Code) -> Iterator[Finding]:
    emits = code.dataflow.calls("ctx.emit")
    marks = _marks(code) if emits else {}
    call_chains = (
        (chain for call in emits for chain in code.conditions.call_chains(call.node)) if marks else ()
    )
    reported = set()
    for chain in call_chains:
        facts = code.conditions.facts(chain.guards)
        for fact in facts:
            collection = _lacks_key(code, fact)
            for path in _collections(code, collection) if collection else ():
                if fact.test not in reported and _is_marked_too(code, marks.get(path, []), fact, facts):
                    reported.add(fact.test)
                    name = clipped(path.replace(f".{ANY}", "[…]"))
                    yield Finding(fact.test, f"{name} is used to stop an event from repeating", _REPAIR)


def _collections(code: Code, node: Node) -> list[str]:
    return [path for path in code.dataflow.paths(node) if path.startswith("ctx.accum") and "(" not in path]


def _marks(code: Code) -> dict[str, list[Node]]:
    """By collection, where keys are added to it. Those that also lose single keys are left out."""
    marks: dict[str, list[Node]] = defaultdict(list)
    rearmed: set[str] = set()
    for member in code.dataflow.nodes("MemberExpression"):
        name, user = key_name(member), member.parent
        is_call = getattr(user, "callee", None) is member
        is_entry = name == ANY and is_written(member)
        values = user.arguments[1:2] if is_call and name == "set" else []
        values += [user.right] if is_entry and is_operator(user, "=") else []
        is_reset = any(_may_be_off(code, value) for value in values)
        is_deleted = name == ANY and is_operator(user, "delete")
        if is_reset or is_deleted or (is_call and name in ("delete", "splice")):
            rearmed.update(_collections(code, member.object))
        elif is_entry or (is_call and name in STORING):
            for path in _collections(code, member.object):
                marks[path].append(member)
    # A key may also be added by a copy, as in `seen = [...seen, key]`.
    for assignment in code.dataflow.nodes("AssignmentExpression"):
        target = assignment.left
        owners = _collections(code, target.object) if target.type == "MemberExpression" else []
        for path in [f"{owner}.{key_name(target)}" for owner in owners]:
            if any(path in _collections(code, copied) for copied in _copied(assignment.right)):
                marks[path].append(assignment)
    return {path: found for path, found in marks.items() if path not in rearmed}


def _may_be_off(code: Code, value: Node) -> bool:
    """Whether a key can be turned off, as in `above[n] = false` or `above[n] = ctx.close > level`."""
    made = [value, *(origin.node for origin in code.origins.of(value) if origin.node and origin.is_certain)]
    return any(truth(node) is False or is_operator(node, *ORDERING, *EQUALITY) for node in made)


def _copied(value: Node) -> list[Node]:
    if method_name(value) == "concat":
        return [value.callee.object]
    return [part.argument for part in value.children() if part.type == "SpreadElement"]


def _lacks_key(code: Code, fact: Guard) -> Node | None:
    """The collection that a condition finds to lack some key, if it is such a condition."""
    test, holds = fact
    if holds is None:
        return None
    if test.type == "BinaryExpression" and test.operator != "in":
        if method_name(test.left) in ("indexOf", "findIndex"):
            bound = code.origins.number(test.right)
            absent = {"===": -1, "==": -1, "<": 0} if holds else {"!==": -1, "!=": -1, ">": -1, ">=": 0}
            return (
                test.left.callee.object if bound is not None and absent.get(test.operator) == bound else None
            )
        compared = truth(test.right)
        if test.operator not in EQUALITY or compared is None:
            return None
        holds = compared == (holds == test.operator.startswith("="))
        asked = (_asked(code, side.test) for side in code.conditions.facts([Guard(test.left, False)]))
        return None if holds else next(filter(None, asked), None)
    return None if holds else _asked(code, test)


def _asked(code: Code, test: Node) -> Node | None:
    found: Node | None = None
    if is_operator(test, "in"):
        found = test.right
    elif test.type == "MemberExpression" and key_name(test) == ANY:
        found = test.object
    elif method_name(test) in _ASKING:
        found = test.callee.object
    elif test.type == "CallExpression" and test.arguments:
        asks = {"Object.hasOwn()", "Object.prototype.hasOwnProperty()"} & {*code.dataflow.paths(test)}
        found = test.arguments[0] if asks else None
    return found


def _is_marked_too(code: Code, marks: list[Node], fact: Guard, facts: list[Guard]) -> bool:
    """Whether a key is added with the emit. One added for another reason makes a filter, not a dedupe."""
    code.budget.spend(len(facts))
    tests = {known.test for known in facts}
    for chain in (chain for mark in marks for chain in code.conditions.call_chains(mark)):
        if all(guard.test in tests for guard in chain.guards) or fact in code.conditions.facts(chain.guards):
            return True
    return False
