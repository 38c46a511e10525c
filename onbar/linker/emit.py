"""Runs the passes over the modules, and writes the program."""

from collections.abc import Sequence

from onbar.core.memory import Charge
from onbar.linker.exports import Exports
from onbar.linker.guards import GUARDS
from onbar.linker.linking import Linking
from onbar.linker.module import Module
from onbar.linker.program import Program, ProgramWriter
from onbar.linker.rewriting import Pass, Rewriting
from onbar.linker.target import Target


def emit(
    modules: list[Module], exports: Exports, target: Target, passes: Sequence[Pass], charge: Charge
) -> Program:
    """A function that takes the hooks, runs the modules in order, and returns the last one's onBar."""
    program, body = Rewriting(modules, exports, charge), ProgramWriter(charge)
    linking = Linking(program)
    for module in modules:
        # Workarounds come last, since they must know which calls the other passes have replaced.
        edits = [edit for each in (*GUARDS, *passes, *target.workarounds) for edit in each(program, module)]
        linking.write(body, module, edits)
    head = f'(function ({program.hooks}) {{ "use strict";\n'
    tail = f"return {linking.on_bar()};\n}})"
    pieces = [(head, None), *program.preamble.pieces, *body.pieces, (tail, None)]
    return Program(pieces, program.sites, target.blank_lines, target.column_encoding, target.line_end)
