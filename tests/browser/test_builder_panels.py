"""The params, the problems and the chat say what is really so."""

import threading

from playwright.sync_api import expect
from pytest import approx

from onbar.tools.agent import Agent
from tests.agent.script import Script
from tests.browser.chart import eventually
from tests.browser.definitions import MARK_ONE_BAR
from tests.browser.test_builder_editing import save_source, say
from tests.builder.script import USES_SMA, create, held

TWO_PARAMS = """\
meta({ kind: "flow" });
params.declare({ id: "bar", type: "integer", default: 220 });
params.declare({ id: "odd", type: "integer", default: 1, max: 9 });
events.declare({ id: "mark" });
export function onBar(ctx) {
  if (ctx.barIndex === ctx.params.bar) ctx.emit("mark", { label: "Here" });
}
"""


def test_an_override_shows_beside_the_chart_and_a_refused_value_keeps_its_error(page, box, open_builder):
    chart = open_builder(TWO_PARAMS)
    page.get_by_role("tab", name="Params").click()
    for id, value in (("odd", "12"), ("bar", "250")):
        page.locator(".params label", has_text=id).locator("input").fill(value)
        page.keyboard.press("Enter")
    eventually(lambda: chart.bars_labelled("Here") == approx([250], abs=1))
    expect(page.locator(".params label", has_text="odd").locator(".fault")).to_contain_text("9")

    box.flow.save({"main.js": box.flow.draft().files["main.js"].replace("220", "230")})
    expect(page.locator(".overrides span")).to_have_text("bar = 250 (the code has 230)")
    page.locator(".overrides button").click()
    eventually(lambda: chart.bars_labelled("Here") == approx([230], abs=1))
    expect(page.locator(".overrides")).to_be_hidden()


def test_an_indicator_that_the_user_types_gets_a_card(page, open_builder):
    chart = open_builder(MARK_ONE_BAR)
    save_source(page, USES_SMA)
    expect(page.locator(".line-note")).to_contain_text("on its card in the chat")
    page.get_by_role("button", name="Approve", exact=True).click()
    eventually(lambda: chart.bars_labelled("Here") == approx([250], abs=1))


def test_problems_are_listed_once_in_the_chosen_zone_with_their_places(page, box, open_builder):
    open_builder(MARK_ONE_BAR.replace('emit("mark"', 'emit("mrak"'), tz="UTC")
    page.get_by_role("tab", name="Problems").click()
    expect(page.locator(".problem.error")).to_contain_text(['did you mean "mark"'])
    expect(page.locator(".problem.error")).to_have_count(1)

    box.flow.save({"main.js": MARK_ONE_BAR.replace("220", "999")})
    expect(page.locator(".problem.warning", has_text="never").get_by_role("button")).to_contain_text(
        "main.js:"
    )

    box.flow.save(
        {"main.js": MARK_ONE_BAR.replace("  if (", "  if (ctx.barIndex === 240) throw Error();\n  if (")}
    )
    expect(page.locator(".problem.error")).to_contain_text("2024-03-11 20:00")
    page.get_by_label("Time zone").select_option("America/New_York")
    expect(page.locator(".problem.error")).to_contain_text("2024-03-11 16:00")


def test_a_double_click_takes_one_turn_whose_failed_check_is_a_cross(page, box, open_builder):
    go_on = threading.Event()
    model = Script(
        held(go_on, [create(MARK_ONE_BAR.replace("ctx.barIndex", "ctx.barIndx")), ("typecheck_flow", {})]),
        *["Done."] * 3,
    )
    open_builder(agent=Agent(box, model))
    page.get_by_label("Message").fill("Mark a bar")
    page.get_by_label("Send").dblclick(delay=150)
    expect(page.get_by_label("Stop")).to_be_visible()
    go_on.set()
    expect(page.locator(".step.failed .name").first).to_have_text("Typecheck")
    expect(page.locator(".message.user")).to_have_count(1)
    expect(page.get_by_text("Stopped")).to_have_count(0)


def test_a_turn_taken_elsewhere_shows_with_its_heading_and_table(page, box, open_builder):
    open_builder(MARK_ONE_BAR)
    other = Agent(box, Script("## Result\n\n| Bar | Hits |\n|---|--:|\n| 220 | `1` |"))
    other.run("How many?")
    expect(page.locator(".message.user")).to_have_text("How many?")
    expect(page.locator(".message h3")).to_have_text("Result")
    expect(page.locator(".message td")).to_have_text(["220", "1"])


def test_a_save_while_the_model_thinks_is_not_erased(page, box, open_builder):
    go_on = threading.Event()
    patch = {"op": "replace", "path": "main.js", "content": MARK_ONE_BAR.replace("220", "240")}
    model = Script(held(go_on, [("apply_flow_edits", {"patches": [patch]})]), "It was changed meanwhile.")
    open_builder(MARK_ONE_BAR, agent=Agent(box, model))
    say(page, "Move it")
    eventually(lambda: len(model.steps) == 1)
    save_source(page, MARK_ONE_BAR + "// mine\n")
    expect(page.get_by_role("status")).to_have_text("Revision 2")
    go_on.set()
    expect(page.locator(".step.failed .name")).to_have_text("Edit the files")
    assert box.flow.draft().files == {"main.js": MARK_ONE_BAR + "// mine\n"}
