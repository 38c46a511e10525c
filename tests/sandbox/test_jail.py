"""Python in a jailed worker tries what a broken engine would, on things that the test has set up.

Each attempt is also made in a plain process, where it must succeed: otherwise it would prove nothing.
"""

import ast
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from onbar.core.errors import IsolationError
from onbar.sandbox import Sandbox, WorkerError
from tests.sandbox.support import ask, evaluate, failure, make_sandbox, needs_jail, spawn

pytestmark = [needs_jail, pytest.mark.usefixtures("broken_engines")]


@pytest.fixture(scope="module")
def jailed(broken_engines):
    with Sandbox(require_isolation=True) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def unjailed(broken_engines):
    with make_sandbox("process") as sandbox, spawn(sandbox) as worker:
        yield worker


ATTEMPTS = {
    "read a file": "open(secret).read()",
    "create a file": "open(new, 'w').close()",
    "learn that a file exists": "os.stat(secret)",
    "list a folder": "os.listdir(folder)",
    "delete a file": "os.unlink(secret)",
    "rename a file": "os.rename(secret, new)",
    "truncate a file": "os.truncate(secret, 0)",
    "change a mode": "os.chmod(secret, 0o777)",
    "make a link": "os.symlink(secret, new)",
    "make a file in memory": "os.memfd_create('x')",
    "connect by TCP": "socket.socket().connect(tcp)",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', udp)",
    "connect to a local socket": "socket.socket(socket.AF_UNIX).connect(unix)",
    "make a pipe": "os.pipe()",
    "fork": "os.fork() or os._exit(0)",
    "start a program": "os.spawnv(os.P_WAIT, '/bin/sh', ['sh', '-c', ': > ' + new])",
    "start a thread": "threading.Thread(target=int).start()",
    "signal a process": "os.kill(pid, signal.SIGKILL)",
    "take a handle on a process": "os.pidfd_open(pid)",
    "read another's limits": "resource.prlimit(pid, resource.RLIMIT_NOFILE)",
    "read another's clock": "time.clock_gettime((~pid << 3) | 2)",
    "map executable memory": "mmap.mmap(-1, 4096, prot=mmap.PROT_READ | mmap.PROT_EXEC)",
    "outlive its parent": "libc.prctl(1, 0, 0, 0, 0)",
    "ignore its timer": "libc.signal(signal.SIGPROF, 1)",
    "write to standard error": "os.write(2, b'x')",
}


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_a_broken_engine_is_killed_for_trying_to(jailed, unjailed, targets, attempt):
    source = targets.prelude + ATTEMPTS[attempt]
    before = targets.state()
    error = failure(jailed, source, operation="python")
    assert error.message == "the worker was killed for a system call that the jail forbids"
    assert error.kind == "crash"
    assert targets.state() == before
    assert ask(unjailed, source, "python") == "None"


def test_a_broken_engine_cannot_become_another_program(jailed, targets):
    before = targets.state()
    source = targets.prelude + "os.execv('/bin/sh', ['sh', '-c', ': > ' + new])"
    assert "the jail forbids" in failure(jailed, source, operation="python").message
    assert targets.state() == before


def test_a_broken_engine_cannot_raise_its_limits(jailed):
    for limit in ("AS", "NOFILE", "NPROC", "CORE", "FSIZE"):
        source = f"resource.setrlimit(resource.RLIMIT_{limit}, (-1, -1))"
        assert "not allowed to raise" in failure(jailed, source, operation="python").message


def test_a_broken_engine_that_lifts_its_soft_limit_still_runs_out_of_memory(jailed):
    source = "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1)); bytearray(100 << 20)"
    assert failure(jailed, source, operation="python", memory_mb=8).kind == "memory"


def test_a_broken_engine_that_stops_its_timer_is_killed_by_the_host(jailed):
    with spawn(jailed) as worker, pytest.raises(WorkerError) as caught:
        ask(worker, "signal.setitimer(signal.ITIMER_PROF, 0)\nwhile True: pass", "python", seconds=0.05)
    assert caught.value.kind == "timeout"
    assert worker.cpu_seconds < 1.05
    assert not psutil.pid_exists(worker.pid)


def test_a_worker_has_no_privileges_and_one_descriptor(tmp_path):
    with (tmp_path / "inheritable").open("w") as file, Sandbox() as sandbox:
        os.set_inheritable(file.fileno(), True)
        with spawn(sandbox), spawn(sandbox) as worker:
            status = Path(f"/proc/{worker.pid}/status").read_text()
            for line in ("Seccomp:\t2", "NoNewPrivs:\t1", "CapPrm:\t0000000000000000", "Threads:\t1"):
                assert line in status.splitlines()
            descriptors = Path(f"/proc/{worker.pid}/fd")
            if os.access(descriptors, os.R_OK):
                assert [path.readlink().name[:7] for path in descriptors.iterdir()] == ["socket:"]
            else:
                # Closed to its own user, as a process that may not be dumped is.
                assert descriptors.stat().st_uid == 0


SEARCH_MEMORY = """
libc.memmem.restype = ctypes.c_size_t
libc.memmem.argtypes = ctypes.c_size_t, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t
def holds(head, tail):
    # In two halves, so that the search does not find its own needle.
    for start, end in [*writable, (heap_end, libc.sbrk(0))]:
        while found := libc.memmem(start, end - start, head, len(head)):
            if ctypes.string_at(found + len(head), min(len(tail), end - found - len(head))) == tail:
                return True
            start = found + 1
    return False
result = [holds(b"marker-of-", name) for name in (b"own-run", b"earlier-run", b"other-run", b"host-env")]
"""


def test_a_workers_memory_holds_nothing_of_the_host_or_of_another_run(monkeypatch):
    monkeypatch.setenv("API_KEY", "marker-of-host-env")
    with Sandbox() as sandbox:
        evaluate(sandbox, "globalThis.kept = 'marker-of-earlier-run'")
        with spawn(sandbox) as other:
            ask(other, "globalThis.kept = 'marker-of-other-run'")
            # Use up the workers that were forked before those runs.
            for _ in range(3):
                evaluate(sandbox, "0")
            with spawn(sandbox) as worker:
                ask(worker, "globalThis.kept = 'marker-of-own-run'")
                assert ask(worker, "result = dict(os.environ)", "python") == "{'TZ': 'UTC0'}"
                found = ask(worker, SEARCH_MEMORY, "python")
    assert ast.literal_eval(found) == [True, False, False, False]


@pytest.mark.parametrize(
    ("owner", "name", "value", "reason"),
    [
        (sys, "platform", "darwin", "needs Linux, and this is darwin"),
        (os, "uname", lambda: SimpleNamespace(machine="riscv64"), "this machine is riscv64"),
    ],
)
def test_require_isolation_refuses_where_there_is_no_jail(monkeypatch, owner, name, value, reason):
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, value)
        with pytest.raises(IsolationError, match=reason):
            Sandbox(require_isolation=True)
        assert Sandbox().isolation == "process"
