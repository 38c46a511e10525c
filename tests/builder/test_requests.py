"""What the page is told, and what becomes of its bad requests."""

import threading

import pytest

from onbar.tools.agent import Agent
from tests.agent.script import Script
from tests.browser.chart import PATIENCE_SECONDS, eventually, time_of
from tests.browser.definitions import MARK_ONE_BAR
from tests.builder.script import create, held

PROPOSE = [("request_add_indicator", {"id": "sma", "version": 1, "reason": "For the average"})]


def idle_with(page, text):
    chat = page.until("chat", lambda chat: not chat["busy"] and text in str(chat["entries"]))
    return chat["entries"]


def test_only_what_changed_is_sent(connect, box):
    box.flow.save({"main.js": MARK_ONE_BAR})
    page = connect()
    page.until("run", lambda run: run["status"] == "ok")
    box.call("set_indicators", {"rsi": {}})
    assert set(page.changes()) == {"state"}
    box.flow.set_title("New")
    assert set(page.changes()) == {"status"}


def test_a_param_that_an_edit_outlaws_is_reported_and_can_be_reset(connect, box):
    box.flow.save({"main.js": MARK_ONE_BAR})
    page = connect()
    page.ask("settings", params={"shift": 40})
    page.until("run", lambda run: [each["bar_time"] for each in run["events"]] == [time_of(260)])
    box.flow.save({"main.js": MARK_ONE_BAR.replace("max: 50", "max: 10")})
    run = page.until("run", lambda run: run["revision"] == 2)
    assert run["events"] == [] and "shift" in run["problems"][0]["message"]
    assert run["params"][0]["max"] == 10
    page.ask("settings", params={})
    page.until("run", lambda run: run["status"] == "ok")


def test_a_pan_from_before_the_agents_move_is_dropped(connect, box):
    page = connect()
    box.call("set_viewport", {"lastBars": 50})
    page.ask("viewport", startMs=time_of(0), endMs=time_of(9), serial=0)
    assert box.viewport is None
    page.ask("viewport", startMs=time_of(0), endMs=time_of(9), serial=1)
    assert box.viewport.end_ms == time_of(9)


def test_a_pan_that_the_agents_move_overtakes_is_dropped(connect, box, monkeypatch):
    page, set_viewport = connect(), box.flow.set_viewport

    def overtaken(*arguments, **options):
        assert box.call("set_viewport", {"lastBars": 50}).ok
        set_viewport(*arguments, **options)

    monkeypatch.setattr(box.flow, "set_viewport", overtaken)
    page.ask("viewport", startMs=time_of(0), endMs=time_of(9), serial=0)
    assert (box.chart.visible_range_serial, box.viewport) == (1, None)


def test_bad_requests_name_their_cause_and_change_nothing(connect, box):
    box.flow.save({"main.js": MARK_ONE_BAR})
    page, before = connect(), box.flow.state()
    view = {"layer": "x", "height": 10, "start": 0, "end": 1}
    for path, body, cause in [
        ("edit", {"patches": [{"op": "delete", "path": "main.js"}], "baseRevision": 0}, "revision 1"),
        ("edit", {"patches": [{"op": "create", "path": "../x.js", "content": ""}]}, "relative"),
        ("title", {"title": " "}, "blank"),
        ("settings", {"market": "/etc/passwd"}, "no market"),
        ("settings", {"params": {"shift": 99}}, "shift"),
        ("settings", {"params": {"shift": [1]}}, "params.shift"),
        ("viewport", {"startMs": 2, "endMs": 1, "serial": 0}, "startMs"),
        ("drawings/lock", {"id": "box-0", "locked": True}, "box-0"),
        ("display", {"chartType": "renko"}, "candles"),
        ("paint", {**view, "width": 10**9}, "width"),
        ("chat/send", {"text": "Hello"}, "--model"),
        ("chat/send", {"text": "x" * 20_001}, "20000"),
        ("chat/decide", {"id": "sma", "version": 1, "approved": True}, "No proposal"),
    ]:
        response = page.ask(path, **body)
        assert (path, response.status_code) == (path, 400)
        assert cause in response.json()["error"]
    for broken in (b"{", b"[" * 100_000, b"\xff", b'{"title": "\\ud800"}', b"null"):
        response = page.post("/api/title", content=broken, headers={"Content-Type": "application/json"})
        assert response.status_code == 400
    assert box.flow.state() == before


