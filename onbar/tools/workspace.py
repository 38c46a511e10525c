"""One flow as its tools see it: the draft, the markets, the chart, the preview and the runtime."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Self

from onbar.chart.readings import checked
from onbar.chart.state import ChartState, PriceLine, TimeRange
from onbar.core.engines import EngineName
from onbar.core.errors import OnbarError, UsageError
from onbar.core.merge import Side
from onbar.market import Bars
from onbar.sandbox import require_engine
from onbar.sandbox.cancellation import Cancellation
from onbar.store import Approval, Draft, Store
from onbar.tools.chart_parts import find, without
from onbar.tools.folder import Folder
from onbar.tools.folder_files import FolderError
from onbar.tools.folder_watcher import FolderWatcher
from onbar.tools.markets import Markets
from onbar.tools.patches import check_change
from onbar.tools.preview import Previewer
from onbar.tools.results import Refusal
from onbar.tools.status import DraftStatus, examine
from onbar.tools.stored_status import store_status, stored_status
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
        engine: EngineName,
        price_lines: Iterable[PriceLine],
        preview_on_edit: bool,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        require_engine(engine)
        self.store = store
        self.markets = markets
        self.approve = approve
        self.price_lines = tuple(price_lines)
        self._runtime = runtime
        self._engine = engine
        self._owns_runtime = runtime is None
        self._preview_on_edit = preview_on_edit
        self._lock = threading.Lock()
        self._last_derived: Derived | None = None
        self._closed = False
        if market is not None:
            self.markets.check(market)
        self.flow = store.flow(flow_id, create=True)
        self._updates = Updates(self.flow, markets, self._recalculate)
        self.preview = Previewer(self, market, self._updates.publish)
        self.folder = (
            None if folder is None else Folder(self.flow, folder, runtime.limits if runtime else None)
        )
        self._watcher = FolderWatcher(self.folder, self._announce) if self.folder else None
        if self._watcher:
            self._watcher.start()

    def subscribe(self, listener: Callable[[Update], object]) -> Callable[[], None]:
        """Returns the function that ends it. A listener is called from any thread, and should be quick.

        Another process's changes arrive too, within a second, and recalculate the preview.
        """
        return self._updates.subscribe(listener)

    def watch(self, wake: Callable[[], object]) -> Callable[[], None]:
        """As `subscribe`, but says only that something may have changed, the chat or a market too."""
        return self._updates.watch(wake)

    def status(self, revision: int | None = None, cancel: Cancellation | None = None) -> DraftStatus:
        """The draft with its manifest, and what keeps it from running."""
        draft, derived = self.flow.draft(revision), self._last_derived
        is_cold = self._runtime is None and not self._closed
        if is_cold and (stored := stored_status(self.flow, draft, self._engine)):
            return stored
        definition, runtime = draft.definition, self.runtime
        # Only a success is reused: a missing dependency may be published, and a timeout may not recur.
        if derived and derived.ok and derived.linked.definition.digest == definition.digest:
            return examine(draft, derived, self.flow)
        derived = runtime.derive(definition, resolver=self.store, cancel=cancel or self.cancellation)
        self._last_derived, status = derived, examine(draft, derived, self.flow)
        if is_cold:
            store_status(self.flow, status, self._engine)
        return status

    def save(self, files: Mapping[str, str], *, base_revision: int, prefer: Side | None = None) -> Draft:
        """As the user, with `Flow.merge`: what others saved since `base_revision` is kept."""
        self.sync_folder()
        draft = self.flow.merge(
            files, base_revision=base_revision, author="user", prefer=prefer, check=self._check_change
        )
        self.announce_changes()
        return draft

    def restore(self, revision: int, *, base_revision: int | None = None) -> Draft:
        """As the user: saves an earlier revision's files as the next revision."""
        files = self.flow.draft(revision).files
        draft = self.edit(lambda _: files, base_revision=base_revision, author="user", restored_from=revision)
        self.announce_changes()
        return draft

    def edit(
        self,
        change: Callable[[dict[str, str]], dict[str, str]],
        *,
        base_revision: int | None,
        author: str,
        restored_from: int | None = None,
    ) -> Draft:
        """`Flow.edit`, but refuses what is too large, or unfit for the folder. Announce it afterwards."""

        def checked_change(files: dict[str, str]) -> dict[str, str]:
            changed = change(files)
            self._check_change(files, changed)
            return changed

        self.sync_folder()
        draft = self.flow.edit(
            checked_change, base_revision=base_revision, author=author, restored_from=restored_from
        )
        self.sync_folder()
        return draft

    def sync_folder(self) -> None:
        """Takes in the folder's saves and writes out the draft's, without waiting for the next poll."""
        if self._watcher and self._watcher.sync():
            self._announce()

    @property
    def folder_problem(self) -> str | None:
        """Why the folder and the draft are out of step, if they are."""
        return self._watcher.problem if self._watcher else None

    def decide(self, id: str, approved: bool, version: int | None = None) -> Approval:
        """The user's answer to a proposal; without `version`, to the latest for that indicator."""
        approval = (self.flow.approve if approved else self.flow.decline)(id, version)
        self.announce_changes()
        return approval

    def announce_changes(self) -> None:
        """After a write through `flow`: tells the listeners now, and brings the preview up to date."""
        if self._watcher:
            self._watcher.sync()
        self._announce()

    def _announce(self) -> None:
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

                self._runtime = Runtime(engine=self._engine)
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
        return checked(TimeRange, stored) if stored and not self.preview.market_notice else None

    def set_user_viewport(self, start_ms: int, end_ms: int, *, serial: int | None = None) -> None:
        """Given the `visible_range_serial` that the user saw, a later move by the agent overrules it."""
        self.flow.set_viewport(
            checked(TimeRange, {"startMs": start_ms, "endMs": end_ms}).to_dict(),
            if_chart=lambda chart: (
                serial is None or checked(ChartState, chart).visible_range_serial == serial
            ),
        )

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
        if self._watcher:
            self._watcher.close()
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

    def _check_change(self, before: dict[str, str], after: dict[str, str]) -> None:
        check_change(before, after, self.runtime.limits)
        try:
            if self.folder:
                self.folder.check_change(before, after)
        except FolderError as error:
            raise Refusal(f"Nothing was saved: {error}.") from None

    def _recalculate(self) -> None:
        if self._preview_on_edit:
            self.preview.current()
