"""The toolboxes that a host's requests are using."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from fastapi import FastAPI

from onbar.core.errors import BusyError
from onbar.tools import Toolbox

Builder = tuple[Toolbox, FastAPI]


@dataclass
class _Entry:
    opening: asyncio.Future[Builder]
    users: int = 0
    timer: asyncio.TimerHandle | None = None

    @property
    def is_idle(self) -> bool:
        if self.users or not self.opening.done():
            return False
        # The agent's turn goes on with no request open.
        return bool(self.opening.exception()) or not self.opening.result()[1].state.chat.busy


class OpenFlows:
    """Opens a flow when it is first used, and closes it when idle. Use it on the server's event loop."""

    def __init__(
        self,
        open_flow: Callable[[str, str], Builder],
        idle_seconds: float,
        most: int = 1000,
        most_per_tenant: int = 1000,
    ) -> None:
        self._most = most
        self._most_per_tenant = most_per_tenant
        self._open_flow = open_flow
        self._idle_seconds = idle_seconds
        self._entries: dict[tuple[str, str], _Entry] = {}
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def use(self, tenant: str, flow: str) -> AsyncIterator[Builder]:
        key = (tenant, flow)
        if key not in self._entries:
            own = [each for each in self._entries if each[0] == tenant]
            self._make_room(own, self._most_per_tenant, f"You have {len(own)} flows in use. Close one first.")
            self._make_room(list(self._entries), self._most, "The server is full. Try again soon.")
            self._entries[key] = _Entry(asyncio.create_task(asyncio.to_thread(self._open_flow, *key)))
        # The entries stay in the order of their last use.
        entry = self._entries[key] = self._entries.pop(key)
        entry.users += 1
        if entry.timer:
            entry.timer.cancel()
        try:
            # One request that is cancelled must not cancel the opening for the others.
            yield await asyncio.shield(entry.opening)
        finally:
            entry.users -= 1
            if not entry.users and self._entries.get(key) is entry:
                if entry.opening.done() and entry.opening.exception():
                    del self._entries[key]
                else:
                    self._close_later(key)

    async def drop(self, tenant: str, flow: str) -> None:
        """Closes it, if it is open, whoever is using it."""
        if (tenant, flow) in self._entries:
            await asyncio.shield(self._close((tenant, flow)))

    async def close(self) -> None:
        for key in list(self._entries):
            self._close(key)
        await asyncio.gather(*self._closing)

    def _make_room(self, keys: list[tuple[str, str]], most: int, refusal: str) -> None:
        if len(keys) >= most:
            idle = next((key for key in keys if self._entries[key].is_idle), None)
            if idle is None:
                raise BusyError(refusal)
            self._close(idle)

    def _close_later(self, key: tuple[str, str]) -> None:
        loop = asyncio.get_running_loop()
        self._entries[key].timer = loop.call_later(self._idle_seconds, self._close_if_idle, key)

    def _close_if_idle(self, key: tuple[str, str]) -> None:
        if self._entries[key].is_idle:
            self._close(key)
        else:
            self._close_later(key)

    def _close(self, key: tuple[str, str]) -> asyncio.Task[None]:
        entry = self._entries.pop(key)
        if entry.timer:
            entry.timer.cancel()
        task = asyncio.create_task(_shut(entry.opening))
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)
        return task


async def _shut(opening: asyncio.Future[Builder]) -> None:
    await asyncio.wait([opening])
    if not opening.exception():
        box, page = opening.result()
        await page.state.close()
        await asyncio.to_thread(box.close)
