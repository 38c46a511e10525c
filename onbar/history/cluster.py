"""Runs a sweep's jobs on a Dask cluster, which runs a lost worker's jobs again elsewhere."""

import queue
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from onbar.core.errors import UsageError
from onbar.history.jobs import Job, JobResult, release, run_job
from onbar.sandbox import Cancellation
from onbar.sandbox.cancellation import raise_if_cancelled

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.5
_WAIT_FOR_WORKERS_SECONDS = 120
"""Long enough for a cluster that starts its workers on demand."""


class DaskWorkers:
    def __init__(self, cluster: Any) -> None:
        """`cluster` is a scheduler's address, or a `distributed.Client`, which is left open."""
        try:
            import distributed
        except ImportError:
            raise UsageError('a sweep on Dask needs its extra: pip install "onbar[dask]"') from None
        self._owns_client = not isinstance(cluster, distributed.Client)
        self._client: Any = cluster
        self._futures: list[Any] = []
        self._sweep_id: str | None = None
        if not self._owns_client:
            return
        if not isinstance(cluster, str) or not cluster.strip():
            raise UsageError(f"{cluster!r:.100} is not a Dask scheduler's address, such as tcp://HOST:8786")
        connect: Any = distributed.Client
        try:
            self._client = connect(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, ImportError) as error:
            raise UsageError(f"cannot reach a Dask scheduler at {cluster}: {error}") from None

    def run(self, jobs: Sequence[Job], cancel: Cancellation | None) -> Iterator[tuple[int, JobResult]]:
        """Each job's index and result, as it ends."""
        self._sweep_id = jobs[0].settings.sweep_id
        ended: queue.SimpleQueue[int] = queue.SimpleQueue()
        # In order of their files, so that a worker's next job is likely to use the one that it has read.
        for rank, index in enumerate(
            order := sorted(range(len(jobs)), key=lambda each: jobs[each].data_name)
        ):
            key = f"onbar-{self._sweep_id}-{index}"
            future = self._client.submit(run_job, jobs[index], key=key, priority=-rank)
            future.add_done_callback(lambda _, index=index: ended.put(index))
            self._futures.append(future)
        waiting = dict(zip(order, self._futures, strict=True))
        staffed_at = time.monotonic()
        while waiting:
            raise_if_cancelled(cancel)
            try:
                index = ended.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if self._has_workers():
                    staffed_at = time.monotonic()
                elif time.monotonic() - staffed_at > _WAIT_FOR_WORKERS_SECONDS:
                    reason = f"the Dask cluster had no worker for {_WAIT_FOR_WORKERS_SECONDS:g} s"
                    yield from ((index, jobs[index].error(reason)) for index in waiting)
                    return
                continue
            staffed_at = time.monotonic()
            if (result := _result(waiting[index], jobs[index])) is None:
                waiting[index].add_done_callback(lambda _, index=index: ended.put(index))
            else:
                del waiting[index]
                yield index, result

    def close(self) -> None:
        # The cluster may be gone, which the results of its jobs already report.
        with suppress(Exception):
            self._client.cancel(self._futures)
            if self._sweep_id:
                self._client.run(
                    release, self._sweep_id, on_error="ignore", callback_timeout=_CONNECT_SECONDS
                )
        if self._owns_client:
            with suppress(Exception):
                self._client.close()

    def _has_workers(self) -> bool:
        try:
            return bool(self._client.nthreads())
        except Exception:
            return False


def _result(future: Any, job: Job) -> JobResult | None:
    """None where the result was lost with its worker, and is being made again."""
    from distributed import KilledWorker

    try:
        result: JobResult = future.result(timeout=_CONNECT_SECONDS)
        return result
    except TimeoutError:
        return None
    except Exception as error:
        # A job catches its own errors, so this is either a loss in the cluster or a failure to unpickle it.
        is_loss = isinstance(error, CancelledError | KilledWorker)
        repair = "" if is_loss else "; the scheduler and every worker need this version of onbar"
        return job.error(
            f"Dask could not run it: {type(error).__name__}: {' '.join(str(error).split())}{repair}"
        )
