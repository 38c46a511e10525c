"""The allow-list of system calls, as a classic BPF program. Built here, so that libseccomp is not needed."""

import ctypes
import errno
import os
import struct
import sys

# AUDIT_ARCH_* of linux/audit.h. The same number means another call under another convention.
ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

# Numbers on x86_64 and on aarch64.
SYSTEM_CALLS = {
    "read": (0, 63),
    "write": (1, 64),
    "brk": (12, 214),
    "mmap": (9, 222),
    "mremap": (25, 216),
    "munmap": (11, 215),
    "madvise": (28, 233),
    "clock_gettime": (228, 113),
    "gettimeofday": (96, 169),
    "setitimer": (38, 103),
    "prlimit64": (302, 261),
    "futex": (202, 98),
    "rt_sigreturn": (15, 139),
    "restart_syscall": (219, 128),
    "exit_group": (231, 94),
}

# What V8 needs beyond those: to compile, and for the threads that Deno has started to end.
V8_SYSTEM_CALLS = {
    "mprotect": (10, 226),
    "prctl": (157, 167),
    "getpid": (39, 172),
    "gettid": (186, 178),
    "sched_yield": (24, 124),
    "rt_sigprocmask": (14, 135),
    "sigaltstack": (131, 132),
    "exit": (60, 93),
}
SECCOMP_CALL = {"x86_64": 317, "aarch64": 277}

WIRE = 0
"""A jailed worker's only descriptor."""

ALLOW, TRAP, KILL = 0x7FFF0000, 0x00030000, 0x80000000
REFUSE = 0x00050000 | errno.EINVAL
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 22, 38, 2

# For a call: which argument is looked at, and the values it may have. Each of these is a C int.
_RESTRICTIONS = {
    "read": (0, [WIRE]),
    "write": (0, [WIRE]),
    # Never executable: PROT_NONE, or PROT_READ | PROT_WRITE.
    "mmap": (2, [0, 3]),
    # MADV_DONTNEED, MADV_FREE.
    "madvise": (2, [4, 8]),
    # Real time, monotonic, and its own two processor clocks. Other ids read other processes' clocks.
    "clock_gettime": (0, [0, 1, 2, 3]),
    # Its own limits. Without capabilities it can only lower the hard ones.
    "prlimit64": (0, [0]),
    # Private waits and wakes. The priority-inheriting kinds have a long record of kernel bugs.
    "futex": (1, [128, 129, 137, 393]),
}

_PRIVATE_ANONYMOUS, _FIXED, _NO_RESERVE = 0x22, 0x10, 0x4000
_V8_RESTRICTIONS = _RESTRICTIONS | {
    # Standard error is a pipe to the warm parent, where V8 says why it gave up.
    "write": (0, [WIRE, 2]),
    # Shared mappings, and those that grow down, would not count against RLIMIT_DATA.
    "mmap": (3, [_PRIVATE_ANONYMOUS | more for more in (0, _FIXED, _NO_RESERVE, _FIXED | _NO_RESERVE)]),
    # MADV_DONTFORK, MADV_DONTDUMP and MADV_DODUMP too.
    "madvise": (2, [4, 8, 10, 16, 17]),
    # A thread that ends waits for the one before it, by a wait that is not private.
    "futex": (1, [*_RESTRICTIONS["futex"][1], 0, 265]),
    # PR_SET_VMA, by which V8 names its mappings. It is refused, which V8 ignores.
    "prctl": (0, [0x53564D41]),
}

_Instruction = tuple[int, int, int, int]


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def build_filter(machine: str, *, trap_mmap: bool) -> bytes:
    """Anything that is not listed kills the process. `trap_mmap` raises SIGSYS for mmap: see heap.py."""
    actions = {"mmap": TRAP} if trap_mmap else {}
    verdicts = {name: _verdict(_RESTRICTIONS.get(name), actions.get(name, ALLOW)) for name in SYSTEM_CALLS}
    return _assemble(machine, verdicts)


def build_v8_filter(machine: str) -> bytes:
    verdicts = {
        name: _verdict(_V8_RESTRICTIONS.get(name), REFUSE if name == "prctl" else ALLOW)
        for name in SYSTEM_CALLS | V8_SYSTEM_CALLS
    }
    # V8 suggests an address, or only reserves. Any other mapping is malloc's last resort: see heap.py.
    verdicts["mmap"][:0] = [
        (_LOAD, 0, 0, _ARGUMENTS + 8 * 3),
        (_JUMP_IF_EQUAL, 0, 5, _PRIVATE_ANONYMOUS),
        (_LOAD, 0, 0, _ARGUMENTS),
        (_JUMP_IF_EQUAL, 0, 3, 0),
        (_LOAD, 0, 0, _ARGUMENTS + 4),
        (_JUMP_IF_EQUAL, 0, 1, 0),
        (_RETURN, 0, 0, TRAP),
    ]
    return _assemble(machine, verdicts)


def _assemble(machine: str, verdicts: dict[str, list[_Instruction]]) -> bytes:
    column, numbers = list(ARCHITECTURES).index(machine), SYSTEM_CALLS | V8_SYSTEM_CALLS
    program: list[_Instruction] = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_JUMP_IF_EQUAL, 1, 0, ARCHITECTURES[machine]),
        (_RETURN, 0, 0, KILL),
        (_LOAD, 0, 0, _NUMBER),
    ]
    for name, verdict in verdicts.items():
        program += [(_JUMP_IF_EQUAL, 0, len(verdict), numbers[name][column]), *verdict]
    program.append((_RETURN, 0, 0, KILL))
    return b"".join(struct.pack("<HBBI", *instruction) for instruction in program)


def _verdict(restriction: tuple[int, list[int]] | None, action: int) -> list[_Instruction]:
    if restriction is None:
        return [(_RETURN, 0, 0, action)]
    argument, values = restriction
    tests = [(_JUMP_IF_EQUAL, len(values) - index, 0, value) for index, value in enumerate(values)]
    return [(_LOAD, 0, 0, _ARGUMENTS + 8 * argument), *tests, (_RETURN, 0, 0, KILL), (_RETURN, 0, 0, action)]


def install_filter(instructions: bytes) -> None:
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    program = _Program(len(instructions) // 8, instructions)
    prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))


def jail_obstacle() -> str | None:
    """Why this machine cannot have the jail, if it cannot. It changes nothing in the calling process."""
    if sys.platform != "linux":
        return f"it needs Linux, and this is {sys.platform}"
    machine = os.uname().machine
    if machine not in ARCHITECTURES or sys.maxsize < 1 << 32:
        return f"it needs a 64-bit Python on x86_64 or aarch64, and this machine is {machine}"
    if not os.access("/proc/self/statm", os.R_OK):
        return "it needs /proc, which is not mounted"
    try:
        prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, 0)
    except OSError as error:
        # A kernel that takes filters gets as far as finding that this one is missing.
        if error.errno != errno.EFAULT:
            return f"the kernel refuses seccomp filters ({error.strerror})"
    return None


def prctl(option: int, first: int, second: int = 0) -> None:
    check(libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))))


def check(result: int) -> None:
    if result != 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))


if sys.platform == "linux":
    libc = ctypes.CDLL(None, use_errno=True)
