"""Finds each request's tenant, and keeps one tenant's requests from crowding out the others'."""

import asyncio
import inspect
import re
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass, field

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from onbar.builder.threads import in_thread

Authenticate = Callable[[Request], str | Awaitable[str | None] | None]

TENANT = "onbar.tenant"
"""The key of the tenant in a request's scope."""
MOST_OPEN = 128
MOST_WORKING = 8
# These wait for a change, or end a turn, and so must not queue behind the tenant's work.
_NOT_WORK = re.compile(r"/flows/[^/]+/(api/changes|updates|(api/)?chat/stop)$")


@dataclass
class _Requests:
    open: int = 0
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(MOST_WORKING))


class TenantGate:
    def __init__(self, authenticate: Authenticate) -> None:
        self._authenticate = authenticate
        self._requests: dict[str, _Requests] = {}

    def around(self, app: ASGIApp) -> ASGIApp:
        async def gated(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return await send({"type": "websocket.close"})
            tenant = await self._tenant(Request(scope))
            requests = self._requests.setdefault(tenant, _Requests())
            if requests.open >= MOST_OPEN:
                raise HTTPException(429, f"You have {MOST_OPEN} requests open already. Try again soon.")
            requests.open += 1
            try:
                async with nullcontext() if _NOT_WORK.search(scope["path"]) else requests.turns:
                    return await app({**scope, TENANT: tenant}, receive, send)
            finally:
                requests.open -= 1
                if not requests.open:
                    del self._requests[tenant]

        return gated

    async def _tenant(self, request: Request) -> str:
        answer: object
        if inspect.iscoroutinefunction(self._authenticate):
            answer = self._authenticate(request)
        else:
            answer = await in_thread(self._authenticate, request)
        tenant = await answer if inspect.isawaitable(answer) else answer
        if not (isinstance(tenant, str) and tenant):
            raise HTTPException(401, "Log in first.")
        return tenant
