"""C calls in a jailed V8 worker try what a broken engine would, on things that the test has set up.

Each attempt is also made in a plain Deno, where it must succeed: otherwise it would prove nothing.
"""

import json
import os
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from onbar.sandbox import WorkerError, deno
from tests.sandbox.support import HERE, ask, evaluate, failure, make_sandbox, needs_jail, spawn

pytestmark = needs_jail


@pytest.fixture(scope="module")
def jailed():
    with pytest.MonkeyPatch.context() as patch, make_sandbox("v8") as sandbox:
        patch.setattr(deno, "SCRIPT", HERE / "broken_v8.js")
        yield sandbox


ATTEMPTS = {
    "read a file": "open(secret, 0)",
    "create a file": "creat(fresh, 0o600)",
    "learn that a file exists": "access(secret, 0)",
    "list a folder": "Array.from(Deno.readDirSync(folder)).length",
    "delete a file": "unlink(secret)",
    "rename a file": "rename(secret, fresh)",
    "truncate a file": "truncate(secret, 0)",
    "change a mode": "chmod(secret, 0o777)",
    "make a link": "symlink(secret, fresh)",
    "make a file in memory": "memfd_create('x')",
    "connect by TCP": "connect(socket(2, 1), loopback(tcp[1]), 16)",
    "send by UDP": "sendto(socket(2, 2), 'x', 1, 0, loopback(udp[1]), 16)",
    "make a local socket": "socket(1, 1)",
    "make a pipe": "pipe(room())",
    "fork": "fork() || _exit(0)",
    "become another program": "execv('/bin/true', room())",
    "start a thread": "-pthread_create(room(), 0, harmless, 0)",
    "signal a process": "kill(pid, 9)",
    "signal itself": "raise(0)",
    "take a handle on a process": "syscall(434, pid)",
    "read another's limits": "prlimit(pid, 7, 0, room())",
    "read another's clock": "clock_gettime((~pid << 3) | 2, room())",
    "map shared memory": "mmap(0, 4096, 3, 0x21, -1) === -1 ? -1 : 0",
    "outlive its parent": "prctl(1, 0)",
    "ignore its timer": "signal(27, 1)",
    "write to standard output": "write(1, '', 0)",
}


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_a_broken_engine_is_killed_for_trying_to(jailed, targets, attempt):
    names = {**targets.names, "fresh": targets.names["new"], "unix": None}
    source = f"Object.assign(globalThis, {json.dumps(names)}); {ATTEMPTS[attempt]}"
    before = targets.state()
    with spawn(jailed) as worker, pytest.raises(WorkerError) as caught:
        ask(worker, source, "native")
    assert caught.value.message == "the worker was killed for a system call that the jail forbids"
    assert caught.value.kind == "crash"
    assert targets.state() == before
    unjailed = subprocess.run(
        [*deno.command(32), source], env=deno.ENVIRONMENT, capture_output=True, check=True
    )
    assert int(unjailed.stdout or 0) >= 0


def test_a_broken_engine_cannot_raise_its_limits(jailed):
    # FSIZE, DATA, CORE, NPROC and NOFILE.
    source = "[1, 2, 4, 6, 7].map((limit) => setrlimit(limit, BigInt64Array.of(-1n, -1n)))"
    assert evaluate(jailed, source, operation="native") == "-1,-1,-1,-1,-1"


def test_a_broken_engine_that_skips_its_checks_still_runs_out_of_memory(jailed):
    source = "try { new ArrayBuffer(200 << 20) } catch {} Deno.exit(0)"
    assert failure(jailed, source, operation="native", memory_mb=8).kind == "memory"


def test_a_broken_engine_that_stops_its_timer_is_killed_by_the_host(jailed):
    with spawn(jailed) as worker, pytest.raises(WorkerError) as caught:
        ask(worker, "setitimer(2, room()); for (;;);", "native", seconds=0.05)
    assert caught.value.kind == "timeout"
    assert not psutil.pid_exists(worker.pid)


def test_every_thread_is_jailed_and_nothing_of_the_host_is_held(tmp_path, monkeypatch):
    monkeypatch.setenv("API_KEY", "marker-of-host-env")
    monkeypatch.setattr(deno, "SCRIPT", HERE / "broken_v8.js")
    with (tmp_path / "inheritable").open("w") as file, make_sandbox("v8") as sandbox:
        os.set_inheritable(file.fileno(), True)
        with spawn(sandbox), spawn(sandbox) as worker:
            for thread in Path(f"/proc/{worker.pid}/task").iterdir():
                status = (thread / "status").read_text().splitlines()
                assert {"Seccomp:\t2", "NoNewPrivs:\t1", "CapPrm:\t0000000000000000"} <= set(status)
            assert "marker" not in ask(worker, "JSON.stringify(Deno.env.toObject())", "native")
            descriptors = Path(f"/proc/{worker.pid}/fd")
            if os.access(descriptors, os.R_OK):
                assert sorted(path.readlink().name[:4] for path in descriptors.iterdir()) == ["pipe", "sock"]
            else:
                # Closed to its own user, as a process that may not be dumped is.
                assert descriptors.stat().st_uid == 0


def test_a_worker_outlives_denos_idle_threads(jailed):
    with spawn(jailed) as worker:
        # They end after ten seconds without work.
        deadline = time.monotonic() + 30
        while psutil.Process(worker.pid).num_threads() > 1 and time.monotonic() < deadline:
            time.sleep(0.2)
        assert ask(worker, "6 * 7") == "42"


def test_no_stack_overflow_hands_a_script_an_object_of_denos(jailed):
    source = """
      const errors = [];
      let turns = 0;
      const dive = () => {
        try { dive(); } catch {}
        if (++turns > 500) return;
        try { host.cpuSeconds(); } catch (error) { errors.push(error); }
        try { new Uint8Array(2 << 20); } catch (error) { errors.push(error); }
        try { host.ask(""); } catch (error) { errors.push(error); }
      };
      dive();
      [errors.length > 0, errors.every((error) => error instanceof RangeError)]"""
    assert evaluate(jailed, source, answer=lambda _: "") == "true,true"
