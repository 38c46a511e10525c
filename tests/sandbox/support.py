import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from unittest import mock

import psutil
import pytest

from onbar.sandbox import Image, Sandbox, WorkerError, pool
from onbar.sandbox.child.seccomp import jail_obstacle

HERE = Path(__file__).parent
EVALUATOR = Image("evaluator", (HERE / "evaluator.js").read_text())

needs_jail = pytest.mark.skipif(jail_obstacle() is not None, reason="this machine has no jail")
ISOLATIONS = [pytest.param("seccomp", marks=needs_jail), "process"]
WITH_V8 = [*ISOLATIONS, pytest.param("v8", marks=needs_jail)]


@contextmanager
def forced(isolation):
    """A Sandbox or Runtime made in here takes the path of macOS and Windows, if that is "process"."""
    obstacle = "the test forbids it" if isolation == "process" else None
    with mock.patch.object(pool, "jail_obstacle", return_value=obstacle):
        yield


def make_sandbox(isolation, **options):
    """The isolation "v8" is the jail, in which `spawn` then starts V8."""
    with forced(isolation):
        sandbox = Sandbox(**options)
    sandbox.engine = "v8" if isolation == "v8" else "quickjs"
    return sandbox


def spawn(sandbox, memory_mb=32, **options):
    return sandbox.spawn(
        replace(EVALUATOR, engine=getattr(sandbox, "engine", "quickjs")), memory_mb=memory_mb, **options
    )


def ask(worker, source, operation="script", seconds=20, max_bytes=1 << 20, **options):
    return worker.call(operation, source, seconds=seconds, max_bytes=max_bytes, **options)


def evaluate(sandbox, source, memory_mb=32, **options):
    with spawn(sandbox, memory_mb) as worker:
        return ask(worker, source, **options)


def failure(sandbox, source, **options):
    """How the source fails. The sandbox must work afterwards."""
    with pytest.raises(WorkerError) as caught:
        evaluate(sandbox, source, **options)
    assert evaluate(sandbox, "6 * 7") == "42"
    return caught.value


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def wait_until_ended(processes):
    wait_until(lambda: all(map(has_ended, processes)))


def watch_descendants():
    """Returns a function that lists the children started from now on, and their own."""
    host = psutil.Process()
    earlier = set(host.children())

    def started():
        found = []
        for child in set(host.children()) - earlier:
            with suppress(psutil.NoSuchProcess):
                found += [child, *child.children()]
        return found

    return started
