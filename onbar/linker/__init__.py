"""Files in; one program, and the way back from it to the author's positions, out."""

from onbar.linker.linker import Linked, Linker
from onbar.linker.loading import load
from onbar.linker.optimizations import OPTIMIZATIONS
from onbar.linker.program import Program
from onbar.linker.quickjs import QUICKJS
from onbar.linker.v8 import V8

TARGETS = {target.engine: target for target in (QUICKJS, V8)}

__all__ = ["OPTIMIZATIONS", "TARGETS", "Linked", "Linker", "Program", "load"]
