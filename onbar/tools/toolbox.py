"""All the tools, bound to one flow."""

import asyncio
import json
import logging
import os
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from datetime import tzinfo
from functools import cache
from typing import TYPE_CHECKING, Any

from onbar.chart.describe import zone_finder
from onbar.chart.state import PriceLine
from onbar.core.engines import EngineName
from onbar.core.errors import OnbarError, UsageError
from onbar.market.zones import shifted_zone
from onbar.sandbox.cancellation import Cancellation
from onbar.store import Approval, Store
from onbar.tools.arguments import read_arguments
from onbar.tools.catalog import WITHOUT_MARKET, built_in_tools, fixed_tool
from onbar.tools.markets import Markets, MarketSource
from onbar.tools.registry import Registry, SchemaFormat, Tool
from onbar.tools.results import MOST_CHARACTERS, Refusal, ToolResult
from onbar.tools.times import local_zone
from onbar.tools.workspace import Workspace, current_cancellation

if TYPE_CHECKING:
    from onbar.runtime import Runtime

_SURROGATE = re.compile("[\ud800-\udfff]")
_log = logging.getLogger(__name__)


class Toolbox(Workspace):
    """Safe from threads. Its state is in the store, so several processes may work on one flow."""

    def __init__(
        self,
        store: Store,
        flow_id: str,
        *,
        markets: Markets | Mapping[str, MarketSource] | None = None,
        market: str | None = None,
        approve: Callable[[Approval], bool | None] | None = None,
        runtime: "Runtime | None" = None,
        engine: EngineName = "quickjs",
        tools: Iterable[Tool] = (),
        price_lines: Iterable[PriceLine] = (),
        preview_on_edit: bool = True,
        tz: str | None = None,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        """The flow is created, with no files, if it is new.

        markets: bars by name, or functions that load them, or shared Markets; by default the presets.
        market: this toolbox's; by default the one that the user chose for the flow, or else the first.
        approve: asks the user about an indicator, and may block. None leaves it pending, for `decide`.
        runtime: shared with others; by default the toolbox starts its own when it first needs one.
        engine: that of its own runtime.
        tools, price_lines: the host's own. No tool sees those price lines.
        preview_on_edit: False calculates the preview only when it is asked for.
        tz: the zone of the local times in results; by default the first that the draft names.
        folder: makes that folder the draft. Saves write to it, and an outside editor's saves arrive.
        """
        known = markets if isinstance(markets, Markets) else Markets(markets)
        self._zone = None if tz in (None, "UTC") else shifted_zone(str(tz))
        self._own_tools = tuple(tools)
        self._registry: tuple[int, Registry] | None = None
        if self._own_tools:
            # A host's faulty tool is refused at once.
            self._registry = len(known.descriptions), Registry([*built_in_tools(known), *self._own_tools])
        self._calls: set[Cancellation] = set()
        super().__init__(
            store,
            flow_id,
            known,
            market,
            approve=approve,
            runtime=runtime,
            engine=engine,
            price_lines=price_lines,
            preview_on_edit=preview_on_edit,
            folder=folder,
        )

    @property
    def tools(self) -> Registry:
        # The markets' names are in a tool's schema, and the host may add one.
        count = len(self.markets.descriptions)
        if self._registry is None or self._registry[0] != count:
            self._registry = count, Registry([*built_in_tools(self.markets), *self._own_tools])
        return self._registry[1]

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
        token = current_cancellation.set(cancel)
        zone_token = zone_finder.set(cache(self._local_zone))
        self._calls.add(cancel)
        try:
            if self._closed:
                raise UsageError("this toolbox is closed")
            tool = fixed_tool(str(name)) or self.tools.find(str(name))
            given = read_arguments(tool.arguments, tool.schema, arguments)
            self.sync_folder()
            return _bounded(self._with_notices(tool, tool.function(self, given)))
        except Exception as error:
            return self._failure(name, error)
        finally:
            self._calls.discard(cancel)
            current_cancellation.reset(token)
            zone_finder.reset(zone_token)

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

    def close(self) -> None:
        """Stops its calls and threads, and its own runtime. The store stays open."""
        for cancel in list(self._calls):
            cancel.cancel()
        super().close()

    def _with_notices(self, tool: Tool, outcome: ToolResult) -> ToolResult:
        """Puts first whatever makes the result differ from what the user sees."""
        notices = [self.folder_problem]
        # The tool has done its work, so a store that fails now must not make it look refused.
        with suppress(OnbarError):
            notices.append(None if tool.name in WITHOUT_MARKET else self.preview.market_notice)
        found = list(filter(None, notices))
        if not found:
            return outcome
        return ToolResult(outcome.ok, "\n".join([*found, outcome.result]), {**outcome.data, "notices": found})

    def _local_zone(self) -> tzinfo | None:
        return self._zone or local_zone(self.flow.draft().files, self.preview.market)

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
