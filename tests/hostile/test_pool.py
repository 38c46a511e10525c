"""One Runtime, many callers."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

import psutil
import pytest

from onbar import Cancellation, Limits, Runtime
from onbar.core.errors import BusyError, CancelledError, IsolationError
from onbar.sandbox import Worker
from tests.hostile.support import NORMAL, assert_healthy, flow, rising
from tests.sandbox.support import forced, needs_jail, wait_until, wait_until_ended

ENDLESS = flow("/(a+)+$/.test('a'.repeat(80) + '!');")


@pytest.fixture(scope="module")
def single():
    """One slot, no queue, and time enough that only the test ends an endless run."""
    with Runtime(Limits(execution_seconds=60), workers=1, queue=0) as runtime:
        runtime.derive(ENDLESS)
        yield runtime


@contextmanager
def watching_workers():
    """Yields a function that waits until a worker started in here is spinning, and returns its process."""
    started, start = [], Worker.__init__

    def noting(worker, *arguments):
        start(worker, *arguments)
        started.append(psutil.Process(worker.pid))

    def spinning():
        wait_until(lambda: started and started[-1].is_running() and started[-1].cpu_times().user > 0.05)
        return started[-1]

    with mock.patch.object(Worker, "__init__", noting):
        yield spinning


def test_threads_get_their_own_results(runtime):
    def run(number):
        files = flow("if (number % 4 === 0) throw number; ctx.log(number);", f"const number = {number};")
        result = runtime.run(files, rising(1))
        return result.status, (result.logs or result.failures)[0].message

    with ThreadPoolExecutor(8) as threads:
        for number, (status, message) in enumerate(threads.map(run, range(24))):
            assert (status, str(number) in message) == ("ok" if number % 4 else "failed", True)


def test_arun_gives_what_run_does(runtime):
    async def gather():
        return await asyncio.gather(*(runtime.arun(NORMAL, rising(count)) for count in range(1, 9)))

    assert [len(result.events) for result in asyncio.run(gather())] == [1, 1, 2, 2, 3, 3, 4, 4]


def test_a_full_pool_refuses_and_cancelling_frees_it(single):
    cancel = Cancellation()
    with watching_workers() as spinning, ThreadPoolExecutor(1) as threads:
        running = threads.submit(single.run, ENDLESS, rising(1), cancel=cancel)
        try:
            worker = spinning()
            with pytest.raises(BusyError, match="queue is full"):
                single.run(NORMAL, rising(1))
            with pytest.raises(BusyError, match="queue is full"):
                asyncio.run(single.arun(NORMAL, rising(1)))
            with single.stream(NORMAL, timeframe="1m") as live:
                assert len(live.push(rising(3)).events) == 2
        finally:
            cancel.cancel()
        assert isinstance(running.exception(30), CancelledError)
    assert not worker.is_running()
    assert_healthy(single)


def test_cancelling_the_task_kills_the_worker_and_frees_the_slot(single):
    async def start_and_cancel():
        task = asyncio.create_task(single.arun(ENDLESS, rising(1)))
        worker = await asyncio.to_thread(spinning)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return worker

    with watching_workers() as spinning:
        wait_until_ended([asyncio.run(start_and_cancel())])
    wait_until(lambda: all(thread.name != "onbar-arun" for thread in threading.enumerate()))
    assert_healthy(single)


def test_arun_holds_the_queue_to_its_bound_however_many_tasks_wait():
    async def flood(runtime):
        tasks = [asyncio.create_task(runtime.arun(ENDLESS, rising(1))) for _ in range(50)]
        for _, finished in zip(range(9), asyncio.as_completed(tasks, timeout=30), strict=False):
            with pytest.raises(BusyError):
                await finished
        for task in tasks:
            task.cancel()
        return await asyncio.gather(*tasks, return_exceptions=True)

    with Runtime(Limits(execution_seconds=60), workers=1, queue=40) as runtime:
        endings = [type(ending) for ending in asyncio.run(flood(runtime))]
    assert (endings.count(BusyError), endings.count(asyncio.CancelledError)) == (9, 41)


@pytest.mark.parametrize("victim", ["worker", pytest.param("warm parent", marks=needs_jail)])
def test_a_run_is_a_crash_and_the_next_is_normal_after_killing_its(single, victim):
    with watching_workers() as spinning, ThreadPoolExecutor(1) as threads:
        running = threads.submit(single.run, ENDLESS, rising(1))
        worker = spinning()
        target = worker if victim == "worker" else worker.parent()
        assert target.pid != os.getpid()
        target.kill()
        result = running.result(30)
    assert (result.status, result.failures[0].kind) == ("failed", "crash")
    assert_healthy(single)


def test_a_stream_may_move_between_threads(runtime):
    bars, counts = rising(4), []
    with runtime.stream(NORMAL, timeframe="1m") as live:
        for index in range(4):
            thread = threading.Thread(
                target=lambda at=index: counts.append(live.push(bars[at : at + 1]).events_total)
            )
            thread.start()
            thread.join()
    assert counts == [1, 0, 1, 0]


def test_require_isolation_refuses_where_there_is_no_jail():
    with forced("process"), pytest.raises(IsolationError, match="require_isolation"):
        Runtime(require_isolation=True)


@needs_jail
def test_usage_names_the_jail(runtime):
    assert runtime.run(NORMAL, rising(1)).usage["isolation"] == "seccomp"
