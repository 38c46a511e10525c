"""The builder's editor and chat."""

import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from fastapi import FastAPI
from mcp import Client, StdioServerParameters
from playwright.sync_api import expect
from pytest import approx

from onbar.builder import create_app
from onbar.tools.agent import Agent
from tests.agent.script import CHECKS, Script
from tests.browser.chart import MARKUP, Chart, eventually
from tests.browser.definitions import MARK_ONE_BAR, MARKUP_EVERYWHERE
from tests.builder.script import USES_SMA, create, held


def type_source(page, text):
    source = page.get_by_label("Source", exact=True)
    # The editor may open after the chart, and `focus` does not wait for it to show.
    expect(source).to_be_visible()
    source.focus()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)
    expect(page.get_by_role("button", name="Save", exact=True)).to_be_enabled()


def save_source(page, text):
    type_source(page, text)
    page.keyboard.press("Control+s")


def say(page, text):
    page.get_by_label("Message").fill(text)
    page.get_by_label("Message").press("Enter")


def test_an_edit_moves_the_markers_and_a_broken_one_shows_its_line(page, box, open_builder):
    chart = open_builder(MARK_ONE_BAR)
    chart.drag(60)
    view = chart.view()
    assert chart.bars_labelled("Here") == approx([220], abs=1)

    save_source(page, MARK_ONE_BAR.replace("220", "260"))
    eventually(lambda: chart.bars_labelled("Here") == approx([260], abs=1))
    expect(page.locator(".files-updated")).to_have_text("Files updatedmain.jsrev 2")

    save_source(page, MARK_ONE_BAR.replace("=== 220", "=== = 220"))
    expect(page.locator(".error-line")).to_contain_text("=== = 220")
    expect(page.locator(".line-note")).to_contain_text("nexpected")
    expect(page.locator(".banner")).to_contain_text("main.js:6")
    expect(page.get_by_role("status")).to_have_text("Revision 3 cannot run")
    eventually(lambda: not chart.places("Here"))

    # Only the checks find this, since that bar never comes.
    save_source(page, MARK_ONE_BAR.replace("220", "999").replace('emit("mark"', 'emit("mrak"'))
    expect(page.get_by_role("status")).to_have_text("Revision 4")
    page.get_by_role("tab", name="Problems").click()
    page.get_by_role("button", name="main.js:6").first.click()
    expect(page.locator(".line-note.error")).to_contain_text("mrak")
    assert chart.view() == view


def test_an_mcp_client_on_the_same_store_moves_the_markers(page, box, open_builder):
    async def edit():
        arguments = ["-m", "onbar", "mcp", "--flow", "demo", "--store", box.store.location]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            patch = {"op": "edit", "path": "main.js", "old": "220", "new": "240"}
            await client.call_tool("apply_flow_edits", {"patches": [patch]})
            await client.call_tool(
                "request_add_indicator", {"id": "rsi", "version": 1, "reason": "To filter"}
            )

    chart = open_builder(MARK_ONE_BAR)
    with ThreadPoolExecutor(1) as other:
        other.submit(asyncio.run, edit()).result()
    eventually(lambda: chart.bars_labelled("Here") == approx([240], abs=1))
    expect(page.locator(".cm-content")).to_contain_text("=== 240")
    expect(page.locator(".files-updated")).to_contain_text("main.js")
    page.get_by_role("button", name="Decline").click()
    expect(page.get_by_label("Indicator proposal")).to_contain_text("Declined")
    assert [each.status for each in box.flow.approvals()] == ["declined"]


