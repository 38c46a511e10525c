"""Moves bars through the engines of a run, a slice at a time.

Each engine is sent its next slice before its last reply is checked, so the host and the engines work at once.
A dependency is a little ahead of its dependent, which replays its rows bar by bar.
"""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

from onbar.core.manifest import Manifest
from onbar.core.memory import Charge
from onbar.core.output_kinds import OUTPUT_KINDS, SERIES_KINDS
from onbar.linker.past_items import can_read_past_items
from onbar.market import Bars, Timeframe
from onbar.market.extra import with_columns
from onbar.runtime.assembly import Node
from onbar.runtime.audit import Audit
from onbar.runtime.engine import FailedError, bar_columns, encode_columns
from onbar.runtime.feeds import Feed
from onbar.runtime.memory_estimate import MemoryEstimate
from onbar.runtime.needs import unmet_needs
from onbar.runtime.others import Closed, OtherSymbols, SymbolReader
from onbar.runtime.relay import Relay
from onbar.runtime.replies import Page, SliceReply, SummaryReply, violation
from onbar.runtime.result import Failure
from onbar.runtime.slices import BarSpan, Outcome, Sink, Slice

_ACTIVE_BYTES = 128
_SYMBOL_BAR_BYTES = 64


class Stage:
    """One engine's part in a run."""

    def __init__(self, node: Node) -> None:
        assert node.engine is not None
        assert node.loaded.manifest is not None
        self.node = node
        self.engine = node.engine
        self.manifest = node.loaded.manifest
        self.is_alive = True
        self.summary: SummaryReply | None = None
        """That of the last slice, if it came with one."""
        self._audit = Audit(self.manifest, self.engine.limits)
        kinds = [output.kind for output in self.manifest.outputs.values()]
        self._is_series = [kind in SERIES_KINDS for kind in kinds for _ in OUTPUT_KINDS[kind].columns]
        """For each column of a reply."""
        self._active = Charge(self.engine.budget, "active hlines and ranges")
        self._sent_columns = Charge(
            self.engine.budget, "the bars of other symbols, and the series of dependencies"
        )
        has_items = bool(node.inputs) or any(output.mode for output in self.manifest.outputs.values())
        self._keeps_past_items = has_items and can_read_past_items(node.linked)
        self._estimate = MemoryEstimate(self.manifest, keeps_past_items=self._keeps_past_items)
        self.engine.explain_memory = partial(_explain_memory, self._estimate, self._audit)
        self._is_busy = False
        self.sources: dict[Node, str] = {}
        """Its distinct dependencies, each with its first alias."""
        for alias, source in node.inputs.items():
            self.sources.setdefault(source, alias)
        self.resampled: dict[Node, Callable[[Slice, dict[str, Closed]], Outcome | None]] = {}
        """Those of them that run on other bars than its own, each with what takes it through a slice."""
        self._readers: dict[str, SymbolReader] = {}

    def start(self, sample: Bars, others: OtherSymbols, last_skipped: int | None, *, is_capped: bool) -> None:
        """`sample` has the timeframe, the symbol, the columns and the tick size of the bars to come."""
        timeframe, manifest = Timeframe.parse(sample.timeframe), self.manifest
        with self.engine.doing("preparing for the first bar"):
            if unmet := next(unmet_needs(manifest, sample, others), None):
                raise FailedError(self.engine.failure("script", *unmet))
            self._readers = {
                use.alias: others.reader(use.symbol, manifest.lookback_bars) for use in manifest.symbols
            }
            lengths = [reader.timeframe for reader in self._readers.values()]
            sources = list(self.sources)
            contracts = [_contract(each.loaded.manifest) for each in sources if each.loaded.manifest]
            numbers = [sources.index(each) for each in self.node.inputs.values()]
            market = {
                "symbol": sample.symbol,
                "tickSize": sample.tick_size,
                "symbolLengths": [
                    {"ms": each.ms, "months": each.count * (each.unit == "mo")} for each in lengths
                ],
                "timeframe": str(timeframe),
                "barMs": timeframe.ms,
                "isCapped": is_capped,
                "keepsPastItems": self._keeps_past_items,
                "lastSkipped": last_skipped,
            }
            self.engine.tell("start", {**market, "contracts": contracts, "feedNumbers": numbers})

    def outcomes(
        self, pieces: Iterator[Slice], feeds: dict[Node, Iterator[Outcome]], sink: Sink
    ) -> Iterator[Outcome]:
        """Ends after one that is stopped."""
        waiting: Outcome | None = None
        while True:
            following, fed = self._prepare(next(pieces, None), feeds)
            if waiting is None and following is None:
                return
            outcome = self._exchange(waiting, following, fed, sink)
            if outcome:
                sink.finish(outcome)
                yield outcome
                if outcome.is_stopped:
                    return
            waiting = following

    def _prepare(
        self, piece: Slice | None, feeds: dict[Node, Iterator[Outcome]]
    ) -> tuple[Outcome | None, list[Feed]]:
        """The outcome as it will be if the engine does all that it is asked, and the feeds to send it."""
        if piece is None:
            return None, []
        planned, most_mb = Outcome(piece, len(piece.bars)), self.engine.limits.memory_mb
        fed: list[Feed] = []
        symbols = {alias: reader.take(piece.bars) for alias, reader in self._readers.items()}
        if failure := self._too_dense(symbols):
            return Outcome(piece, failure=piece.stamp(failure, piece.first), is_stopped=True), []
        for node, alias in self.sources.items():
            each = self.resampled[node](piece, symbols) if node in self.resampled else next(feeds[node], None)
            if each is None or each.feed is None:
                return None, []
            fed.append(each.feed)
            if each.failure and (each.processed < planned.processed or not planned.failure):
                failure = self.blame(alias, node, each.failure)
                planned = Outcome(piece, each.processed, failure=failure, is_stopped=True)
            # The engine holds the feeds as text and as rows at once, so more than this can never fit.
            if planned.processed and sum(feed.size for feed in fed) > (most_mb << 20) // 2:
                message = (
                    f"the rows of its dependencies for {BarSpan(piece.bars)} are too many for {most_mb} MB "
                    "(Limits.memory_mb); use fewer dependencies, or ones that emit and draw less"
                )
                failure = self.engine.failure("memory", message, self.manifest.dependencies[alias].site)
                planned = Outcome(piece, failure=piece.stamp(failure, piece.first), is_stopped=True)
            if not planned.processed:
                return planned, []
        planned.symbols = symbols
        return planned, fed

    def _too_dense(self, symbols: dict[str, Closed]) -> Failure | None:
        most_mb = self.engine.limits.memory_mb
        if _wire_bytes(symbols.values()) <= (most_mb << 20) // 4:
            return None
        use = max(self.manifest.symbols, key=lambda use: len(symbols[use.alias].bars))
        message = (
            f'the {len(symbols[use.alias].bars):,} bars of "{use.symbol}" that close at once are too many '
            f"for {most_mb} MB (Limits.memory_mb); give that symbol longer bars, or lower lookbackBars"
        )
        return self.engine.failure("memory", message, use.site)

    def blame(self, alias: str, node: Node, cause: Failure) -> Failure:
        message = f"the dependency {node.name} failed: {cause.path}:{cause.line}: {cause.message}"
        failure = self.engine.failure("dependency", message, self.manifest.dependencies[alias].site)
        return replace(failure, bar_index=cause.bar_index, bar_time=cause.bar_time)

    def _exchange(
        self, waiting: Outcome | None, following: Outcome | None, fed: list[Feed], sink: Sink
    ) -> Outcome | None:
        """Receives the reply that is due, sends the next request, and then checks the reply."""
        current = waiting or following
        assert current is not None
        piece = current.piece
        try:
            with self.engine.doing(BarSpan(piece.bars)):
                take = partial(self._take, piece, piece.head(current.processed), sink)
                # The engine is idle from its reply to the next request, so that is made ready beforehand.
                request = self._request(following, fed) if following else None
                text = self._receive(take) if waiting else ""
                if following and request:
                    self._send(following, fed, *request)
                if waiting:
                    reply = self.engine.parse(SliceReply, text)
                    take(reply.page)
                    self._settle(waiting, reply)
            return waiting
        except FailedError as error:
            self.is_alive = False
            self._sent_columns.release()
            failure = (
                error.failure
                if error.failure.bar_index is not None
                else piece.stamp(error.failure, piece.first)
            )
            return Outcome(piece, failure=failure, is_stopped=True)

    def _request(self, planned: Outcome, fed: list[Feed]) -> tuple[list[bytes], bytes]:
        piece = planned.piece
        symbols, planned.symbols = list(planned.symbols.values()), {}
        series_bytes = sum(values.nbytes for feed in fed for values in feed.series)
        self._sent_columns.set(3 * (_wire_bytes(symbols) + series_bytes))
        head = {
            "count": planned.processed,
            "sent": len(piece.bars),
            "isNewResult": piece.begins_result,
            "isWarmup": piece.is_warmup,
            "isEarlier": piece.result_from is not None,
            "endsPush": piece.ends_push,
        }
        request = [f'{json.dumps(head)[:-1]},"feeds":['.encode()]
        for feed in fed:
            request += feed.parts() if feed is fed[0] else (b",", *feed.parts())
        names, data = self._columns(piece, symbols, fed)
        return [*request, b"]}\n", names], data

    def _send(self, planned: Outcome, fed: list[Feed], request: list[bytes], data: bytes) -> None:
        piece = planned.piece
        earliest = self.engine.span_sent[0] if self.engine.span_sent else int(piece.bars.time[0])
        self.engine.span_sent = earliest, int(piece.bars.close_time[-1])
        sizes = sum(feed.size for feed in fed), sum(feed.items for feed in fed)
        self._estimate.note_slice(planned.processed, *sizes)
        self._sent_columns.release()
        self.engine.send("bars", request, data=data)
        for feed in fed:
            feed.done()
        self._is_busy = True

    def _columns(self, piece: Slice, symbols: list[Closed], fed: list[Feed]) -> tuple[bytes, bytes]:
        names = [use.name for use in self.manifest.columns]
        extra = with_columns(piece.bars, names).extra if names else {}
        more: dict[str, Any] = {f"extra {number}": extra[name] for number, name in enumerate(names)}
        for number, each in enumerate(symbols):
            more |= {f"closing {number}": each.counts, **bar_columns(each.bars, f"symbol {number} ")}
        for number, feed in enumerate(fed):
            more |= {f"feed {number} {index}": values for index, values in enumerate(feed.series)}
        return encode_columns(piece.bars, more) if more else piece.columns

    def _receive(self, take: Callable[[Page], None] | None) -> str:
        self._is_busy = False
        return self.engine.receive(take, data_bytes=self._audit.most_data_bytes)

    def _take(self, piece: Slice, asked: Bars, sink: Sink, page: Page) -> None:
        self._audit.check_page(page, piece.first, asked)
        if page.puts or page.ends:
            self._active.set(_ACTIVE_BYTES * sum(self._audit.active_counts().values()))
            self._estimate.note_page(page)
        sink.take(page, piece)

    def _settle(self, outcome: Outcome, reply: SliceReply) -> None:
        piece = outcome.piece
        if reply.summary and not piece.ends_push:
            raise violation("it sent a summary that was not asked for")
        data, asked = self.engine.take_data(), piece.head(outcome.processed)
        outcome.numbers = self._audit.check_slice(reply, data, piece.first, asked)
        outcome.series = list(compress(outcome.numbers.columns, self._is_series))
        outcome.reply, outcome.processed, self.summary = reply, reply.processed, reply.summary
        if reply.is_stopped:
            outcome.is_stopped, outcome.failure = True, None
        if halt := reply.halt:
            failure = self.engine.failure(halt.kind, halt.text, halt.place)
            outcome.failure = piece.stamp(failure, piece.first + reply.processed - 1)

    def drain(self) -> None:
        """An engine that stopped was already sent its next slice, and does nothing with it."""
        if self._is_busy:
            self._receive(None)


