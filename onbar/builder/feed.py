"""Keeps a page up to date.

What a page shows comes in parts, each with a tag that changes when the part does. The page sends the tags
that it has, and the answer waits until one is out of date. So a reload, a second tab and a lost connection
need no handling of their own, and no change can be missed.
"""

import asyncio
import hashlib
import itertools
import secrets
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

from onbar.builder.chat import Chat
from onbar.builder.notifier import ChangeNotifier
from onbar.builder.proposals import for_the_user, propose_used_indicators
from onbar.builder.threads import in_thread
from onbar.chart.page.run_scene import run_scene, unrun_scene
from onbar.chart.page.scene import Scene, market_scene
from onbar.chart.page.state_scene import state_scene
from onbar.market import Bars
from onbar.store import Draft
from onbar.tools import Preview, Toolbox

# Short, since a host's server waits for open requests when it shuts down.
WAIT_SECONDS = 10
# A preview that is tried again and ends as before sends no update, so a page that waits for one looks.
_LOOK_SECONDS = 2


def draft_scene(box: Toolbox, draft: Draft) -> Scene:
    """`key` keeps what the browser stores apart for each flow, without telling where the store is."""
    names = ascii((box.store.location, box.store.tenant, box.flow.id))
    key = hashlib.sha256(names.encode()).hexdigest()[:20]
    return {"key": key, "revision": draft.revision, "files": draft.files}


class Feed:
    def __init__(self, box: Toolbox, chat: Chat, notifier: ChangeNotifier) -> None:
        self._box = box
        self._chat = chat
        self._notifier = notifier
        self._closed = False
        # A page may outlive its server, and must not take the next one's parts for those it has.
        self._salt = secrets.token_hex(8)
        self._lock = threading.Lock()
        self._serials = itertools.count()
        self._numbered: tuple[Preview, int] | None = None
        self._numbered_bars: tuple[Bars, int] | None = None
        self._unwatch: Callable[[], None] | None = None
        self._settled: tuple[object, dict[str, str]] | None = None
        """The notifier's `latest`, and the tags that hold until it changes. So idle pages read no store."""

    async def changes(self, known: Mapping[str, str]) -> Scene:
        """The parts whose tags differ from `known`, and all the tags. No parts, if the wait ran out."""
        if not known:
            # A page has just opened, so this process's market is the one that the user sees.
            await in_thread(self._box.preview.show)
        loop = asyncio.get_running_loop()
        deadline = loop.time() + WAIT_SECONDS
        with self._notifier.listen() as changed:
            while True:
                changed.clear()
                if self._settled == (self._notifier.latest, known):
                    answer: Scene = {"tags": dict(known), "parts": {}}
                else:
                    answer = await in_thread(self._compare, known)
                if answer["parts"] or self._closed or loop.time() >= deadline:
                    return answer
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(min(deadline, loop.time() + _LOOK_SECONDS)):
                        await changed.wait()

    def close(self) -> None:
        """Ends the waiting."""
        self._closed = True
        if self._unwatch:
            self._unwatch()
        self._notifier.notify()

    def _compare(self, known: Mapping[str, str]) -> Scene:
        box = self._box
        with self._lock:
            self._unwatch = self._unwatch or box.watch(self._notifier.notify)
        latest = self._notifier.latest
        flow, chart, preview = box.flow.state(), box.chart, box.preview.current()
        market = preview.market if preview else box.preview.market
        bars = box.markets.bars(market) if preview is None or preview.bars is None else preview.bars
        shown = (market, self._bars_serial(bars))
        status = {
            "title": flow.title,
            "flow": flow.id,
            "market": market,
            "markets": box.markets.descriptions,
            "calculating": preview is None,
        }
        serial = preview and self._serial(preview)
        chat = self._chat.scene()
        parts: dict[str, tuple[object, Callable[[], Scene | None]]] = {
            "status": (status, lambda: status),
            "chat": (chat, lambda: chat),
            "draft": (
                (flow.created_at, flow.revision),
                lambda: draft_scene(box, box.flow.draft(flow.revision)),
            ),
            "market": (shown, lambda: market_scene(bars)),
            "state": ((shown, chart), lambda: state_scene(chart, bars, box.price_lines)),
        }
        # Until the next run is ready the page keeps the last one, and says that it is calculating.
        if preview:
            parts["run"] = (serial, lambda: self._run(preview))
        tags = {name: self._tag(version) for name, (version, _) in parts.items()}
        changed = {name: build() for name, (_, build) in parts.items() if tags[name] != known.get(name)}
        if "market" in changed:
            viewport = box.viewport
            changed["viewport"] = viewport.to_dict() if viewport else None
        self._settled = (latest, tags) if preview else None
        return {"tags": tags, "parts": changed}

    def _tag(self, version: object) -> str:
        return hashlib.sha256(ascii((self._salt, version)).encode()).hexdigest()[:20]

    def _bars_serial(self, bars: Bars) -> int:
        with self._lock:
            if self._numbered_bars is None or self._numbered_bars[0] is not bars:
                self._numbered_bars = (bars, next(self._serials))
            return self._numbered_bars[1]

    def _serial(self, preview: Preview) -> int:
        with self._lock:
            if self._numbered is None or self._numbered[0] is not preview:
                propose_used_indicators(self._box, preview)
                self._numbered = (preview, next(self._serials))
            return self._numbered[1]

    def _run(self, preview: Preview) -> Scene:
        result = preview.result
        manifest = result.manifest if result else None
        if result is None:
            # A refused param value can only be changed if the params are still on show.
            manifest = self._box.status(preview.revision).manifest
        return {
            **(
                run_scene(result)
                if result
                else unrun_scene(map(for_the_user, preview.issues), preview.problem)
            ),
            "revision": preview.revision,
            "params": manifest and [each.model_dump(mode="json") for each in manifest.params.values()],
            "chosenParams": self._box.preview.params,
        }
