"""One run, from loaded engines to results. A batch, a scan and a stream differ only in where they cut."""

import json
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from onbar.core.constants import MOST_WARMUP_DAYS, SLICE_BARS
from onbar.core.diagnostics import Notice
from onbar.core.engines import EngineName
from onbar.core.memory import OverBudgetError
from onbar.core.metering import current_call
from onbar.market import Bars, Timeframe
from onbar.market.timeframe import DAY
from onbar.runtime.accum import AccumReader
from onbar.runtime.assembly import Assembly, Node, Resampling
from onbar.runtime.contents import Contents
from onbar.runtime.engine import FailedError
from onbar.runtime.others import OtherSymbols
from onbar.runtime.pipeline import Stage, run_stages
from onbar.runtime.recorder import Recorder
from onbar.runtime.replies import SummaryReply
from onbar.runtime.resampled import Resampled
from onbar.runtime.result import Failure, Result
from onbar.runtime.slices import Slice
from onbar.runtime.window import Warmup

Progress = Callable[[int, int], object]
_NOT_SHOWN = Notice("accum_cut", "ctx.accum is too large to show")
_STOPPED = Notice("stopped_early", "the run stopped after 100 failed bars in 1,000; fix the first failure")


@cache
def _versions(engine: EngineName) -> dict[str, str]:
    return {
        "engine": f"v8 (deno {version('deno')})" if engine == "v8" else f"quickjs-ng {version('quickjs-ng')}",
        "tzdata": version("tzdata"),
        "exchange_calendars": version("exchange-calendars"),
    }


