"""Runs a sweep's jobs in processes on this machine.

Threads would queue for the interpreter while they read files and check results. `multiprocessing` would need
a `__main__` guard in the caller's script, and loses its whole pool with one process.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

from onbar.history.jobs import Job, JobResult
from onbar.sandbox import Cancellation
from onbar.sandbox.cancellation import TICK_SECONDS, raise_if_cancelled

_TRIES = 2


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalWorkers:
    """A pool of worker processes. They start at once, and load while the caller plans the jobs."""

    def __init__(self, count: int) -> None:
        self._workers = [_WorkerProcess() for _ in range(count)]
        self._threads: list[threading.Thread] = []

    def run(self, jobs: Sequence[Job], cancel: Cancellation | None) -> Iterator[tuple[int, JobResult]]:
        """Each job's index and result, as it ends."""
        backlog = _Backlog(jobs)
        ended: queue.SimpleQueue[tuple[int, JobResult]] = queue.SimpleQueue()

        def work(worker: _WorkerProcess) -> None:
            index = None
            while not worker.is_closed and (index := backlog.take(after=index)) is not None:
                ended.put((index, worker.run(jobs[index])))

        self._threads = [
            threading.Thread(target=work, args=(worker,), daemon=True) for worker in self._workers
        ]
        for thread in self._threads:
            thread.start()
        left = len(jobs)
        while left:
            raise_if_cancelled(cancel)
            with suppress(queue.Empty):
                yield ended.get(timeout=TICK_SECONDS * 5)
                left -= 1

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        for thread in self._threads:
            thread.join()
        for worker in self._workers:
            worker.reap()


class _Backlog:
    """Keeps a worker on one file while it can, and others off it, so that few files are read twice."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = jobs
        self._waiting: dict[str, deque[int]] = {}
        for index, job in enumerate(jobs):
            self._waiting.setdefault(job.data_name, deque()).append(index)
        self._readers: Counter[str] = Counter()
        self._lock = threading.Lock()

    def take(self, after: int | None) -> int | None:
        with self._lock:
            if not self._waiting:
                return None
            name = None if after is None else self._jobs[after].data_name
            if name not in self._waiting:
                name = min(self._waiting, key=lambda each: (self._readers[each], -len(self._waiting[each])))
                self._readers[name] += 1
            index = self._waiting[name].popleft()
            if not self._waiting[name]:
                del self._waiting[name]
            return index


class _WorkerProcess:
    """One worker process, which is replaced if it dies."""

    def __init__(self) -> None:
        self.is_closed = False
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        # If the process cannot start here, each job will try again and report why.
        with suppress(OSError):
            self._process = _start()

    def run(self, job: Job) -> JobResult:
        reason = "the sweep was stopped"
        for _ in range(_TRIES):
            try:
                with self._lock:
                    if self.is_closed:
                        break
                    process = self._process = self._process or _start()
                assert process.stdin and process.stdout
                pickle.dump(job, process.stdin)
                process.stdin.flush()
                result: JobResult = pickle.load(process.stdout)
                return result
            except Exception as error:
                code = self.reap()
                cause = f"exit code {code}" if isinstance(error, EOFError | BrokenPipeError) else repr(error)
                reason = f"its worker process was lost {_TRIES} times ({cause}); it may be short of memory"
        return job.error(reason)

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            if self._process:
                self._process.kill()

    def reap(self) -> int | None:
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return None
        process.kill()
        with suppress(OSError), process:
            pass
        return process.wait()


def _start() -> "subprocess.Popen[bytes]":
    # -P keeps the current folder, which may be a stranger's definition, off the path of imports.
    path = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "onbar.history.worker_process"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        # Ctrl-C goes to the caller alone, which then ends its workers.
        start_new_session=True,
    )
