"""The passes that every program needs on every engine, so that the language's promises hold."""

from collections.abc import Iterator

from onbar.linker.edits import Edit, Replace, wrap
from onbar.linker.estree import LOOPS
from onbar.linker.module import Module
from onbar.linker.overriding import allow_overriding
from onbar.linker.rewriting import Rewriting


def count_loops(program: Rewriting, module: Module) -> Iterator[Edit]:
    """Each loop counts down and now and then calls the runtime, which reports an endless one at its line."""
    for loop in module.nodes(*LOOPS):
        left = program.variable("countdown", "0")
        tick = f"if (--{left} < 0) {left} = {program.hook('tick')}({program.site(module, loop)});"
        body = loop.body
        if body.type == "BlockStatement":
            yield Replace(body.start, body.start + 1, "{" + tick)
        else:
            yield wrap(body, "{" + tick, "}")


def note_throws(program: Rewriting, module: Module) -> Iterator[Edit]:
    """A thrown value that is no Error has no stack, so the runtime is told where it was thrown."""
    for statement in module.nodes("ThrowStatement"):
        yield wrap(
            statement.argument, f" {program.hook('thrown')}({program.site(module, statement)}, (", "))"
        )


GUARDS = (count_loops, note_throws, allow_overriding)