def test_a_missing_key_is_explained(connect, box, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    page = connect(agent=Agent(box, "anthropic:claude-sonnet-5-5"))
    assert "ANTHROPIC_API_KEY" in page.changes()["chat"]["setup"]


def test_a_stopped_or_failed_turn_keeps_its_edit_and_the_chat_outlasts_the_server(connect, box):
    model = Script(
        [create(MARK_ONE_BAR)], held(threading.Event(), "Never said"), ConnectionError("line down")
    )
    page = connect(agent=Agent(box, model))
    page.ask("chat/send", text="Mark a bar")
    page.until("chat", lambda chat: any(each.get("status") == "ok" for each in chat["entries"]))
    assert "still working" in page.ask("chat/send", text="And another").json()["error"]
    eventually(lambda: len(model.steps) == 1)
    page.ask("chat/stop")
    idle_with(page, "Stopped")
    page.ask("chat/send", text="Go on")
    entries = idle_with(page, "line down")
    assert [each["kind"] for each in entries] == ["user", "step", "files", "note", "user", "error"]

    restarted = connect()
    assert restarted.changes()["chat"]["entries"] == entries
    restarted.ask("chat/clear")
    assert connect().changes()["chat"]["entries"] == Agent(box).transcript() == []
    assert box.flow.draft().files == {"main.js": MARK_ONE_BAR}


@pytest.mark.parametrize("during_the_turn", [False, True])
def test_the_agent_goes_on_after_an_answer_to_its_proposal(connect, box, during_the_turn):
    may_finish = threading.Event()
    page = connect(agent=Agent(box, Script(PROPOSE, held(may_finish, "May I?"), "I will do without.")))
    page.ask("chat/send", text="Use an average")
    page.until("chat", lambda chat: any(each["kind"] == "proposal" for each in chat["entries"]))
    if not during_the_turn:
        may_finish.set()
        assert idle_with(page, "May I?")[-1]["text"] == "May I?"
    page.ask("chat/decide", id="sma", version=1, approved=False)
    may_finish.set()
    idle_with(page, "I will do without.")
    requests = [step.text for step in Agent(box).transcript() if step.kind == "request"]
    assert requests == ["Use an average", "I declined sma, version 1. Go on."]


def test_the_agent_goes_on_after_an_answer_that_comes_before_its_call_returns(connect, box, monkeypatch):
    answered, request_approval = threading.Event(), box.flow.request_approval

    def slowly(*arguments):
        approval = request_approval(*arguments)
        answered.wait(PATIENCE_SECONDS)
        return approval

    monkeypatch.setattr(box.flow, "request_approval", slowly)
    page = connect(agent=Agent(box, Script(PROPOSE, "May I?", "I will do without.")))
    page.ask("chat/send", text="Use an average")
    eventually(box.flow.approvals)
    page.ask("chat/decide", id="sma", version=1, approved=False)
    answered.set()
    idle_with(page, "I will do without.")


def test_an_answer_to_another_clients_proposal_starts_no_turn(connect, box):
    page = connect(agent=Agent(box, Script("Unasked")))
    box.flow.request_approval("sma", 1, "From an MCP client")
    page.changes()
    page.ask("chat/decide", id="sma", version=1, approved=True)
    chat = page.changes()["chat"]
    assert not chat["busy"]
    assert [(each["kind"], each["status"]) for each in chat["entries"]] == [("proposal", "approved")]
