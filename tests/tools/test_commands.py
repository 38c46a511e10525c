import io
import json

import pytest

from tests.tools.drafts import ASK_FOR_SMA, USES_SMA, create, ramp


@pytest.fixture
def call(cli, tmp_path):
    ramp().to_frame().to_csv(tmp_path / "ramp.csv")

    def invoke(name, arguments=None):
        given = [] if arguments is None else [json.dumps(arguments)]
        outcome = cli("tool", name, *given, "--flow", "demo", "--data", tmp_path / "ramp.csv", "--json")
        reply = json.loads(outcome.out)
        assert list(reply) == ["ok", "result", "data"]
        assert outcome.code == (0 if reply["ok"] else 1)
        return reply

    return invoke


def test_tools_lists_them_for_people_and_programs(cli):
    assert "apply_flow_edits(patches, baseRevision?, verify?)" in cli("tools").out
    assert "  barsAgo? (integer, minimum -5000)" in cli("tools", "add_drawing").out
    assert json.loads(cli("tools", "--json").out) == json.loads(cli("tools", "--format", "mcp").out)
    for format, key in (("mcp", "inputSchema"), ("openai", "function"), ("anthropic", "input_schema")):
        assert [key in each for each in json.loads(cli("tools", "--format", format).out)] == [True] * 34
    assert cli("tools", "--format", "xml").code == cli("tools", "lint").code == 2


def test_draft_approval_and_chart_last_between_calls(cli, call):
    assert call("apply_flow_edits", create(USES_SMA))["data"]["runnable"] is False
    assert "has not asked" in cli("approve", "sma", "--flow", "demo").err
    assert call("request_add_indicator", ASK_FOR_SMA)["data"]["status"] == "pending"
    assert not call("dry_run_flow")["ok"]
    assert cli("approve", "sma", "--flow", "demo", "--version", 2).code == 2
    assert json.loads(cli("approve", "sma", "--flow", "demo", "--json").out)["status"] == "approved"
    assert (
        call("dry_run_flow")["data"]["events_total"] == call("inspect_preview")["data"]["events_total"] == 3
    )
    call("add_price_level", {"price": 5})
    assert call("get_chart_state")["data"]["priceLines"][0]["price"] == 5
    assert cli("approve", "sma", "--flow", "demo", "--decline").out.startswith("Declined sma")


def test_arguments_come_from_standard_input_and_a_refusal_goes_to_standard_error(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO('{"title": "Up ↑"}'.encode("utf-8-sig"))))
    assert cli("tool", "update_title", "-").out == 'The title is now "Up ↑".\n'
    outcome = cli("tool", "update_title", "{oops")
    assert (outcome.code, outcome.out) == (1, "")
    assert "not JSON" in outcome.err


def test_bad_usage_exits_2(cli):
    assert cli("tool", "get_flow_state", "--market", "moon").code == 2
    assert cli("approve", "sma", "--flow", "absent").code == 2
    assert cli("mcp", "--data", "-").code == 2