def _explain_memory(estimate: MemoryEstimate, audit: Audit, limit_bytes: int, others_bytes: int) -> str:
    return estimate.explain(limit_bytes, others_bytes, audit.active_counts())


def _wire_bytes(symbols: Iterable[Closed]) -> int:
    return _SYMBOL_BAR_BYTES * sum(len(each.bars) for each in symbols)


def _contract(manifest: Manifest) -> dict[str, Any]:
    return {
        "outputs": [{"id": output.id, "kind": output.kind} for output in manifest.outputs.values()],
        "events": [
            {"id": each.id, "intent": each.intent, "fields": list(each.payload)}
            for each in manifest.events.values()
        ],
    }


def run_stages(stages: list[Stage], pieces: Iterator[Slice], sink: Sink) -> Iterator[Outcome]:
    """The outcomes of the last stage, whose rows go to `sink`. Each stage comes after its dependencies."""
    readers = [node for stage in stages for node in stage.sources if node not in stage.resampled]
    copies: dict[Node, list[Iterator[Outcome]]] = {}
    outcomes: Iterator[Outcome] = iter(())
    for stage, own_pieces in zip(stages, _share(pieces, len(stages)), strict=True):
        feeds = {node: copies[node].pop() for node in stage.sources if node not in stage.resampled}
        count = readers.count(stage.node)
        outcomes = stage.outcomes(
            own_pieces, feeds, sink if stage is stages[-1] else Relay(stage.node, count)
        )
        copies[stage.node] = _share(outcomes, count)
    return outcomes


def _share(source: Iterator[Any], count: int) -> list[Iterator[Any]]:
    """As itertools.tee, which would hold on to dozens of slices at a time."""
    queues: list[deque[Any]] = [deque() for _ in range(count)]

    def read(own: deque[Any]) -> Iterator[Any]:
        while True:
            if not own:
                if (item := next(source, None)) is None:
                    return
                for queue in queues:
                    queue.append(item)
            yield own.popleft()

    return [source] if count == 1 else [read(queue) for queue in queues]
