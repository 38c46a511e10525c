"""The frames that the host and a worker exchange. Both sides import this, so it imports nothing of onbar.

A frame is a fixed header and then UTF-8 text, which raw bytes may follow.
Nothing is ever unpickled or evaluated from a worker.
"""

import struct

# From the host: flags, call number, processor seconds, bytes of memory; lengths of operation, text and data.
REQUEST = struct.Struct("<BQdQIII")
EVALUATE = 1
ESCAPED = 2
"""The text is a JSON string, because the binding cannot carry a NUL or a lone surrogate."""

# From a worker: kind, call number, lengths of text and data, bytes in use, peak bytes, processor seconds.
RESPONSE = struct.Struct("<BQIIQQd")
READY, REPLY, ASK, THROWN = range(1, 5)

MAX_ASK_BYTES = 1 << 20
MAX_THROWN_BYTES = 1 << 16

# A worker that passes a limit cannot be relied on to write a frame, so its exit status tells.
EXIT_MEMORY = 31
"""The number of SIGSYS, which the jail's handler passes to `_exit`."""
EXIT_TIMEOUT = 32
EXIT_NO_THREAD = 33
"""A plain worker could not start its threads."""
