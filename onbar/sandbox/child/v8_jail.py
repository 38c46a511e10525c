"""Turns a fresh fork of the warm parent into a Deno process. v8/jail.js finishes the jail from inside.

V8 cannot be forked, so each worker loads the image for itself. The parent is still what kills and reaps it.
"""

import json
import os
import resource
import signal

from onbar.sandbox import wire
from onbar.sandbox.child import seccomp
from onbar.sandbox.child.jail import drop_capabilities

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_ERRORS, _SETTINGS = 2, 3
_OUT_OF_MEMORY = (b"out of memory", b"invalid size error", b"invalid array length", b"invalid table size")


class V8Jail:
    def __init__(self, launch: str, bridge: str, image: str) -> None:
        """`launch` is Deno's command and environment, as JSON."""
        self._command, self._environment = json.loads(launch)
        self._parent = os.getpid()
        machine = os.uname().machine
        settings = {
            "bridge": bridge,
            "image": image,
            "filter": seccomp.build_v8_filter(machine).hex(),
            "seccompCall": seccomp.SECCOMP_CALL[machine],
        }
        self._settings = json.dumps(settings).encode()
        drop_capabilities()

    def enter(self, wire: int, highest_descriptor: int) -> None:
        """Becomes Deno, and returns only by an exception."""
        seccomp.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != self._parent:
            raise ProcessLookupError("the warm parent has ended")
        # Without this, starting a program would give root its capabilities back.
        seccomp.prctl(_PR_SET_NO_NEW_PRIVS, 1)
        os.dup2(wire, seccomp.WIRE)
        os.dup2(_ERRORS, 1)
        os.closerange(_SETTINGS, highest_descriptor + 1)
        settings = os.memfd_create("settings", 0)
        with open(settings, "wb", closefd=False) as file:
            file.write(self._settings)
        os.dup2(settings, _SETTINGS)
        for limit in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE, resource.RLIMIT_MEMLOCK):
            resource.setrlimit(limit, (0, 0))
        os.chdir("/")
        try:
            os.execve(self._command[0], self._command, self._environment)
        except OSError as error:
            os.write(_ERRORS, str(error).encode())
            raise


def exit_status(status: int, last_words: bytes) -> int:
    """V8 aborts when its heap cannot grow, as it does on a fault of its own. Only its message tells which."""
    return wire.EXIT_MEMORY if any(words in last_words for words in _OUT_OF_MEMORY) else status
