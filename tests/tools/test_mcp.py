import asyncio
import json
import os
import re
import shlex
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp_types import ElicitResult, Implementation

from onbar.store.location import locate
from onbar.tools import INSTRUCTIONS
from onbar.tools.mcp_server import create_server
from tests.tools.drafts import ASK_FOR_SMA, edit


def test_the_official_client_goes_from_an_empty_flow_to_the_opening_range_break(shared):
    case = shared / "cases" / "opening-range-break"
    expected = json.loads((case / "expected.json").read_text())
    files = {path: (case / path).read_text(encoding="utf-8") for path in ("main.js", "lib/levels.js")}
    files["main.js"] = files["main.js"].replace("ctx.params.minutes", "ctx.params.minuets")
    patches = [{"op": "create", "path": path, "content": text} for path, text in files.items()]
    command = [
        "-m",
        "onbar",
        "mcp",
        "--flow",
        "orb",
        "--data",
        str(shared / "data" / "markets" / expected["market"]),
    ]
    server = StdioServerParameters(
        command=sys.executable, args=command, env={"ONBAR_STORE": os.environ["ONBAR_STORE"]}
    )

    async def session():
        async with Client(server) as client:

            async def call(name, arguments=None):
                reply = await client.call_tool(name, arguments)
                assert not reply.is_error, reply.content[0].text
                return reply.content[0].text, reply.structured_content["data"]

            assert client.instructions == INSTRUCTIONS
            assert len((await client.list_tools()).tools) == 34
            assert (await call("get_flow_files"))[1]["files"] == []
            await call("apply_flow_edits", {"patches": patches})

            message, _ = await call("typecheck_flow")
            path = re.search(r"^(\S+):\d+:\d+: error", message, re.MULTILINE)[1]
            line = re.search(r"^ +\d+ \| (.*)", message, re.MULTILINE)[1]
            wrong = re.search(r"""error: .*?["'](\w+)["']""", message)[1]
            right = re.search(r"""did you mean ["'](\w+)["']""", message, re.IGNORECASE)[1]
            await call("apply_flow_edits", edit(line, line.replace(wrong, right), path))

            for check in ("lint_flow", "typecheck_flow"):
                assert (await call(check))[1]["issues"] == []
            assert (await call("wait_for_preview"))[1]["revision"] == 2
            return (await call("dry_run_flow"))[1]["events"]

    events = asyncio.run(session())
    for ours, theirs in zip(events, expected["events"], strict=True):
        height = pytest.approx(theirs["payload"]["rangePct"], rel=1e-9)
        assert (ours["bar_time"], ours["event"]) == (theirs["bar_time"], theirs["event"])
        assert ours["payload"] == theirs["payload"] | {"rangePct": height}


def call(box, name, arguments, text_only=False, **options):
    async def session():
        async with Client(create_server(box, text_only=text_only), **options) as client:
            return await client.call_tool(name, arguments)

    return asyncio.run(session())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    ("action", "content", "status"),
    [
        ("accept", {"approve": True}, "approved"),
        ("accept", {"approve": False}, "declined"),
        ("accept", {}, "pending"),
        ("accept", {"approve": "false"}, "pending"),
        ("decline", None, "declined"),
        ("cancel", None, "pending"),
    ],
)
def test_approval_is_by_elicitation(box, mode, action, content, status):
    questions = []

    async def answer(context, params):
        questions.append(params.message)
        assert params.requested_schema["required"] == ["approve"]
        return ElicitResult(action=action, content=content)

    reply = call(box, "request_add_indicator", ASK_FOR_SMA, mode=mode, elicitation_callback=answer)
    assert reply.structured_content["data"]["status"] == box.flow.approvals()[0].status == status
    assert questions == ['Let this definition use the indicator "sma", version 1? For the trend.']


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_without_elicitation_it_is_pending_and_names_the_command(box, mode):
    reply = call(box, "request_add_indicator", ASK_FOR_SMA, mode=mode)
    assert "onbar approve sma --flow demo" in reply.content[0].text


def test_a_refusal_is_a_tool_error_with_the_reason(box):
    reply = call(box, "set_viewport", {"lastBars": 0})
    assert reply.is_error and "lastBars" in reply.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    ("client", "text_only", "is_short"),
    [
        ("claude-code", False, True),
        ("codex-mcp-client", False, True),
        ("my-program", False, False),
        ("my-agent", True, True),
    ],
)
def test_a_coding_agent_gets_only_the_text(box, mode, client, text_only, is_short):
    info = Implementation(name=client, version="1")
    reply = call(box, "update_title", {"title": "Gaps"}, text_only, mode=mode, client_info=info)
    assert reply.content[0].text == 'The title is now "Gaps".'
    assert (reply.structured_content is None) == is_short


def test_the_suggested_approval_works_as_it_is_written(cli, tmp_path):
    where = ["--store", tmp_path / "my store.db", "--tenant", "acme"]
    asked = cli("tool", "request_add_indicator", json.dumps(ASK_FOR_SMA), *where, "--json")
    line = json.loads(asked.out)["result"].partition("with: onbar ")[2]
    assert "Approved sma" in cli(*shlex.split(line)).out


def test_the_suggested_approval_shows_no_password_and_no_location_of_a_hosts(box):
    url = "postgresql://ann:secret@db:5433/bars?password=secret&sslmode=require"
    assert locate(url).argument() == "postgresql://ann@db:5433/bars?sslmode=require"
    assert box.store.location not in box.call("request_add_indicator", ASK_FOR_SMA).result