class Execution:
    def __init__(self, assembly: Assembly, root: Node, isolation: str, *, events_only: bool = False) -> None:
        self.root = root
        self.bars_done = 0
        self.endings: list[Failure] = root.failures
        """Why it cannot go on, if it cannot."""
        self.is_stopped = not root.derived().ok
        self._allowance = assembly.allowance
        self._isolation = isolation
        self._events_only = events_only
        self._stages = [] if self.is_stopped else [Stage(node) for node in assembly.nodes]
        self._recorder: Recorder | None = None
        self._accum: AccumReader | None = None
        self._told: set[tuple[str, str, int]] = set()
        self._has_failed = False
        self._earlier = 0
        self._cpu_reported = 0.0
        self.warmup = Warmup(0, 0)
        self.others = OtherSymbols(root.symbols, root.columns)
        if self._stages:
            self.others.receive(assembly.others)()
            self._connect_resampled()
            stage = self._stages[-1]
            self.warmup = Warmup.longest(map(_own_warmup, self._stages))
            self._recorder = Recorder(stage.engine, stage.manifest, root.loaded.logs, events_only=events_only)
            self._accum = AccumReader(stage.engine)

    def _stages_on(self, resampling: Resampling | None) -> list[Stage]:
        return [stage for stage in self._stages if stage.node.resampling is resampling]

    def _connect_resampled(self) -> None:
        for stage in self._stages:
            for node in stage.sources:
                if node.resampling and node.resampling.owner is stage.node:
                    stages = self._stages_on(node.resampling)
                    stage.resampled[node] = Resampled(node.resampling.on, stages, self._cut).advance

    def _sample_for(self, node: Node, own: Bars) -> Bars | None:
        """None where it would run on a symbol that was not given, which its dependent reports."""
        if node.resampling is None:
            return own
        owner, on = node.resampling.owner, node.resampling.on
        assert owner.loaded.manifest is not None
        for use in owner.loaded.manifest.symbols:
            if use.alias == on.symbol:
                sample = self.others.sample(use.symbol)
                return None if sample is None else sample._with(symbol=use.symbol)
        sample = self._sample_for(owner, own)
        return None if sample is None else sample._with(timeframe=str(Timeframe.parse(on.tf or "")))

    def start(self, sample: Bars, last_skipped: int | None = None) -> None:
        """`sample` has the timeframe, the symbol, the columns and the tick size of the bars to come."""
        causes: dict[Node, Failure] = {}
        for stage in self._stages:
            try:
                for alias, node in stage.node.inputs.items():
                    if node in causes:
                        raise FailedError(stage.blame(alias, node, causes[node]))
                is_capped = stage.node is self.root and not self._events_only
                if (own := self._sample_for(stage.node, sample)) is not None:
                    stage.start(own, self.others, last_skipped, is_capped=is_capped)
            except FailedError as error:
                causes[stage.node], stage.is_alive = error.failure, False
        if self.root in causes:
            self._stop(causes[self.root])

    def advance(
        self, bars: Bars, warmup_bars: int, earlier: int = 0, *, is_push: bool = False
    ) -> Iterator[int]:
        """Yields how many of the bars are done, after each slice.

        The first `earlier` bars are left out of the result, and the warm-up follows them.
        """
        if self._accum:
            self._accum.move_on()
            if self._accum.failure and not self.is_stopped:
                self._stages[-1].is_alive = False
                self._stop(self._accum.failure.failure)
        if self.is_stopped or self._recorder is None:
            return
        self._reserve_series(len(bars) - earlier)
        if self.is_stopped:
            return
        first, self._earlier = self.bars_done, earlier
        self.others.begin(bars)
        pieces = self._slices(bars, warmup_bars, earlier, is_push)
        for outcome in run_stages(self._stages_on(None), pieces, self._recorder):
            self.bars_done += outcome.processed
            if call := current_call.get():
                call.bars += outcome.processed
            if outcome.is_stopped:
                self._stop(outcome.failure)
            yield self.bars_done - first

    def _slices(self, bars: Bars, warmup_bars: int, earlier: int, is_push: bool) -> Iterator[Slice]:
        first, counted = self.bars_done, earlier + warmup_bars
        for start, stop in ((0, earlier), (earlier, counted), (counted, len(bars))):
            at = start
            for part in self._cut(bars, start, stop):
                result_from = int(bars.time[earlier]) if at < earlier else None
                ends_push = is_push and at + len(part) == len(bars)
                yield Slice(first + at, part, at < counted, at == 0 and first > 0, result_from, ends_push)
                at += len(part)

    def _cut(self, bars: Bars, start: int = 0, stop: int | None = None) -> Iterator[Bars]:
        at, end = start, len(bars) if stop is None else min(stop, len(bars))
        while at < end:
            part = bars[at : min(at + SLICE_BARS, end)]
            count = self.others.slice_length(part)
            yield part if count == len(part) else part[:count]
            at += count

    def _reserve_series(self, count: int) -> None:
        assert self._recorder is not None
        series, most_mb = self._recorder.contents.per_bar.kinds, self._allowance.limits.series_mb
        try:
            self._recorder.reserve_series(count)
        except OverBudgetError:
            stage = self._stages[-1]
            message = (
                f"{len(series)} series on {count:,} bars would take more than {most_mb:,} MB "
                "(Limits.series_mb); declare fewer, or run on fewer bars"
            )
            self._stop(
                stage.engine.failure("limit", message, stage.manifest.outputs[next(iter(series))].site)
            )

    def _stop(self, failure: Failure | None) -> None:
        self.is_stopped = True
        self.endings = [failure] if failure else []

    def cut(self, bars: Bars, started: float, *, with_state: bool = True, is_over: bool = True) -> Result:
        """The result for what was done since the last cut, where `bars` begin."""
        root, manifest = self.root, self.root.loaded.manifest
        contents = self._recorder.cut() if self._recorder else None
        result = Result(
            status="ok",
            definition=root.linked.definition,
            market=bars[: contents.bars if contents else 0],
            manifest=manifest,
            params=dict(root.loaded.params),
            issues=root.issues,
            logs=list(root.loaded.logs),
        )
        if manifest:
            uses = manifest.dependencies.values()
            result.dependencies = [
                {"id": u.id, "alias": u.alias, "version": u.version, "kind": u.kind} for u in uses
            ]
        if contents:
            self._add_contents(result, contents, bars)
            if with_state:
                result.warnings += self.others.take_warnings()
                self._add_state(result, is_over)
        result.failures += self.endings
        if self.is_stopped and self._stages and not self.endings:
            result.warnings.append(_STOPPED)
        self._has_failed = self._has_failed or bool(result.failures)
        has_failed = result.failures or self.is_stopped or (is_over and self._has_failed)
        # A worker that died says nothing of whether the definition is valid.
        is_invalid = not root.is_valid and all(failure.kind != "crash" for failure in self.endings)
        result.status = "invalid" if is_invalid else "failed" if has_failed else "ok"
        result.usage = self._usage(started)
        return result

    def _add_contents(self, result: Result, contents: Contents, bars: Bars) -> None:
        result.warmup_bars = contents.warmup_bars
        result.emits_by_event, result.suppressed_by_event = contents.events.counts(), contents.suppressed
        result.logs, result.logs_dropped = contents.logs, contents.logs_dropped
        result.failures = list(contents.failures.values())
        if contents.events:
            make = partial(contents.events.events, bars, contents.first, self._earlier)
            result._defer("events", lambda _: make())
        if not self._events_only:
            result._defer("outputs", lambda _: contents.outputs())

    def warmup_emits(self) -> dict[str, int]:
        return self._recorder.warmup_emits if self._recorder else {}

    def settle(self) -> None:
        """Copies what results still need from the engines, so call it before they end."""
        if self._accum:
            self._accum.copy_unread()

    def _add_state(self, result: Result, is_last: bool) -> None:
        """The warnings that have not been given yet, and `accum`."""
        assert self._accum is not None
        last, is_over = self._stages[-1], is_last and not self.is_stopped and self.bars_done > 0
        with self._accum.lock:
            # Once the run has stopped, its dependencies may be slices ahead.
            for stage in [last] if self.is_stopped else self._stages:
                try:
                    has_accum = stage.is_alive and self._summarize(stage, is_over, result.warnings)
                    if stage.is_alive and stage is last and (has_accum or is_last):
                        self._accum.add_to(result, is_last=is_last)
                except FailedError as error:
                    stage.is_alive = False
                    if is_over and error.failure.kind in ("timeout", "memory"):
                        result.warnings.append(_NOT_SHOWN)
                    elif not self.is_stopped:
                        self._stop(error.failure)

    def _summarize(self, stage: Stage, is_over: bool, warnings: list[Notice]) -> bool:
        """Adds the stage's new warnings, and returns whether it has an accum to show."""
        engine, is_root = stage.engine, stage is self._stages[-1]
        with engine.doing("collecting the warnings"):
            stage.drain()
            reply, stage.summary = stage.summary, None
            if reply is None:
                engine.send("summary", json.dumps({"isOver": is_over}), spare=True)
                reply = engine.parse(SummaryReply, engine.receive())
        for code, message, place in reply.warnings:
            at = engine.position(place)
            where = f"{'' if is_root else f'in the dependency {stage.node.name}, '}{at.path}:{at.line}"
            if (code, where, at.column) not in self._told and len(self._told) < 1000:
                self._told.add((code, where, at.column))
                warnings.append(Notice(code, f"{where}: {message}"))
        return reply.has_used_accum

    def _usage(self, started: float) -> dict[str, Any]:
        workers = self._allowance.workers
        cpu_before, self._cpu_reported = self._cpu_reported, sum(worker.cpu_seconds for worker in workers)
        return {
            "seconds": round(time.monotonic() - started, 6),
            "cpu_seconds": round(max(self._cpu_reported - cpu_before, 0), 6),
            "memory_mb": round(sum(worker.peak_memory_bytes for worker in workers) / 2**20, 3),
            "isolation": self._isolation,
            **_versions(self.root.linked.target.engine),
        }


def _own_warmup(stage: Stage) -> Warmup:
    """Periods count as the days that they span. Another symbol brings its earlier bars along."""
    manifest, resampling = stage.manifest, stage.node.resampling
    if resampling is None:
        return Warmup(manifest.warmup_bars, manifest.warmup_days)
    if resampling.on.tf is None:
        return Warmup(0, 0)
    days = min(manifest.warmup_bars * Timeframe.parse(resampling.on.tf).ms // DAY, MOST_WARMUP_DAYS)
    return Warmup(0, max(manifest.warmup_days, days))
