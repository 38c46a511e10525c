"""The filters of both architectures, run in a small BPF interpreter, with call numbers from libseccomp."""

import ctypes
import ctypes.util
import struct

import pytest

from onbar.sandbox.child.seccomp import build_filter, build_v8_filter

ALLOW, TRAP, KILL_PROCESS = 0x7FFF0000, 0x00030000, 0x80000000
HARMLESS = {
    "read", "write", "brk", "mmap", "mremap", "munmap", "madvise", "clock_gettime", "gettimeofday",
    "setitimer", "prlimit64", "futex", "rt_sigreturn", "restart_syscall", "exit_group",
}  # fmt: skip
FOR_V8 = {"mprotect", "getpid", "gettid", "sched_yield", "rt_sigprocmask", "sigaltstack", "exit"}
FILTERS = {"quickjs": lambda machine: build_filter(machine, trap_mmap=False), "v8": build_v8_filter}


@pytest.fixture(scope="module")
def libseccomp():
    path = ctypes.util.find_library("seccomp")
    if path is None:
        pytest.skip("libseccomp, the source of the expected numbers, is not installed")
    library = ctypes.CDLL(path)
    library.seccomp_arch_resolve_name.restype = ctypes.c_uint32
    library.seccomp_syscall_resolve_num_arch.restype = ctypes.c_char_p
    return library


@pytest.fixture(params=["x86_64", "aarch64"])
def machine(request):
    return request.param


def verdict(program, architecture, number, arguments=()):
    data = struct.pack("<IIQ6Q", number, architecture, 0, *arguments, *[0] * (6 - len(arguments)))
    instructions = list(struct.iter_unpack("<HBBI", program))
    at = accumulator = 0
    while True:
        code, if_equal, otherwise, constant = instructions[at]
        at += 1
        if code == 0x06:
            return constant
        if code == 0x20:
            (accumulator,) = struct.unpack_from("<I", data, constant)
        else:
            assert code == 0x15
            at += if_equal if accumulator == constant else otherwise


@pytest.mark.parametrize("engine", FILTERS)
def test_only_the_listed_calls_can_pass(libseccomp, machine, engine):
    program = FILTERS[engine](machine)
    architecture = libseccomp.seccomp_arch_resolve_name(machine.encode())
    passing = {
        libseccomp.seccomp_syscall_resolve_num_arch(architecture, number).decode()
        for number in range(1024)
        for arguments in [(), (0, 128), (0, 0, 4), (1, 0, 0, 0x22)]
        if verdict(program, architecture, number, arguments) != KILL_PROCESS
    }
    assert passing == HARMLESS | (FOR_V8 if engine == "v8" else set())


@pytest.mark.parametrize("engine", FILTERS)
def test_no_call_passes_under_another_convention(libseccomp, machine, engine):
    program = FILTERS[engine](machine)
    own = libseccomp.seccomp_arch_resolve_name(machine.encode())
    others = [libseccomp.seccomp_arch_resolve_name(name) for name in (b"x86", b"arm")]
    x32_bit = 0x40000000
    verdicts = {verdict(program, other, number) for other in others for number in range(512)}
    verdicts |= {verdict(program, own, number | x32_bit) for number in range(600)}
    assert verdicts == {KILL_PROCESS}


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("read", [0], ALLOW),
        ("read", [3], KILL_PROCESS),
        ("write", [1], KILL_PROCESS),
        ("mmap", [0, 4096, 3], TRAP),
        ("mmap", [0, 4096, 7], KILL_PROCESS),
        ("madvise", [0, 4096, 100], KILL_PROCESS),
        ("prlimit64", [1], KILL_PROCESS),
        ("futex", [0, 6 | 128], KILL_PROCESS),
    ],
)
def test_arguments_are_checked(libseccomp, machine, name, arguments, expected):
    architecture = libseccomp.seccomp_arch_resolve_name(machine.encode())
    number = libseccomp.seccomp_syscall_resolve_name_arch(architecture, name.encode())
    assert verdict(build_filter(machine, trap_mmap=True), architecture, number, arguments) == expected


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("mmap", [1 << 40, 4096, 7, 0x22], ALLOW),
        ("mmap", [0, 4096, 0, 0x4022], ALLOW),
        ("mmap", [0, 4096, 3, 0x22], TRAP),
        ("mmap", [1 << 40, 4096, 3, 0x122], KILL_PROCESS),
        ("mmap", [1 << 40, 4096, 3, 0x02], KILL_PROCESS),
        ("prctl", [0x53564D41], 0x00050000 | 22),
        ("read", [2], KILL_PROCESS),
    ],
)
def test_v8s_arguments_are_checked(libseccomp, machine, name, arguments, expected):
    architecture = libseccomp.seccomp_arch_resolve_name(machine.encode())
    number = libseccomp.seccomp_syscall_resolve_name_arch(architecture, name.encode())
    assert verdict(build_v8_filter(machine), architecture, number, arguments) == expected