def test_with_no_model_it_works_from_nothing_in_a_hosts_app_on_a_phone(page, box, serve, monkeypatch):
    monkeypatch.delenv("ONBAR_MODEL", raising=False)
    host, builder = FastAPI(), create_app(box)
    host.mount("/desk/builder", builder)
    host.state = builder.state
    page.set_viewport_size({"width": 380, "height": 760})
    page.goto(serve(host).url.replace("/?", "/desk/builder?"))
    expect(page.get_by_text("onbar builder --model")).to_be_in_viewport()
    expect(page.get_by_label("Message")).to_be_hidden()

    page.get_by_role("tab", name="Code").click()
    page.get_by_role("button", name="Start from an example").click()
    expect(page.get_by_role("status")).to_have_text("Revision 1")
    page.get_by_role("button", name="New file").click()
    page.keyboard.type("lib/extra.js\n")
    expect(page.locator(".file-tabs")).to_contain_text("lib/extra.js")
    save_source(page, "export const one = 1;\n")
    expect(page.get_by_role("status")).to_have_text("Revision 2")
    assert box.flow.draft().files["lib/extra.js"] == "export const one = 1;\n"
    page.get_by_label("Delete this file").click()
    expect(page.get_by_role("status")).to_have_text("Revision 3")
    page.get_by_label("Title").fill("My breakout")
    page.get_by_label("Title").press("Enter")
    expect(page).to_have_title("My breakout · onbar")
    assert list(box.flow.draft().files) == ["main.js"]
    assert Chart(page).patch("#3d7bfd")
    for name in ("Market", "Time zone", "Switch between light and dark"):
        expect(page.get_by_label(name)).to_be_in_viewport(ratio=1)


def test_the_chat_streams_its_steps_and_a_proposal_is_approved(page, box, open_builder):
    go_on = threading.Event()
    model = Script(
        [("update_title", {"title": "Above the average"}), create(USES_SMA)],
        held(go_on, ("request_add_indicator", {"id": "sma", "version": 1, "reason": "It has the average"})),
        "May I use it?",
        CHECKS,
        "It marks **bar 250**.",
    )
    chart = open_builder(agent=Agent(box, model))
    say(page, "Mark a bar")
    expect(page.locator(".files-updated")).to_contain_text("main.js")
    expect(page.get_by_label("Title")).to_have_value("Above the average")
    expect(page.locator(".step.ok .name")).to_have_text(["update title", "Edit the files"])
    expect(page.get_by_label("Stop")).to_be_visible()
    expect(page.locator(".banner")).to_contain_text("not approved")
    go_on.set()

    card = page.get_by_label("Indicator proposal")
    expect(card).to_contain_text("sma version 1It has the average")
    expect(page.get_by_label("Send")).to_be_enabled()
    page.reload()
    card.get_by_role("button", name="Approve").click()
    expect(card).to_contain_text("Approved")
    eventually(lambda: chart.bars_labelled("Here") == approx([250], abs=1))
    expect(page.locator(".message.assistant strong")).to_have_text("bar 250")
    expect(page.locator(".message.user")).to_have_text("Mark a bar")


def test_markup_stays_text_and_no_source_runs(page, box, open_builder):
    model = Script(
        [("update_title", {"title": MARKUP}), (MARKUP, {})],
        [("request_add_indicator", {"id": "sma", "version": 1, "reason": MARKUP})],
        f"{MARKUP} [link](x) ![image](x)",
    )
    box.flow.request_approval("ema", 1, MARKUP)
    open_builder(
        f"{MARKUP_EVERYWHERE}if (typeof document === 'object') document.body.remove();\n",
        agent=Agent(box, model),
    )
    say(page, MARKUP)
    expect(page.locator(".message.assistant")).to_contain_text(f"{MARKUP} [link](x)")
    expect(page.get_by_label("Title")).to_have_value(MARKUP)
    for selector in (
        ".message.user",
        ".reason",
        ".step.failed",
        ".banner",
        ".line-note.error",
        ".logs",
        ".params",
    ):
        expect(page.locator(selector, has_text=MARKUP).first).to_be_attached()
    expect(page.get_by_role("listbox")).to_contain_text(MARKUP)
    assert page.locator("img, b, main a").count() == 0
