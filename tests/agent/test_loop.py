import asyncio

import pytest
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelResponse, ToolReturnPart

from onbar.core.errors import BusyError, UsageError
from onbar.tools import INSTRUCTIONS
from onbar.tools.agent import Agent, conversation
from tests.agent.script import CHECKS, Script
from tests.tools.drafts import ASK_FOR_SMA, USES_SMA, above, create

WRITE = ("apply_flow_edits", create(above(217)))


def assert_every_call_has_a_result(messages):
    calls = [call for each in messages if isinstance(each, ModelResponse) for call in each.tool_calls]
    results = [part for each in messages for part in each.parts if isinstance(part, ToolReturnPart)]
    assert [call.tool_call_id for call in calls] == [result.tool_call_id for result in results]


def test_a_turn_streams_its_steps_and_ends_done(box):
    model = Script(
        ["Writing it.", ("update_title", {"title": "High close"}), WRITE], CHECKS, "It fires twice."
    )
    agent = Agent(box, model, instructions="Answer in Welsh.")

    async def collect():
        return [step async for step in agent.stream("Mark closes above 217")]

    steps = asyncio.run(collect())
    call = ["tool_call", "tool_result"]
    assert [step.kind for step in steps] == [
        "request",
        "message",
        *call * 2,
        "files_updated",
        *call * 3,
        "reply",
    ]
    assert steps[6].text == "Files updated: main.js (revision 1)"
    assert steps[-1].text == "It fires twice."
    assert steps[-1].data == {"ok": True, "status": "done", "revision": 1, "steps": 3}
    assert (box.flow.state().title, box.flow.draft().files) == ("High close", {"main.js": above(217)})
    assert "Events: 2." in model.heard()[-1]
    assert len(model.info.function_tools) == 34
    assert model.info.instructions == f"{INSTRUCTIONS}\nAnswer in Welsh."
    assert Agent(box).transcript() == steps


def test_declining_needs_no_check(box):
    reply = Agent(box, Script("That is a study.")).run("What is the win rate?")
    assert (reply.status, reply.text, reply.revision) == ("answered", "That is a study.", 0)


def test_a_definition_left_untitled_takes_its_declared_name(box):
    Agent(box, Script([WRITE, *CHECKS], "Done.")).run("Mark high closes")
    assert box.flow.state().title == "Test"


def test_bad_calls_go_back_to_the_model(box):
    model = Script(
        [("lint", {}), ("update_title", '{"title": "cut of'), ("apply_flow_edits", {"patches": 3})], "Sorry."
    )
    assert Agent(box, model).run("Hi").status == "answered"
    unknown, broken, wrong = model.heard()[1:]
    assert "lint_flow" in unknown and "not JSON" in broken and "patches" in wrong


def test_the_conversation_continues_in_another_agent_until_reset(make_box):
    Agent(make_box(), Script(("get_chart_state", {}), "First answer.")).run("First question")
    model = Script("Second answer.", "Third answer.")
    agent = Agent(make_box(), model)
    agent.run("Second question")
    first, state, second = model.heard()
    assert (
        first.startswith("First question") and "chartType" in state and second.startswith("Second question")
    )
    assert model.requests[0][-2].text == "First answer."
    agent.reset()
    assert agent.transcript() == []
    agent.run("Third question")
    assert len(model.requests[-1]) == 1


def test_old_turns_shrink_to_their_request_and_reply(box, monkeypatch):
    monkeypatch.setattr(conversation, "_DETAILED_CHARACTERS", 3000)
    model = Script(("get_chart_state", {}), "One.", "Two.", "Three.")
    agent = Agent(box, model)
    for request in ("1?", "2?", "3?"):
        agent.run(request)
    assert [text[:2] for text in model.heard()] == ["1?", "2?", "3?"]
    assert [step.text for step in agent.transcript()] == ["1?", "One.", "2?", "Two.", "3?", "Three."]


