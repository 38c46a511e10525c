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

WIRE = 0
"""A jailed worker's only descriptor."""

ALLOW, TRAP, KILL = 0x7FFF0000, 0x00030000, 0x80000000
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

_Instruction = tuple[int, int, int, int]


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def build_filter(machine: str, *, trap_mmap: bool) -> bytes:
    """Anything that is not listed kills the process. `trap_mmap` raises SIGSYS for mmap: see heap.py."""
    column = list(ARCHITECTURES).index(machine)
    program: list[_Instruction] = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_JUMP_IF_EQUAL, 1, 0, ARCHITECTURES[machine]),
        (_RETURN, 0, 0, KILL),
        (_LOAD, 0, 0, _NUMBER),
    ]
    for name, numbers in SYSTEM_CALLS.items():
        verdict = _verdict(name, TRAP if trap_mmap and name == "mmap" else ALLOW)
        program += [(_JUMP_IF_EQUAL, 0, len(verdict), numbers[column]), *verdict]
    program.append((_RETURN, 0, 0, KILL))
    return b"".join(struct.pack("<HBBI", *instruction) for instruction in program)


def _verdict(name: str, action: int) -> list[_Instruction]:
    if name not in _RESTRICTIONS:
        return [(_RETURN, 0, 0, action)]
    argument, values = _RESTRICTIONS[name]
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
