"""One chat for a flow, whoever took its turns."""

from onbar.tools.agent import Agent
from tests.agent.script import Script
from tests.builder.test_requests import idle_with


def said(page):
    page.tags.clear()
    return [(each["kind"], each.get("text")) for each in page.changes()["chat"]["entries"]]


def propose(id):
    return [("request_add_indicator", {"id": id, "version": 1, "reason": "For the trend"})]


def test_two_builders_and_a_command_share_one_chat(connect, box):
    first, second = (connect(agent=Agent(box, Script(answer))) for answer in ("One.", "Two."))
    for page, answer in ((first, "One."), (second, "Two.")):
        page.ask("chat/send", text="Count")
        idle_with(page, answer)
    Agent(box, Script("Three.")).run("Count")
    whole = [each for text in ("One.", "Two.", "Three.") for each in (("user", "Count"), ("assistant", text))]
    assert said(first) == said(second) == said(connect()) == whole


def test_the_steps_of_a_killed_turn_are_shown(connect, box):
    stored = []

    async def at_the_kill():
        stored.append(box.flow.note("conversation"))
        return "Never said"

    Agent(box, Script([("get_flow_state", {})], at_the_kill)).run("Look")
    box.flow.set_note("conversation", stored[0])
    assert said(connect()) == [("user", "Look"), ("step", None)]


def test_a_chat_of_store_format_0001_is_kept_and_not_doubled(connect, box):
    Agent(box, Script("Old.")).run("Hello")
    entries = [{"id": 7, "kind": "user", "text": "Hello"}, {"id": 8, "kind": "assistant", "text": "Old."}]
    box.flow.set_note("builder-transcript", entries)
    assert connect().changes()["chat"]["entries"] == entries


def test_an_unanswered_proposal_does_not_hold_up_a_later_one(connect, box):
    page = connect(
        agent=Agent(box, Script(propose("sma"), "May I?", propose("ema"), "Or this?", "Going on."))
    )
    for answer in ("May I?", "Or this?"):
        page.ask("chat/send", text="Use an average")
        idle_with(page, answer)
    page.ask("chat/decide", id="ema", version=1, approved=True)
    assert idle_with(page, "Going on.")[-1]["kind"] == "assistant"


def test_the_advice_for_a_model_repeats_the_command(connect):
    setup = connect(command="onbar builder --flow mine --data spy.csv").changes()["chat"]["setup"]
    assert "onbar builder --flow mine --data spy.csv --model " in setup
