"""The run that the chart shows, recalculated in the background whenever its inputs change."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Literal, Protocol

from onbar.core.diagnostics import Diagnostic
from onbar.core.errors import OnbarError, UsageError
from onbar.core.manifest import Manifest, ParamValue
from onbar.market import Bars
from onbar.sandbox.cancellation import Cancellation, raise_if_cancelled
from onbar.store import Flow, Store
from onbar.tools.markets import Markets, MarketSource
from onbar.tools.settings import Settings
from onbar.tools.status import DraftStatus
from onbar.tools.updates import Update

if TYPE_CHECKING:
    from onbar.runtime import Result, Runtime

_RECHECK_SECONDS = 0.1
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Preview:
    revision: int
    market: str
    result: "Result | None" = None
    """None where nothing ran, and then `issues` or `problem` says why."""
    issues: list[Diagnostic] = field(default_factory=list)
    problem: str | None = None
    """A cause outside the draft, such as a param value that it no longer takes."""
    bars: Bars | None = field(default=None, compare=False, repr=False)
    """The market as it was when the run began."""

    @property
    def status(self) -> Literal["ok", "invalid", "failed"]:
        return self.result.status if self.result else "invalid" if self.issues else "failed"


@dataclass(frozen=True)
class _Inputs:
    created_at: int
    """A flow may be deleted, and another made under its id."""
    revision: int
    approved: frozenset[tuple[str, int]]
    market: str
    params: dict[str, ParamValue]
    folder_problem: str | None


@dataclass
class _Job:
    inputs: _Inputs
    markets_serial: int
    earlier: "_Job | None"
    """The job that this one repeats on newer bars."""
    markets_read: set[str]
    cancellation: Cancellation = field(default_factory=Cancellation)
    finished: threading.Event = field(default_factory=threading.Event)
    preview: Preview | None = None


class _Owner(Protocol):
    """What a previewer uses of the workspace that holds it."""

    store: Store
    flow: Flow
    markets: Markets

    @property
    def runtime(self) -> "Runtime": ...

    @property
    def folder_problem(self) -> str | None: ...

    def status(self, revision: int | None, cancel: Cancellation | None) -> DraftStatus: ...


class Previewer:
    """Every answer is checked against the store, so an older revision is never given as the current one."""

    def __init__(self, box: _Owner, market: str | None, publish: Callable[[Update], None]) -> None:
        self._box = box
        self._publish = publish
        self._settings = Settings(box.flow, box.markets, market)
        self._lock = threading.Lock()
        self._job: _Job | None = None
        self._threads: list[threading.Thread] = []
        self._closed = False

    @property
    def market(self) -> str:
        """Also the chart tools' market, and a dry run's default."""
        return self._settings.market

    @property
    def market_notice(self) -> str | None:
        """Says so if the user's chart, in another process, shows other bars than `market`."""
        return self._settings.market_notice

    @property
    def params(self) -> dict[str, ParamValue]:
        """The values that the user chose. Each lasts until a revision leaves its param out."""
        return self._params(None)

    def configure(self, *, market: str | None = None, params: Mapping[str, ParamValue] | None = None) -> None:
        """`params` replaces all earlier values. A wrong market or param raises, and changes nothing."""
        draft = self._box.flow.draft()
        if params:
            self._box.runtime.derive(draft.definition, params, resolver=self._box.store)
        self._settings.choose(market, params, draft.revision)
        self.current()

    def show(self) -> None:
        """For a page that opens: tells other processes that this one's market is what the user sees."""
        self._settings.choose(self.market, None, 0)

    def run(
        self,
        revision: int,
        market: str,
        chosen: Mapping[str, ParamValue],
        cancel: Cancellation | None,
        on_read: Callable[[str], object] = lambda symbol: None,
    ) -> Preview:
        """Any revision, with those of the chosen params that it declares."""

        def read(symbol: str, source: MarketSource) -> Bars:
            on_read(symbol)
            return source() if callable(source) else source

        box, empty = self._box, Preview(revision, market)
        status = box.status(revision, cancel)
        if not status.runnable or status.manifest is None:
            return replace(empty, issues=status.issues)
        params = {id: value for id, value in chosen.items() if id in status.manifest.params}
        bars = box.markets.bars(market)
        try:
            result = box.runtime.run(
                status.draft.definition,
                bars,
                params,
                cancel=cancel,
                resolver=box.store,
                others={name: partial(read, name, each) for name, each in box.markets.others(bars).items()},
            )
        except UsageError as error:
            return replace(empty, problem=str(error))
        return replace(empty, result=result, issues=list(result.issues), bars=bars)

    def current(self) -> Preview | None:
        """None while it is being calculated. This starts the calculation if need be.

        While only the bars are newer, it is the run on the earlier ones.
        """
        job = self._current_job()
        earlier = job.earlier
        return job.preview or (earlier.preview if earlier else None)

    def wait(self, seconds: float = 30, cancel: Cancellation | None = None) -> Preview | None:
        """The current preview, or None if the time runs out. It follows edits made meanwhile."""
        deadline = time.monotonic() + seconds
        serial = self._box.markets.serial

        def ready(job: _Job) -> Preview | None:
            # Bars may come faster than runs end, so those that come during the wait are not waited for.
            for each in (job, job.earlier):
                if each and each.preview and (each.markets_serial >= serial or not self._is_behind(each)):
                    return each.preview
            return None

        job = self._current_job(retry=True)
        while (preview := ready(job)) is None and (remaining := deadline - time.monotonic()) > 0:
            raise_if_cancelled(cancel)
            job.finished.wait(min(remaining, _RECHECK_SECONDS))
            job = self._current_job()
        return preview

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._job:
                self._job.cancellation.cancel()
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join()

    def _current_job(self, retry: bool = False) -> _Job:
        """`retry` repeats one that could not run: a busy runtime or a missing dependency may have passed."""
        flow = self._box.flow
        with self._lock:
            if self._closed:
                raise UsageError("this toolbox is closed")
            approved = frozenset(
                (each.id, each.version) for each in flow.approvals() if each.status == "approved"
            )
            chosen = (self.market, self._settings.params)
            state = flow.state()
            inputs = _Inputs(state.created_at, state.revision, approved, *chosen, self._box.folder_problem)
            last = self._job
            announced = None
            earlier = None
            if last and last.inputs == inputs and last.preview and self._is_behind(last):
                earlier = replace(last, earlier=None)
            elif last and last.inputs == inputs:
                if not (retry and last.preview and last.preview.result is None):
                    return last
                announced = last.preview
            elif last:
                last.cancellation.cancel()
            job = self._job = _Job(inputs, self._box.markets.serial, earlier, {inputs.market})
            thread = threading.Thread(
                target=self._work, args=(job, announced), name="onbar-preview", daemon=True
            )
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
            thread.start()
            return job

    def _is_behind(self, job: _Job) -> bool:
        return self._box.markets.changed_since(job.markets_serial, job.markets_read)

    def _work(self, job: _Job, announced: Preview | None) -> None:
        empty = Preview(job.inputs.revision, job.inputs.market)
        try:
            if job.inputs.folder_problem:
                # A run of the stored draft would contradict the files that the user sees.
                raise UsageError(job.inputs.folder_problem)
            job.inputs = replace(job.inputs, params=self._params(job.cancellation))
            job.preview = preview = self.run(
                empty.revision, empty.market, job.inputs.params, job.cancellation, job.markets_read.add
            )
        except Exception as error:
            if job.cancellation.cancelled:
                return
            problem = str(error)
            if not isinstance(error, OnbarError):
                _log.exception("the preview failed")
                problem = f"The preview failed inside the host ({type(error).__name__}); see its log."
            job.preview = preview = replace(empty, problem=problem)
        finally:
            job.earlier = None if job.preview else job.earlier
            job.finished.set()
        if preview != announced and not job.cancellation.cancelled:
            self._publish(
                Update(
                    "preview_ready", preview.revision, {"status": preview.status, "market": preview.market}
                )
            )
        if self._is_behind(job):
            with suppress(OnbarError):
                self.current()

    def _params(self, cancel: Cancellation | None) -> dict[str, ParamValue]:
        def manifest_of(revision: int) -> Manifest | None:
            status = self._box.status(revision, cancel)
            return None if status.link_errors or status.derive_errors else status.manifest

        self._settings.forget_removed_params(manifest_of)
        return self._settings.params
