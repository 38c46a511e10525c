"""One flow as its tools see it: the draft, the markets, the chart, the preview and the runtime."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Self

from onbar.chart.readings import checked
from onbar.chart.state import ChartState, PriceLine, TimeRange
from onbar.core.errors import OnbarError, UsageError
from onbar.market import Bars
from onbar.sandbox.cancellation import Cancellation
from onbar.store import Approval, Store
from onbar.tools.chart_parts import find, without
from onbar.tools.markets import Markets
from onbar.tools.preview import Previewer
from onbar.tools.status import DraftStatus, examine
from onbar.tools.updates import Update, Updates

if TYPE_CHECKING:
    from onbar.runtime import Derived, Runtime

current_cancellation: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)


class Workspace:
    """The part of a Toolbox that its tools work on. It knows none of them, so they can import it."""

    def __init__(
        self,
        store: Store,
        flow_id: str,
        markets: Markets,
        market: str | None,
        *,
        approve: Callable[[Approval], bool | None] | None,
        runtime: "Runtime | None",
        price_lines: Iterable[PriceLine],
        preview_on_edit: bool,
    ) -> None:
        self.store = store
        self.markets = markets
        self.approve = approve
        self.price_lines = tuple(price_lines)
        self._runtime = runtime
        self._owns_runtime = runtime is None
        self._preview_on_edit = preview_on_edit
        self._lock = threading.Lock()
        self._last_derived: Derived | None = None
        self._closed = False
        market = self.markets.check(next(iter(self.markets.descriptions)) if market is None else market)
        self.flow = store.flow(flow_id, create=True)
        self._updates = Updates(self.flow, self._recalculate)
        self.preview = Previewer(self, market, self._updates.publish)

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
        """The cancellation of the call in progress, for a tool to pass on."""
        return current_cancellation.get()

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
        """Locks or unlocks a drawing on the user's behalf."""

        def lock(chart: ChartState) -> ChartState:
            new = find(chart.drawings, id, "drawing").model_copy(update={"locked": bool(locked)})
            return chart.model_copy(
                update={"drawings": tuple(new if old.id == id else old for old in chart.drawings)}
            )

        self.change_chart(lock)

    def delete_drawing(self, id: str) -> None:
        """Deletes a drawing on the user's behalf, even a locked one."""
        self.change_chart(
            lambda chart: chart.model_copy(
                update={"drawings": without(chart.drawings, [find(chart.drawings, id, "drawing")])}
            )
        )

    def close(self) -> None:
        """Stops its threads, and its own runtime. The store stays open."""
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
