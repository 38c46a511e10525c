"""Everything that the host does for V8 alone. stdlib/js/engine/v8.js is the other side."""

from onbar.linker.quickjs import QUICKJS, place_const_assignments
from onbar.linker.target import Target

V8 = Target(
    engine="v8",
    workarounds=(place_const_assignments,),
    blank_lines=QUICKJS.blank_lines,
    line_end="\r\n?|[\n\u2028\u2029]",
)
