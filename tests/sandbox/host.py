"""A host in a process of its own: `host.py SCENARIO ISOLATION`. It prints what the test is to check."""

import multiprocessing
import os
import resource
import signal
import socket
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

from onbar.core.errors import BusyError, UsageError
from onbar.sandbox import Image, Sandbox, WorkerError, pool

IMAGE = Image(
    "evaluator",
    (Path(__file__).parent / "evaluator.js").read_text(),
    "v8" if sys.argv[2:] == ["v8"] else "quickjs",
)


def make_sandbox():
    if sys.argv[2] == "process":
        pool.jail_obstacle = lambda: "the test forbids it"
    return Sandbox(workers=1)


def evaluate(sandbox, source, seconds=20):
    with sandbox.slot(), sandbox.spawn(IMAGE, memory_mb=8) as worker:
        try:
            return worker.call("script", source, seconds=seconds, max_bytes=100)
        except WorkerError as error:
            return error.kind


def report(sandbox, output=1):
    outcomes = [
        evaluate(sandbox, "6 * 7"),
        evaluate(sandbox, "for (;;);", seconds=0.05),
        evaluate(sandbox, "new ArrayBuffer(1e8)"),
    ]
    os.write(output, " ".join(outcomes).encode() + b"\n")


def busy():
    """Leaves a worker spinning and the sandbox open, and exits when standard input closes."""
    sandbox = make_sandbox()
    spinning = threading.Event()

    def spin():
        with sandbox.spawn(IMAGE, memory_mb=8) as worker:
            source = "host.ask(''); for (;;);"
            worker.call("script", source, seconds=60, max_bytes=9, answer=lambda _: spinning.set() or "")

    threading.Thread(target=spin, daemon=True).start()
    spinning.wait()
    print("busy", flush=True)
    sys.stdin.read()


def forked():
    """Forks while it holds the only slot, and a worker."""
    sandbox = make_sandbox()
    with sandbox.slot(), sandbox.spawn(IMAGE, memory_mb=8) as worker:
        worker.call("script", "globalThis.kept = 'kept'", seconds=20, max_bytes=9)
        if (child := os.fork()) == 0:
            report(sandbox)
            try:
                worker.call("script", "kept = 'spoilt'", seconds=20, max_bytes=9)
            except UsageError:
                print("refused", flush=True)
            # Through every `with` block and exit handler, none of which may touch the parent's processes.
            sys.exit()
        os.waitpid(child, 0)
        print(worker.call("script", "kept", seconds=20, max_bytes=9), flush=True)
    report(sandbox)


def daemonic():
    """As a Dask or Celery worker is: multiprocessing lets it have no children."""
    process = multiprocessing.get_context("fork").Process(target=lambda: report(make_sandbox()), daemon=True)
    process.start()
    process.join()


def without_standard_streams():
    output = os.dup(1)
    os.closerange(0, 3)
    report(make_sandbox(), output)


def with_odd_settings():
    for number in (signal.SIGPROF, signal.SIGSYS, signal.SIGIO):
        signal.signal(number, signal.SIG_IGN)
    # A plain worker is the host's own child, so this would discard its exit status.
    if sys.argv[2] == "seccomp":
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPROF, signal.SIGSYS])
    socket.setdefaulttimeout(0.001)
    report(make_sandbox())


def from_a_thread_that_ends():
    sandbox = make_sandbox()
    holder = sandbox.spawn(IMAGE, memory_mb=8)
    workers = []
    thread = threading.Thread(target=lambda: workers.append(holder.__enter__()))
    thread.start()
    thread.join()
    report(sandbox)
    print(workers[0].call("echo", "alive", seconds=20, max_bytes=9))


def loading():
    """Leaves a process evaluating an image that never ends."""
    with make_sandbox().spawn(Image("endless", "for (;;);"), memory_mb=8):
        pass


def short_of_descriptors():
    """Runs out at each step of starting a worker, and then works with room again."""
    sandbox, messages = make_sandbox(), set()
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    for most in range(3, 18):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, limits[1]))
        try:
            with ExitStack() as held:
                for _ in range(20):
                    held.enter_context(sandbox.spawn(IMAGE, memory_mb=8))
        except BusyError as error:
            messages.add(str(error))
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    print(len(messages), "ulimit -n" in messages.pop(), flush=True)
    report(sandbox)


globals()[sys.argv[1]]()
