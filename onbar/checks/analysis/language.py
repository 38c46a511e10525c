"""The types and parameters that onbar.d.ts declares, looked up by a path such as "ctx.ta.macd().signal"."""

import re
from functools import cache
from typing import NamedTuple

from onbar.checks.analysis.syntax import ANY
from onbar.stdlib.reference import declarations_file

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_INNERMOST_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>")
_INTERFACE = re.compile(r"^interface (\w+)(?: extends (\w+))?[^\n{]*\{(\n.*?^|[^\n]*)\}", re.M | re.DOTALL)
_GLOBAL = re.compile(r"^declare (?:const|function) (.*)", re.MULTILINE)
_MEMBER = re.compile(r"(\w+)\??(?:\(([^\n;]*)\))?: ([^\n;]+)")
_PARAMETER = re.compile(r"(?:^|, )((?:\.\.\.)?\w+\??):")
# These stand in for the types that the typechecker works out from the manifest.
_GENERIC = {
    "Dependencies": ("IndicatorHandle", "FlowHandle"),
    "Drawn": ("HlineItem", "RangeItem"),
}
_LIST_PICKERS = (ANY, "at()", "find()", "findLast()")


class Member(NamedTuple):
    type: str
    """Of a function, its result's. It never includes null."""
    parameters: tuple[str, ...] | None = None
    """A function's, as they are declared: "n", "options?", "...values"."""


def member_at(path: str) -> Member | None:
    """None where the path leaves what is declared."""
    found = Member("globalThis")
    for step in path.split("."):
        name = step.removesuffix("()")
        if found.type.endswith("[]") and (step in _LIST_PICKERS or step.isdigit()):
            found = Member(found.type.removesuffix("[]"))
        elif found.type == "Dependencies":
            found = Member("Dependency")
        elif found.parameters is None and (member := _interfaces().get(found.type, {}).get(name)):
            found = member if name == step else Member(member.type)
        else:
            return None
    return found


@cache
def _interfaces() -> dict[str, dict[str, Member]]:
    text, count = _COMMENT.sub("", declarations_file()), 1
    while count:
        text, count = _INNERMOST_TYPE_ARGUMENTS.subn("", text)
    declared = {name: (base, _members(body)) for name, base, body in _INTERFACE.findall(text)}

    def with_inherited(name: str) -> dict[str, Member]:
        base, members = declared[name]
        return (with_inherited(base) if base in declared else {}) | members

    found = {name: with_inherited(name) for name in declared}
    found["Dependency"] = found["IndicatorHandle"] | found["FlowHandle"]
    found["Drawn"] = found["HlineItem"] | found["RangeItem"]
    arguments = {"ctx": Member("Ctx"), "htf": Member("TimeframeCtx")}
    return found | {"globalThis": _members("\n".join(_GLOBAL.findall(text))) | arguments}


def _members(text: str) -> dict[str, Member]:
    members = {}
    for found in _MEMBER.finditer(text):
        name, parameters, written = found.groups()
        # The last branch of a conditional type is the one that does not depend on the manifest.
        type = written.rpartition(": ")[2].strip().removesuffix(" | null")
        members[name] = Member(type, None if parameters is None else tuple(_PARAMETER.findall(parameters)))
    return members
