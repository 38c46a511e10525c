"""Stands in for child/start.py: the real worker in the real jail, whose engine also runs Python.

That is the power of a definition that has broken the engine: any system call, any bytes on the wire.
"""

import importlib
import runpy
import sys
from pathlib import Path

# A jailed process can import nothing.
MODULES = ["ctypes", "fcntl", "mmap", "os", "resource", "signal", "socket", "sys", "threading", "time"]

start = runpy.run_path(str(Path(__file__).parents[2] / "onbar/sandbox/child/start.py"))
start["prepare_imports"](sys.argv[2])
scope = {name: importlib.import_module(name) for name in MODULES}

from onbar.sandbox import wire  # noqa: E402
from onbar.sandbox.child.engine import Engine, ScriptError  # noqa: E402

OUTPUT = 0 if sys.argv[1] == "parent" else 1
run_javascript = Engine.call


def frame(kind, body, call=1, length=None, memory=0, cpu=0.0, data=b""):
    length = len(body) if length is None else length
    return wire.RESPONSE.pack(kind, call, length, len(data), memory, memory, cpu) + body + data


def send(data):
    while data:
        data = data[scope["os"].write(OUTPUT, data) :]


def nap(seconds=60):
    lock = scope["threading"].Lock()
    lock.acquire()
    lock.acquire(timeout=seconds)


def enter_knowing_its_memory(jail, *arguments):
    rows = [line.split() for line in Path("/proc/self/maps").read_text().splitlines()]
    spans = [row[0].split("-") for row in rows if row[1].startswith("rw")]
    scope["writable"] = [(int(start, 16), int(end, 16)) for start, end in spans]
    scope["libc"].sbrk.restype = scope["ctypes"].c_size_t
    scope["heap_end"] = scope["libc"].sbrk(0)
    enter(jail, *arguments)


def call(engine, operation, text, flags, data=b""):
    if operation != "python":
        return run_javascript(engine, operation, text, flags, data)
    try:
        exec(text, scope)
    except (OSError, ValueError) as error:
        raise ScriptError(repr(error), "") from None
    return repr(scope.pop("result", None))


scope.update(wire=wire, frame=frame, send=send, nap=nap, libc=scope["ctypes"].CDLL(None))
Engine.call = call
if sys.argv[1] == "parent":
    from onbar.sandbox.child.jail import Jail

    enter, Jail.enter = Jail.enter, enter_knowing_its_memory
start["run"](sys.argv[1], sys.argv[3:])
