import asyncio
import signal
import subprocess
import sys
from itertools import islice
from pathlib import Path

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.builder.hosted import server_sent

EXAMPLE = Path(__file__).parents[2] / "examples" / "host.py"
FLOW = "/onbar/v1/flows/first"


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, EXAMPLE, "--port", "0", "--bar-seconds", "0.5"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as host:
        try:
            yield host.stdout.readline().split()[1].rstrip("/")
        finally:
            host.send_signal(signal.SIGINT)
    assert host.returncode == 0


def test_a_tenant_logs_in_sees_the_market_grow_and_is_metered(address):
    # The server closes a connection that has been idle for five seconds, perhaps just as it is used again.
    options = {"base_url": address, "timeout": 60, "limits": httpx.Limits(max_keepalive_connections=0)}
    with httpx.Client(**options) as ann, httpx.Client(**options) as bob:
        assert ann.get(FLOW).status_code == 401
        assert "onbar builder" in ann.get("/login/ann", follow_redirects=True).text
        bob.get("/login/bob")
        first = ann.get(f"{FLOW}/preview").json()["result"]
        assert first["status"] == "ok"
        with ann.stream("GET", f"{FLOW}/updates") as stream:
            kinds = (kind for kind, _ in server_sent(stream.iter_lines()))
            assert next(kinds) == "ready"
            # The first announcement may be of the preview that was just read.
            previews = islice((kind for kind in kinds if kind == "preview_ready"), 3)
            counts = (ann.get(f"{FLOW}/preview").json()["result"]["bars"] for _ in previews)
            assert any(count > first["bars"] for count in counts)
        assert ann.get("/usage").json()["bars"] > 2 * first["bars"]
        assert bob.get("/usage").json() == {}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_mcp_client_works_behind_the_login(address, mode):
    async def rename():
        async with httpx2.AsyncClient(timeout=60) as http:
            await http.get(f"{address}/login/ann")
            async with Client(
                streamable_http_client(f"{address}{FLOW}/mcp", http_client=http), mode=mode
            ) as mcp:
                assert "apply_flow_edits" in [tool.name for tool in (await mcp.list_tools()).tools]
                await mcp.call_tool("update_title", {"title": mode})
            return (await http.get(f"{address}{FLOW}")).json()["title"]

    assert asyncio.run(rename()) == mode
