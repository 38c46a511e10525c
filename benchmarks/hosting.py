"""Many tenants on one host: edit-to-preview with and without a flood, and the store's load when idle.

    python -m benchmarks.hosting [--tenants 200] [--editors 20] [--servers 2] [--seconds 12]

It starts a PostgreSQL of its own, and the server processes, all on loopback. Every tenant has a page open. An
editor saves through one process, and its page is on the next, so each edit crosses the store.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import random
import signal
import socket
import sys
import time
from contextlib import ExitStack
from multiprocessing.sharedctypes import Synchronized

import httpx
import numpy as np
import psutil
import uvicorn
from sqlalchemy import Engine, Pool, event

import onbar
from onbar.builder import create_host_app
from tests.store.databases import _cluster

FLOW = """meta({ kind: "flow" }); events.declare({ id: "high" });
export function onBar(ctx) {
  if (ctx.close > ctx.ta.highest(20, { ago: 1 })) ctx.emit("high", { label: "%d" });
}"""
ENDLESS = 'meta({ kind: "flow" }); export function onBar(ctx) { for (;;) {} }'
FLOODING_REQUESTS = 32


def serve(location: str, listener: socket.socket, queries: "Synchronized[int]") -> None:
    def count(*_: object) -> None:
        with queries.get_lock():
            queries.value += 1

    # Taking a connection from the pool pings the server, which is a query too.
    event.listen(Engine, "before_cursor_execute", count)
    event.listen(Pool, "checkout", count)

    async def tenant_of(request):
        return request.headers.get("user")

    async def run(app) -> None:
        config = uvicorn.Config(
            app, log_level="critical", timeout_graceful_shutdown=1, timeout_keep_alive=120
        )
        await uvicorn.Server(config).serve([listener])

    with onbar.Store(location) as store, onbar.Runtime(workers=2) as runtime:
        markets = {"live": onbar.preset("equity-5m")[:1000]}
        asyncio.run(run(create_host_app(store, tenant_of, runtime=runtime, markets=markets)))


class Tenant:
    def __init__(self, name: str, page: str, saver: str) -> None:
        self.name, self.page, self.saver = name, page, saver
        self.http = httpx.AsyncClient(headers={"user": name}, timeout=120, verify=False, trust_env=False)
        self.saved, self.shown, self.faults = 1, 0, 0
        self.stopped_runs = 0
        self.changed = asyncio.Event()

    async def keep_page_open(self) -> None:
        tags: dict[str, str] = {}
        while True:
            response = await self.http.post(f"{self.page}/flows/a/api/changes", json={"tags": tags})
            answer = response.raise_for_status().json()
            tags |= answer["tags"]
            if run := answer["parts"].get("run"):
                self.faults += run["status"] != "ok"
                self.shown = run["revision"]
                self.changed.set()

    async def until_shown(self) -> None:
        while self.shown < self.saved:
            self.changed.clear()
            await self.changed.wait()

    async def edit(self, seconds: float, pause: float) -> list[float]:
        end, times = time.monotonic() + seconds, []
        pauses = random.Random(self.name)
        await asyncio.sleep(pauses.uniform(0, pause))
        while (began := time.monotonic()) < end:
            edits = {"files": {"main.js": FLOW % (self.saved + 1)}, "baseRevision": self.saved}
            (await self.http.post(f"{self.saver}/flows/a/api/save", json=edits)).raise_for_status()
            self.saved += 1
            await self.until_shown()
            times.append(time.monotonic() - began)
            await asyncio.sleep(min(pause * pauses.uniform(0.5, 1.5), end - time.monotonic()))
        return times

    async def flood(self, address: str) -> None:
        while True:
            # A flood that was refused would cost the others nothing.
            response = await self.http.post(f"{address}/v1/flows/a/runs", json={})
            if response.raise_for_status().json()["status"] != "failed":
                raise RuntimeError(f"the endless loop did not run: {response.text}")
            self.stopped_runs += 1


async def measure(options: argparse.Namespace, addresses: list[str], queries: "Synchronized[int]"):
    tenants = [
        Tenant(f"t{number}", addresses[number % len(addresses)], addresses[(number + 1) % len(addresses)])
        for number in range(options.tenants)
    ]
    editors, flooder = tenants[: options.editors], tenants[-1]

    async def editing() -> dict[str, float]:
        edits = await asyncio.gather(*(each.edit(options.seconds, options.pause) for each in editors))
        median, p95 = np.percentile(np.concatenate(edits), [50, 95]).round(3).tolist()
        return {"edits": sum(map(len, edits)), "median_s": median, "p95_s": p95, "load": os.getloadavg()[0]}

    async with asyncio.TaskGroup() as group:
        began = time.monotonic()
        tasks = [group.create_task(each.keep_page_open()) for each in tenants]
        await asyncio.gather(*(each.until_shown() for each in tenants))
        await asyncio.gather(*(each.http.get(f"{each.saver}/v1/flows/a/preview") for each in editors))
        report: dict[str, object] = {"opening_s": round(time.monotonic() - began, 1)}
        print(report, flush=True)
        await asyncio.sleep(1)
        before = queries.value
        # Each page's request runs out and is made again within this time.
        await asyncio.sleep(options.idle)
        report["idle_queries_per_s"] = round((queries.value - before) / options.idle, 1)
        report["calm"] = calm = await editing()
        print(report, flush=True)
        for number in range(FLOODING_REQUESTS):
            tasks.append(group.create_task(flooder.flood(addresses[number % len(addresses)])))
        report["flooded"] = flooded = await editing()
        report["p95_ratio"] = round(flooded["p95_s"] / calm["p95_s"], 2)
        while not flooder.stopped_runs:
            await asyncio.sleep(0.1)
        report["endless_runs_stopped"] = flooder.stopped_runs
        report["failed_previews"] = sum(each.faults for each in editors)
        for task in tasks:
            task.cancel()
    return report, {each.name: each.saved for each in editors}


def interrupt(*_: object) -> None:
    """`timeout` signals twice, and the second must not cut short the stopping of PostgreSQL."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"tenants": 200, "editors": 20, "servers": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--seconds", type=float, default=12, help="of editing: calm, and again flooded")
    parser.add_argument("--pause", type=float, default=3, help="mean seconds between a tenant's edits")
    parser.add_argument("--idle", type=float, default=10, help="seconds for which queries are counted")
    options = parser.parse_args()
    if not 0 < options.editors < options.tenants:
        parser.error("there must be an editor, and one more tenant to flood")
    if not (0 <= options.pause < options.seconds and options.idle > 0 and options.servers > 0):
        parser.error("--seconds must be longer than --pause, and --idle and --servers above 0")
    signal.signal(signal.SIGTERM, interrupt)
    processes = multiprocessing.get_context("spawn")
    queries = processes.Value("q", 0)
    with ExitStack() as stack:
        location = stack.enter_context(_cluster()) + "/postgres"
        store = stack.enter_context(onbar.Store(location))
        addresses, servers = [], []
        for _ in range(options.servers):
            # Only the server keeps the socket, so one that dies refuses its clients at once.
            with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
                # asyncio skips this for such a socket, and each answer would wait for a delayed ACK.
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                addresses.append(f"http://127.0.0.1:{listener.getsockname()[1]}")
                servers.append(server := processes.Process(target=serve, args=(location, listener, queries)))
                server.start()
            stack.callback(server.join)
            stack.callback(server.kill)
        for number in range(options.tenants):
            source = ENDLESS if number == options.tenants - 1 else FLOW % 1
            store.for_tenant(f"t{number}").flow("a", create=True).save({"main.js": source})
        report, saved = asyncio.run(measure(options, addresses, queries))
        report["server_mb"] = [psutil.Process(each.pid).memory_info().rss >> 20 for each in servers]
        report["lost_edits"] = sum(
            store.for_tenant(name).flow("a").draft(revision).files != {"main.js": FLOW % revision}
            for name, last in saved.items()
            for revision in range(1, last + 1)
        )
        print(json.dumps(report, indent=2))
    targets = {
        "nothing lost": not report["lost_edits"] and not report["failed_previews"],
        "a 95th percentile within 3 times": report["p95_ratio"] <= 3,
        "under 10 queries a second when idle": report["idle_queries_per_s"] < 10,
    }
    if missed := [name for name, is_met in targets.items() if not is_met]:
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