def test_messages_that_no_longer_load_fall_back_on_the_transcript(box):
    model = Script("One.", "Two.")
    Agent(box, model).run("1?")
    box.flow.update_note(
        "conversation", lambda note: {"turns": [note["turns"][0] | {"messages": [{"kind": "?"}]}]}
    )
    assert Agent(box, model).run("2?").text == "Two."
    assert model.requests[-1][1].text == "One."


def test_an_approval_in_the_turn(make_box):
    model = Script(
        ("request_add_indicator", ASK_FOR_SMA), [("apply_flow_edits", create(USES_SMA)), *CHECKS], "Done."
    )
    assert Agent(make_box(approve=lambda _: True), model).run("Use the SMA").status == "done"


def test_a_pending_approval_ends_the_turn_and_the_next_finishes(box):
    patches = ("apply_flow_edits", create(USES_SMA))
    model = Script([patches, ("request_add_indicator", ASK_FOR_SMA)], "All done!", "Done.", CHECKS, "Done.")
    agent, steps = Agent(box, model), []
    reply = agent.run("Use the SMA", steps.append)
    assert reply.status == "needs_approval"
    assert "onbar approve sma --flow demo" in reply.text and "All done" not in reply.text
    assert [step.data["status"] for step in steps if step.kind == "proposal"] == ["pending"]
    box.decide("sma", True)
    assert agent.run("Go on").status == "done"
    assert "sma version 1 is approved" in model.heard(2)[-1]


def test_a_provider_failure_loses_no_edit_and_the_next_turn_goes_on(box):
    model = Script(WRITE, ModelHTTPError(500, "script", {"error": {"message": "oops"}}), CHECKS, "Done.")
    agent = Agent(box, model)
    reply = agent.run("Write it")
    assert (reply.status, reply.ok) == ("error", False)
    assert "HTTP 500: oops" in reply.text and "saved as revision 1" in reply.text
    assert agent.run("Try again").status == "done"
    assert any(text.startswith("Files updated") for text in model.heard(2))


def test_an_empty_answer_is_an_error(box):
    assert "was empty" in Agent(box, Script(" ")).run("Hi").text


def test_a_cancelled_turn_keeps_its_edit_and_leaves_a_whole_history(box):
    model = Script([WRITE, *CHECKS], CHECKS, "Done.")
    agent = Agent(box, model)

    async def stop_during_the_edit():
        def on_progress(step):
            if step.kind == "tool_call":
                turn.cancel()

        turn = asyncio.create_task(agent.arun("Write it", on_progress))
        with pytest.raises(asyncio.CancelledError):
            await turn

    asyncio.run(stop_during_the_edit())
    *_, updated, reply = agent.transcript()
    assert (updated.kind, reply.data["status"], reply.data["revision"]) == ("files_updated", "cancelled", 1)
    assert agent.run("Go on").status == "done"
    assert_every_call_has_a_result(model.requests[-1])


def test_one_turn_at_a_time(box):
    async def interrupt():
        with pytest.raises(BusyError):
            await agent.arun("Me too")
        return "First."

    agent = Agent(box, Script(interrupt))
    assert agent.run("Hi").text == "First."


def test_run_works_inside_a_notebooks_loop(box):
    async def cell():
        return Agent(box, Script("Hello \ud83d")).run("Hi \udcff", on_progress=lambda step: 1 / 0)

    assert asyncio.run(cell()).text == "Hello \ufffd"


def test_the_hosts_mistakes_raise(box, monkeypatch):
    monkeypatch.delenv("ONBAR_MODEL", raising=False)
    assert "ONBAR_MODEL" in Agent(box).setup_problem()
    assert "PROVIDER:NAME" in Agent(box, "gpt").setup_problem()
    with pytest.raises(UsageError, match="empty"):
        Agent(box, Script()).run(" ")
    with pytest.raises(UsageError, match="max_steps"):
        Agent(box, max_steps=0)
