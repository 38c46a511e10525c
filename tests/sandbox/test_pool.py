"""Admission, cancellation, and recovery when processes are killed."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from onbar.core.errors import BusyError, CancelledError, UsageError
from onbar.sandbox import Cancellation, Sandbox, WorkerError
from tests.sandbox.support import (
    ask,
    evaluate,
    make_sandbox,
    needs_jail,
    spawn,
    wait_until,
    wait_until_ended,
    watch_descendants,
)

SPIN_AFTER_ASKING = "host.ask(''); for (;;);"


def doing(action):
    """An answer for the worker that first does something."""
    return lambda _question: action() or ""


def queue_up(threads, sandbox, work, cancel=None):
    """Returns once the call is in the line."""

    def take_slot():
        with sandbox.slot(cancel):
            return work()

    waiting = sandbox._admission.calls()
    future = threads.submit(take_slot)
    wait_until(lambda: sandbox._admission.calls() > waiting)
    return future


def test_threads_get_their_own_replies_and_at_most_workers_run(isolation):
    running, counts = set(), []

    def square(number):
        with sandbox.slot():
            running.add(number)
            counts.append(len(running))
            reply = evaluate(sandbox, f"{number} ** 2")
            running.remove(number)
        return int(reply)

    with make_sandbox(isolation, workers=3) as sandbox, ThreadPoolExecutor(8) as threads:
        assert list(threads.map(square, range(16))) == [number**2 for number in range(16)]
    assert max(counts) <= 3


def test_the_queue_is_bounded_and_first_come_first_served():
    served = []
    with Sandbox(workers=1, queue=3) as sandbox, ThreadPoolExecutor(3) as threads, sandbox.slot():
        for place in range(3):
            queue_up(threads, sandbox, lambda place=place: served.append(place))
        with pytest.raises(BusyError, match=r"workers=1.*queue=3"), sandbox.slot():
            pass
        assert served == []
    assert served == [0, 1, 2]


def test_a_waiting_call_can_be_cancelled_and_gives_up_its_place():
    cancel = Cancellation()
    with Sandbox(workers=1, queue=1) as sandbox, ThreadPoolExecutor(1) as threads:
        with sandbox.slot():
            cancelled = queue_up(threads, sandbox, lambda: "ran", cancel)
            cancel.cancel()
            assert isinstance(cancelled.exception(30), CancelledError)
            following = queue_up(threads, sandbox, lambda: "ran")
        assert following.result(30) == "ran"


def test_cancelling_kills_a_running_worker(sandbox):
    cancel = Cancellation()
    with spawn(sandbox, cancel=cancel) as worker:
        with pytest.raises(CancelledError):
            ask(worker, SPIN_AFTER_ASKING, answer=doing(threading.Timer(0.03, cancel.cancel).start))
        assert not psutil.pid_exists(worker.pid)


def test_an_interrupt_kills_a_running_worker(sandbox):
    def interrupt():
        raise KeyboardInterrupt

    with spawn(sandbox) as worker:
        with pytest.raises(KeyboardInterrupt):
            ask(worker, SPIN_AFTER_ASKING, answer=doing(interrupt))
        assert not psutil.pid_exists(worker.pid)


def test_closing_ends_calls_and_processes(isolation):
    started = watch_descendants()
    sandbox = make_sandbox(isolation)
    with spawn(sandbox) as worker:
        processes = started()
        with pytest.raises(CancelledError, match="closed"):
            ask(worker, SPIN_AFTER_ASKING, answer=doing(threading.Timer(0.03, sandbox.close).start))
    wait_until_ended(processes)
    with pytest.raises(UsageError, match="closed"):
        evaluate(sandbox, "1")


def test_a_forgotten_sandbox_ends_its_processes(isolation):
    started = watch_descendants()
    sandbox = make_sandbox(isolation)
    evaluate(sandbox, "1")
    processes = started()
    assert processes
    del sandbox
    gc.collect()
    wait_until_ended(processes)


def test_workers_are_started_ahead_of_need(isolation):
    started = watch_descendants()
    with make_sandbox(isolation) as sandbox:
        assert started() == []
        with spawn(sandbox):
            wait_until(lambda: len(started()) == (4 if isolation == "seccomp" else 2))
            ready = {process.pid for process in started()}
            with spawn(sandbox) as second:
                assert second.pid in ready


@needs_jail
def test_v8_is_started_between_calls_and_not_beside_one():
    started = watch_descendants()
    with make_sandbox("v8") as sandbox:
        with spawn(sandbox) as first:
            assert ask(first, "1 + 1") == "2"
            assert [process.pid for process in started()[1:]] == [first.pid]
        wait_until(lambda: len({process.pid for process in started()} - {first.pid}) == 3)
        ready = {process.pid for process in started()}
        with spawn(sandbox) as second:
            assert second.pid in ready


def test_a_killed_worker_fails_only_its_own_call(sandbox):
    with spawn(sandbox) as bystander, spawn(sandbox) as worker:
        with pytest.raises(WorkerError, match="killed by SIGKILL") as caught:
            ask(worker, SPIN_AFTER_ASKING, answer=doing(psutil.Process(worker.pid).kill))
        assert caught.value.kind == "crash"
        assert ask(bystander, "1 + 1") == "2"


def test_killing_every_idle_process_fails_no_call(isolation):
    started = watch_descendants()
    with make_sandbox(isolation) as sandbox:
        for _ in range(3):
            assert evaluate(sandbox, "1 + 1") == "2"
            processes = started()
            for process in set(processes) & set(psutil.Process().children()):
                process.kill()
            wait_until_ended(processes)
        assert evaluate(sandbox, "1 + 1") == "2"


@needs_jail
def test_killed_spares_are_replaced():
    with Sandbox() as sandbox, spawn(sandbox) as worker:
        busy = psutil.Process(worker.pid)
        wait_until(lambda: len(busy.parent().children()) == 3)
        spares = set(busy.parent().children()) - {busy}
        for spare in spares:
            spare.kill()
        wait_until_ended(spares)
        assert evaluate(sandbox, "1 + 1") == "2"


@needs_jail
def test_a_killed_warm_parent_takes_its_workers_along_and_is_replaced():
    with Sandbox() as sandbox:
        with spawn(sandbox) as worker:
            process = psutil.Process(worker.pid)
            with pytest.raises(WorkerError) as caught:
                ask(worker, SPIN_AFTER_ASKING, answer=doing(process.parent().kill))
        assert caught.value.kind == "crash"
        wait_until_ended([process])
        assert evaluate(sandbox, "1 + 1") == "2"


def test_calls_leave_no_descriptor_thread_or_process(isolation):
    host, started = psutil.Process(), watch_descendants()
    gc.collect()
    descriptors, threads = host.num_fds(), threading.active_count()
    with make_sandbox(isolation) as sandbox:
        for source in ["throw 1", "new ArrayBuffer(1e9)", "host.ask('')"] * 2:
            with pytest.raises(WorkerError):
                evaluate(sandbox, source)
        wait_until(lambda: len(started()) <= 3)
    assert started() == []
    assert host.num_fds() <= descriptors
    assert threading.active_count() <= threads


@pytest.mark.parametrize("options", [{"workers": 0}, {"workers": 1.5}, {"workers": True}, {"queue": -1}])
def test_bad_sizes_are_refused_by_name(options):
    with pytest.raises(UsageError, match=f"{next(iter(options))} must be a whole number"):
        Sandbox(**options)
