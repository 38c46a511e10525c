"""All the tools, bound to one flow."""

import asyncio
import json
import logging
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import TYPE_CHECKING, Any, Self

from onbar.chart.readings import checked
from onbar.chart.state import ChartState, PriceLine, TimeRange
from onbar.core.errors import OnbarError, UsageError
from onbar.market import Bars
from onbar.sandbox.cancellation import Cancellation
from onbar.store import Approval, Store
from onbar.tools.arguments import read_arguments
from onbar.tools.catalog import built_in_tools
from onbar.tools.charting.parts import find, without
from onbar.tools.markets import Markets, MarketSource
from onbar.tools.preview import Previewer
from onbar.tools.registry import Registry, SchemaFormat, Tool
from onbar.tools.results import MOST_CHARACTERS, Refusal, ToolResult
from onbar.tools.status import DraftStatus, examine
from onbar.tools.updates import Update, Updates

if TYPE_CHECKING:
    from onbar.runtime import Derived, Runtime

_SURROGATE = re.compile("[\ud800-\udfff]")
_log = logging.getLogger(__name__)
_cancellation: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)


class Toolbox:
    """Safe from threads. Its state is in the store, so several processes may work on one flow."""

    def __init__(
        self,
        store: Store,
        flow_id: str,
        *,
        markets: Mapping[str, MarketSource] | None = None,
        market: str | None = None,
        approve: Callable[[Approval], bool | None] | None = None,
        runtime: "Runtime | None" = None,
        tools: Iterable[Tool] = (),
        price_lines: Iterable[PriceLine] = (),
        preview_on_edit: bool = True,
    ) -> None:
        """The flow is created, with no files, if it is new.

        markets: bars by name, or functions that load them; by default the presets.
        market: the chart's; by default the first.
        approve: asks the user about an indicator, and may block. None leaves it pending, for `decide`.
        runtime: shared with others; by default the toolbox starts its own when it first needs one.
        tools, price_lines: the host's own. No tool sees those price lines.
        preview_on_edit: False calculates the preview only when it is asked for.
        """
        self.store = store
        self.markets = Markets(markets)
        self.tools = Registry([*built_in_tools(self.markets), *tools])
        self.approve = approve
        self.price_lines = tuple(price_lines)
        self._runtime = runtime
        self._owns_runtime = runtime is None
        self._preview_on_edit = preview_on_edit
        self._lock = threading.Lock()
        self._calls: set[Cancellation] = set()
        self._last_derived: Derived | None = None
        self._closed = False
        market = self.markets.check(next(iter(self.markets.descriptions)) if market is None else market)
        self.flow = store.flow(flow_id, create=True)
        self._updates = Updates(self.flow, self._recalculate)
        self.preview = Previewer(self, market, self._updates.publish)

    def schemas(self, format: SchemaFormat = "mcp") -> list[dict[str, Any]]:
        return self.tools.schemas(format)

    def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | str | None = None,
        *,
        cancel: Cancellation | None = None,
    ) -> ToolResult:
        """Never raises. `arguments` may be JSON text."""
        cancel = cancel or Cancellation()
        token = _cancellation.set(cancel)
        self._calls.add(cancel)
        try:
            if self._closed:
                raise UsageError("this toolbox is closed")
            tool = self.tools.find(str(name))
            return _bounded(tool.function(self, read_arguments(tool.arguments, tool.schema, arguments)))
        except Exception as error:
            return self._failure(name, error)
        finally:
            self._calls.discard(cancel)
            _cancellation.reset(token)

    async def acall(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> ToolResult:
        """`call` on another thread. Cancelling the task stops a run or a wait."""
        cancel = Cancellation()
        outcome: Future[ToolResult] = Future()

        def work() -> None:
            if outcome.set_running_or_notify_cancel():
                outcome.set_result(self.call(name, arguments, cancel=cancel))

        # Not the loop's own pool, whose shutdown would wait for a user who never answers a proposal.
        threading.Thread(target=copy_context().run, args=(work,), name="onbar-tool", daemon=True).start()
        try:
            return await asyncio.wrap_future(outcome)
        finally:
            cancel.cancel()

    def subscribe(self, listener: Callable[[Update], object]) -> Callable[[], None]:
        """Returns the function that ends it. A listener is called from any thread, and should be quick.

        Another process's changes arrive too, within a second, and recalculate the preview.
        """
        return self._updates.subscribe(listener)

    def status(self, revision: int | None = None, cancel: Cancellation | None = None) -> DraftStatus:
        """The draft with its manifest, and what keeps it from running."""
        draft, derived, runtime = self.flow.draft(revision), self._last_derived, self.runtime
        definition = draft.definition
        # Only a success is reused: a missing dependency may be published, and a timeout may not recur.
        if not (derived and derived.ok and derived.linked.definition.digest == definition.digest):
            derived = runtime.derive(definition, resolver=self.store, cancel=cancel or self.cancellation)
            self._last_derived = derived
        return examine(draft, derived, self.flow)

    def decide(self, id: str, approved: bool, version: int | None = None) -> Approval:
        """The user's answer to a proposal; without `version`, to the latest for that indicator."""
        approval = (self.flow.approve if approved else self.flow.decline)(id, version)
        self.announce_changes()
        return approval

    def announce_changes(self) -> None:
        """After a write through `flow`: tells the listeners now, and brings the preview up to date."""
        # The write has happened, so a store that fails now must not make it look refused.
        with suppress(OnbarError):
            self._updates.refresh()
            self._recalculate()

    @property
    def runtime(self) -> "Runtime":
        with self._lock:
            if self._closed:
                raise UsageError("this toolbox is closed")
            if self._runtime is None:
                from onbar.runtime import Runtime

                self._runtime = Runtime()
            return self._runtime

    @property
    def cancellation(self) -> Cancellation | None:
        """Of the call in progress, for a tool to pass on."""
        return _cancellation.get()

    @property
    def bars(self) -> Bars:
        """The chart's candles."""
        return self.markets.bars(self.preview.market)

    @property
    def chart(self) -> ChartState:
        """As the tools see it. A page draws `price_lines` as well."""
        return checked(ChartState, self.flow.chart())

    def change_chart(
        self, change: Callable[[ChartState], ChartState], *, clear_viewport: bool = False
    ) -> ChartState:
        """Atomic, even among processes. If `change` raises, nothing is saved."""
        saved = self.flow.update_chart(
            lambda stored: change(checked(ChartState, stored)).to_dict(), clear_viewport=clear_viewport
        )
        with suppress(OnbarError):
            self._updates.refresh()
        return checked(ChartState, saved)

    @property
    def viewport(self) -> TimeRange | None:
        """Where the user has panned or zoomed since the agent last moved the view."""
        stored = self.flow.viewport()
        return checked(TimeRange, stored) if stored else None

    def set_user_viewport(self, start_ms: int, end_ms: int) -> None:
        self.flow.set_viewport(checked(TimeRange, {"startMs": start_ms, "endMs": end_ms}).to_dict())

    def lock_drawing(self, id: str, locked: bool = True) -> None:
        """As the user."""

        def lock(chart: ChartState) -> ChartState:
            new = find(chart.drawings, id, "drawing").model_copy(update={"locked": bool(locked)})
            return chart.model_copy(
                update={"drawings": tuple(new if old.id == id else old for old in chart.drawings)}
            )

        self.change_chart(lock)

    def delete_drawing(self, id: str) -> None:
        """As the user, whom a lock does not stop."""
        self.change_chart(
            lambda chart: chart.model_copy(
                update={"drawings": without(chart.drawings, [find(chart.drawings, id, "drawing")])}
            )
        )

    def close(self) -> None:
        """Stops its calls and threads, and its own runtime. The store stays open."""
        for cancel in list(self._calls):
            cancel.cancel()
        self._updates.close()
        self.preview.close()
        with self._lock:
            self._closed = True
        if self._runtime and self._owns_runtime:
            self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _recalculate(self) -> None:
        if self._preview_on_edit:
            self.preview.current()

    def _failure(self, name: str, error: Exception) -> ToolResult:
        message = str(error)
        if not isinstance(error, OnbarError):
            _log.error("the tool %s failed", name, exc_info=error)
            # The host's log has the cause, whose text may hold what a model should not see.
            message = (
                f"{name} failed inside the host ({type(error).__name__}), not through you. Tell the user."
            )
        data = dict(error.data) if isinstance(error, Refusal) else {}
        with suppress(OnbarError):
            data.setdefault("revision", self.flow.state().revision)
        try:
            return _bounded(ToolResult(False, message, data))
        except (TypeError, ValueError):
            _log.exception("the data of a refusal by %s is not JSON", name)
            return _bounded(ToolResult(False, message))


def _bounded(outcome: ToolResult) -> ToolResult:
    """Short, and fit for any wire: a script's strings may hold half of a surrogate pair."""
    text = outcome.result
    if len(text) > MOST_CHARACTERS:
        text = f"{text[:MOST_CHARACTERS]}\n… cut: {len(text) - MOST_CHARACTERS} more characters not shown."
    text, data = json.loads(
        _SURROGATE.sub("\ufffd", json.dumps([text, outcome.data], ensure_ascii=False, allow_nan=False))
    )
    return ToolResult(outcome.ok, text, data)
