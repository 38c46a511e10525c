"""The sandbox as its callers see it: admission, and a fresh worker on demand."""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Literal, Self

from onbar.core.engines import EngineName, check_engine
from onbar.core.errors import CancelledError, IsolationError, UsageError
from onbar.core.metering import current_call
from onbar.core.quota import Quota
from onbar.sandbox.admission import Admission
from onbar.sandbox.cancellation import Cancellation, raise_if_cancelled
from onbar.sandbox.child.seccomp import jail_obstacle as jail_obstacle
from onbar.sandbox.deno import find_deno
from onbar.sandbox.forked import ForkingSpawner
from onbar.sandbox.image import Image
from onbar.sandbox.plain import PlainSpawner
from onbar.sandbox.process import cannot_start
from onbar.sandbox.spares import SpareWorkers
from onbar.sandbox.worker import Worker


class Sandbox:
    """Thread-safe. It starts no process until it is asked to, and a fork of the host starts its own."""

    def __init__(self, workers: int | None = None, queue: int = 64, require_isolation: bool = False) -> None:
        self.workers = _processors() if workers is None else workers
        _require_whole("workers", self.workers, least=1)
        _require_whole("queue", queue, least=0)
        obstacle = jail_obstacle()
        if obstacle and require_isolation:
            raise IsolationError(f"require_isolation is set, and the jail is not available: {obstacle}")
        self.isolation: Literal["seccomp", "process"] = "process" if obstacle else "seccomp"
        self._admission = Admission(self.workers, queue)
        self._lock = threading.Lock()
        self._spares: dict[Image, SpareWorkers] = {}
        self._closed = False
        # Also runs when the sandbox is collected, or the interpreter exits.
        self._close_spares = weakref.finalize(self, _close_all, self._spares)
        _SANDBOXES.add(self)

    def slot(
        self, cancel: Cancellation | None = None, tenant: str | None = None, quota: Quota | None = None
    ) -> AbstractContextManager[None]:
        """Waits for one of `workers` places. Raises BusyError at once if the tenant's queue is full."""
        self._require_open()
        return self._admission.slot(partial(self._check, cancel), tenant, quota)

    @contextmanager
    def spawn(self, image: Image, *, memory_mb: int, cancel: Cancellation | None = None) -> Iterator[Worker]:
        """A fresh process with one engine, killed on exit. `memory_mb` is on top of the image."""
        _require_whole("memory_mb", memory_mb, least=1)
        check = partial(self._check, cancel)
        spares = self._spares_of(image)
        worker = Worker(spares.take(check), memory_mb << 20, check)
        if call := current_call.get():
            call.workers.append(worker)
        try:
            yield worker
        finally:
            worker.close()
            spares.replace_used()

    def prepare(self, image: Image) -> None:
        """Starts the image's first worker, and returns before it is ready."""
        self._spares_of(image).prepare()

    def _spares_of(self, image: Image) -> SpareWorkers:
        with self._lock:
            self._require_open()
            if image not in self._spares:
                require_engine(image.engine)
                spawner = ForkingSpawner if self.isolation == "seccomp" else PlainSpawner
                self._spares[image] = SpareWorkers(spawner(image))
            return self._spares[image]

    def close(self) -> None:
        """Ends every process. Calls that are under way raise CancelledError."""
        with self._lock:
            self._closed = True
        self._close_spares()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _require_open(self) -> None:
        if self._closed:
            raise UsageError("this runtime is closed; make a new one")

    def _check(self, cancel: Cancellation | None) -> None:
        raise_if_cancelled(cancel)
        if self._closed:
            raise CancelledError("the runtime was closed during the call")

    def _after_fork(self) -> None:
        self._lock = threading.Lock()
        self._admission.after_fork()
        while self._spares:
            self._spares.popitem()[1].disown()


def require_engine(name: EngineName) -> None:
    """Raises, with the repair, unless this machine can run that engine."""
    check_engine(name)
    if name == "v8":
        if obstacle := jail_obstacle():
            raise IsolationError(
                f'the engine "v8" runs only in the jail, which is not available: {obstacle}; use "quickjs"'
            )
        try:
            find_deno()
        except OSError as error:
            raise cannot_start(error) from error


def _close_all(spares: dict[Image, SpareWorkers]) -> None:
    for workers in list(spares.values()):
        workers.close()


def _require_whole(name: str, value: object, *, least: int) -> None:
    if not isinstance(value, int) or isinstance(value, bool) or value < least:
        raise UsageError(f"{name} must be a whole number of at least {least}, not {value!r}")


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_afresh_in_fork() -> None:
    for sandbox in _SANDBOXES:
        sandbox._after_fork()


_SANDBOXES: weakref.WeakSet[Sandbox] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh_in_fork)
