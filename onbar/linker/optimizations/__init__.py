"""The passes that only make a program quicker. `Runtime(optimize=False)` leaves them all out."""

from onbar.linker.optimizations.comparisons import describe_comparisons
from onbar.linker.optimizations.constant_options import read_options_once
from onbar.linker.optimizations.empty_loops import skip_empty_loops
from onbar.linker.optimizations.unpacking import unpack_calls
from onbar.linker.rewriting import Pass

OPTIMIZATIONS: tuple[Pass, ...] = (skip_empty_loops, unpack_calls, read_options_once, describe_comparisons)
