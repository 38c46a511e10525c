"""Files in; one program, and the way back from it to the author's positions, out."""

from onbar.linker.linker import Linked, Linker
from onbar.linker.loading import load
from onbar.linker.optimizations import OPTIMIZATIONS
from onbar.linker.program import Program

__all__ = ["OPTIMIZATIONS", "Linked", "Linker", "Program", "load"]
