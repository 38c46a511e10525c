"""A small whole host: two tenants, a stand-in for a login, a market that grows, and metering.

python examples/host.py
"""

import argparse
import asyncio
import secrets
import socket
import tempfile
import threading
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse

import onbar
from onbar.builder import create_host_app
from onbar.tools import Markets

QUOTAS = {"ann": onbar.Quota(flows=50), "bob": onbar.Quota(workers=1, flows=2)}
LIMITS = {"bob": onbar.Limits(execution_seconds=0.5)}
FIRST_BARS = 500


class Meter:
    """Adds up each tenant's usage. A real host would write it to its billing."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._totals: defaultdict[str | None, Counter[str]] = defaultdict(Counter)

    def add(self, usage: onbar.Usage) -> None:
        amounts = {name: getattr(usage, name) for name in ("bars", "cpu_seconds", "output_tokens")}
        with self._lock:
            self._totals[usage.tenant].update({"calls": 1, **amounts})

    def of(self, tenant: str) -> dict[str, float]:
        with self._lock:
            return dict(self._totals[tenant])


def create_host(location: str, bar_seconds: float) -> FastAPI:
    sessions: dict[str, str] = {}
    meter, store = Meter(), onbar.Store(location)
    runtime = onbar.Runtime(on_usage=meter.add)
    feed = onbar.preset("equity-5m")
    markets = Markets({"live": feed[:FIRST_BARS]})
    for tenant in QUOTAS:
        flow = store.for_tenant(tenant).flow("first", create=True)
        if not flow.state().revision:
            flow.save(onbar.load(Path(__file__).parent / "opening-range-break").files)

    def tenant_of(request: Request) -> str | None:
        return sessions.get(request.cookies.get("session", ""))

    builder = create_host_app(
        store, tenant_of, runtime=runtime, markets=markets, limits=LIMITS.get, quota=QUOTAS.get
    )

    async def grow() -> None:
        for index in range(FIRST_BARS, len(feed)):
            await asyncio.sleep(bar_seconds)
            await asyncio.to_thread(markets.append, "live", feed[index : index + 1])

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with store, runtime:
            growing = asyncio.create_task(grow())
            yield
            growing.cancel()
            await builder.state.close()

    host = FastAPI(lifespan=lifespan, openapi_url=None)
    host.mount("/onbar", builder)

    @host.get("/")
    def home() -> HTMLResponse:
        logins = "".join(f'<p><a href="/login/{name}">Log in as {name}</a>' for name in QUOTAS)
        return HTMLResponse(f'<title>A small host</title>{logins}<p><a href="/usage">Your usage</a>')

    @host.get("/login/{tenant}")
    def log_in(tenant: str) -> RedirectResponse:
        """It asks for no password. Your own login takes its place."""
        if tenant not in QUOTAS:
            raise HTTPException(404)
        sessions[session := secrets.token_urlsafe()] = tenant
        response = RedirectResponse("/onbar/flows/first/")
        response.set_cookie("session", session, httponly=True, samesite="strict")
        return response

    @host.get("/usage")
    def usage(request: Request) -> dict[str, float]:
        if (tenant := tenant_of(request)) is None:
            raise HTTPException(401, "Log in first.")
        return meter.of(tenant)

    return host


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="0 for any free one")
    parser.add_argument("--store", help="a SQLite path or a PostgreSQL URL; by default a temporary file")
    parser.add_argument("--bar-seconds", type=float, default=5, help="the time between new bars")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", options.port)) as listener,
    ):
        host = create_host(options.store or f"{folder}/host.db", options.bar_seconds)
        print(f"Open http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config(host, log_level="warning", timeout_graceful_shutdown=2)).run(
                [listener]
            )


if __name__ == "__main__":
    main()
