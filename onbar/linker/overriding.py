"""Lets a script's own object have a property that is named like a method of a built-in.

The built-ins are frozen, and JavaScript refuses an assignment to a name that a frozen prototype has:
`this.values = []` would fail in a subclass of Array. Accessors on the prototypes would cure that, but would
slow every call of a method. So the few assignments that could meet such a name go through a hook.
"""

import re
from collections.abc import Iterator

from onbar.linker.edits import Edit, Replace, wrap
from onbar.linker.estree import Node, is_written
from onbar.linker.module import Module
from onbar.linker.rewriting import Rewriting

# A test compares these with the methods of the engine's classes.
_METHOD = re.compile(
    r"""(get|set|to|from|find|trim|transfer|slice|zip|reduce|match|replace|parse|flat|for|pad)([A-Z]\w*)?
    |is(Array|DisjointFrom|Error|Extensible|Finite|Frozen|Integer|NaN|SafeInteger|Sealed|SubsetOf)?
    |isSupersetOf|isView|isWellFormed|UTC|add|adopt|anchor|apply|asIntN|asUintN|assign|at|big|bind|blink|bold
    |call|captureStackTrace|charAt|charCodeAt|chunks|clear|codePointAt|compile|concat|constructor|copyWithin
    |create|defer|defineProperties|defineProperty|delete|difference|dispose|drop|endsWith|entries|escape|every
    |exec|fill|filter|fixed|fontcolor|fontsize|freeze|groupBy|has|hasOwn|includes|indexOf|intersection|italics
    |join|keyFor|keys|lastIndexOf|link|localeCompare|map|move|normalize|now|of|pop|preventExtensions|push|raw
    |repeat|resize|reverse|seal|search|shift|small|some|sort|splice|split|startsWith|strike|sub|subarray
    |substr|substring|sup|symmetricDifference|take|test|union|unshift|use|valueOf|values|windows|with""",
    re.VERBOSE,
)


def allow_overriding(program: Rewriting, module: Module) -> Iterator[Edit]:
    subclasses = [
        node.body for node in module.nodes("ClassDeclaration", "ClassExpression") if node.superClass
    ]
    in_subclass = {each.value for body in subclasses for each in body.body if each.type == "MethodDefinition"}
    for member in module.nodes("MemberExpression"):
        if not is_written(member) or not _may_name_a_method(member, member.function in in_subclass):
            continue
        owner, key = member.object, member.property
        yield wrap(member, f" new {program.hook('Reference')}((", ")).value", member.start)
        if member.start < owner.start:
            yield Replace(member.start, owner.start, "")
        yield Replace(owner.end, key.start, "), (")
        if not member.computed:
            yield Replace(key.start, key.end, f'"{key.name}"')
        if key.end < member.end:
            yield Replace(key.end, member.end, "")


def _may_name_a_method(member: Node, is_in_subclass: bool) -> bool:
    key = member.property
    if member.object.type == "Super" or key.type == "PrivateIdentifier":
        return False
    if not member.computed:
        return bool(_METHOD.fullmatch(key.name))
    if key.type == "Literal":
        return isinstance(key.value, str) and bool(_METHOD.fullmatch(key.value))
    is_symbol = key.type == "MemberExpression" and getattr(key.object, "name", None) == "Symbol"
    # Any other computed key is nearly always an index, and must stay quick.
    return is_symbol or (is_in_subclass and member.object.type == "ThisExpression")
