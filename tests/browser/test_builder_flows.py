"""What `onbar builder` adds to one flow's page: the other flows, and data files."""

import pytest
from playwright.sync_api import expect
from pytest import approx

from onbar.builder.local_app import create_local_app
from onbar.cli.data_options import parse_reading_flags
from tests.browser.chart import Chart, eventually
from tests.browser.definitions import MARK_ONE_BAR

ODD_ID = "é/../a&b #1?"


@pytest.fixture
def page(tab, box, serve):
    """A refusal is an error in the console, so only the page's own exceptions fail these tests."""
    faults = []

    def on_error(error):
        faults.append(error.stack)

    box.flow.save({"main.js": MARK_ONE_BAR})
    tab.on("pageerror", on_error)
    tab.goto(serve(create_local_app(box, parse_reading_flags)).url)
    expect(tab.get_by_role("status")).to_have_text("Revision 1")
    yield tab
    tab.goto("about:blank")
    tab.remove_listener("pageerror", on_error)
    assert not faults


def open_flows(page):
    page.get_by_role("button", name="Flows").click()
    flows = page.get_by_role("dialog")
    # The list clears the dialog's message when it arrives.
    expect(flows.get_by_role("link").first).to_be_visible()
    return flows


def test_flows_are_created_switched_renamed_and_deleted(page, box):
    store = box.store
    flows = open_flows(page)
    flows.get_by_label("Id of a new flow").fill("demo")
    page.keyboard.press("Enter")
    expect(flows).to_contain_text('there is already a flow "demo"')
    flows.get_by_label("Id of a new flow").fill("second")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("No files")
    store.flow("second").save({"main.js": MARK_ONE_BAR.replace("220", "260")})
    chart = Chart(page)
    eventually(lambda: chart.bars_labelled("Here") == approx([260], abs=1))

    open_flows(page).get_by_role("link", name="demo").click()
    expect(page).to_have_title("demo · onbar")
    eventually(lambda: chart.bars_labelled("Here") == approx([220], abs=1))

    open_flows(page).get_by_label("Rename demo").click()
    page.get_by_label("New id").fill(ODD_ID)
    page.keyboard.press("Enter")
    expect(page).to_have_title(f"{ODD_ID} · onbar")
    assert store.flow(ODD_ID).draft().files == {"main.js": MARK_ONE_BAR}

    page.once("dialog", lambda question: question.dismiss())
    open_flows(page).get_by_label("Delete second").click()
    page.once("dialog", lambda question: question.accept())
    page.get_by_label(f"Delete {ODD_ID}").click()
    expect(page).to_have_title("second · onbar")
    assert [each.id for each in store.flows()] == ["second"]


def test_unsaved_text_waits_for_its_flow_and_holds_up_a_rename(page, box):
    box.store.flow("other", create=True)
    page.locator(".cm-content").click()
    page.keyboard.insert_text("// unsaved")
    flows = open_flows(page)
    flows.get_by_label("Rename demo").click()
    expect(flows).to_contain_text("Save or discard your changes")
    flows.get_by_role("link", name="other").click()
    expect(page.get_by_role("status")).to_have_text("No files")
    open_flows(page).get_by_role("link", name="demo").click()
    expect(page.locator(".cm-content")).to_contain_text("// unsaved")


def test_a_data_file_becomes_the_market_of_any_flow(page, box, tmp_path):
    file = tmp_path / "März.csv"
    rows = "".join(f"03/04/2024 09:{minute}:00;1,5;2,5;1,0;2,0;10\n" for minute in range(30, 60, 5))
    file.write_text(f"time;open;high;low;close;volume\n{rows}", encoding="utf-16")
    page.get_by_role("button", name="Open a data file").click()
    form = page.get_by_role("dialog")
    form.get_by_label("Bars in CSV").set_input_files(file)
    for options, words in [("--tz Europe/Berlin", "--dayfirst"), ("--dayfrist", "No such option")]:
        form.get_by_label("Data options").fill(options)
        page.keyboard.press("Enter")
        expect(form.get_by_role("alert")).to_contain_text(words)
    form.get_by_label("Data options").fill("--tz Europe/Berlin --dayfirst")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Market", exact=True)).to_have_value("März.csv")
    expect(page.locator("footer")).to_contain_text("6 bars")
    assert str(box.markets.bars("März.csv").to_frame().index[0]) == "2024-04-03 07:30:00+00:00"
    assert box.call("dry_run_flow", {"market": "März.csv"}).ok

    page.keyboard.press("Escape")
    open_flows(page).get_by_label("Id of a new flow").fill("second")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("No files")
    page.get_by_label("Market", exact=True).select_option("März.csv")
    expect(page.locator("footer")).to_contain_text("6 bars")
