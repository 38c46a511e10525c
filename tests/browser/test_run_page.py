"""The offline page of a run."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect
from pytest import approx

from tests.browser.chart import MARKUP, Chart, eventually, wave
from tests.browser.definitions import EVERY_OUTPUT, LAYER, MARK_ONE_BAR, MARKUP_EVERYWHERE


@pytest.fixture
def show(page, runtime, tmp_path):
    def open(source, bars=None, **options):
        result = runtime.run({"main.js": source}, wave() if bars is None else bars)
        file = tmp_path / "run.html"
        file.write_text(result.to_html(runtime=runtime, **options), encoding="utf-8")
        page.goto(file.as_uri())

    return open


def test_every_output_is_drawn_at_its_bars_and_prices(page, show):
    show(EVERY_OUTPUT)
    chart = Chart(page)

    def assert_spans(color, first, last, top, bottom):
        patch = chart.patch(color)
        assert (chart.index(patch["left"]), chart.index(patch["right"])) == approx((first, last), abs=1.3)
        assert (patch["top"], patch["bottom"]) == approx((chart.y(top), chart.y(bottom)), abs=5)

    assert_spans("#aa00aa", 200, 240, 108, 108)
    assert_spans("#5500ff", 250, 290, 106, 92)
    assert_spans("#ff5500", 180, 220, 94, 94)
    assert_spans("#00ff55", 270, chart.view()[1], 102, 96)
    assert chart.patch("#aaaa00")["bottom"] == approx(chart.y(104), abs=6)
    own_pane = chart.patch("#00aaaa")
    assert own_pane["top"] > chart.pane()["y"] + chart.pane()["height"]
    assert chart.index(own_pane["left"]) == approx(260, abs=1.3)
    assert chart.bars_labelled("Peak") == approx([162, 212, 262], abs=1)
    assert chart.bars_labelled("no. · 4") == approx([212], abs=1)
    assert chart.places("Peak")[0][1] < chart.y(110) < chart.y(90) < chart.places("Trough")[0][1]
    assert chart.places("Quiet") == []


def test_events_are_filtered_and_lead_to_their_bar_and_payload(page, show):
    show(EVERY_OUTPUT)
    chart, rows = Chart(page), page.get_by_role("listbox").get_by_role("option")
    expect(rows).to_have_count(13)
    page.get_by_label("Event type").select_option("peak")
    expect(rows).to_have_count(6)
    eventually(lambda: not chart.places("Trough"))
    page.get_by_label("Filter events").fill("05:10")
    expect(rows).to_have_count(1)

    rows.click()
    eventually(lambda: sum(chart.view()) / 2 == approx(62, abs=1))
    expect(page.get_by_label("Payload").locator("dt, dd")).to_have_text(
        ["count", "1", "at", "2024-03-11 05:10"]
    )
    expect(page.locator(".event-details")).to_contain_text("Known at2024-03-11 05:15")

    page.get_by_label("Close details").click()
    expect(page.get_by_label("Payload")).to_be_hidden()
    page.mouse.click(*chart.places("Peak")[0])
    expect(page.get_by_label("Payload")).to_be_visible()


def test_times_follow_the_zone_through_a_repeated_hour(page, show):
    source = MARK_ONE_BAR.replace("=== 220 + ctx.params.shift", "=== 6 || ctx.barIndex === 18")
    autumn = int(datetime(2024, 11, 3, 5, tzinfo=UTC).timestamp() * 1000)
    show(source, wave(40, autumn), tz="America/New_York")
    chart, times = Chart(page), page.locator(".event-list time")
    expect(times).to_have_text(["2024-11-03 01:30"] * 2)
    assert len(chart.places("Here")) == len(chart.places("01:30")) == 2
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    expect(times).to_have_text(["2024-11-03 15:30", "2024-11-03 14:30"])
    eventually(lambda: chart.places("15:00"))


def test_a_layer_is_replayed_across_the_stretches_it_was_painted_in(page, show):
    show(LAYER, wave(400))
    chart = Chart(page)
    chart.drag(600)
    patch = chart.patch("#aa5500")
    assert (chart.index(patch["left"]), chart.index(patch["right"])) == approx((190, 220), abs=1)
    assert (patch["top"], patch["bottom"]) == approx((chart.y(104), chart.y(96)), abs=4)


def test_markup_stays_text(page, show):
    show(MARKUP_EVERYWHERE)
    chart = Chart(page)
    assert page.title() == MARKUP
    expect(page.get_by_role("heading")).to_have_text(MARKUP)
    expect(page.locator(".legend-study button")).to_have_text(MARKUP)
    expect(page.locator(".problem.error")).to_contain_text(MARKUP)
    expect(page.locator(".problem.error")).to_contain_text("main.js:12")
    page.get_by_role("tab", name="Logs").click()
    expect(page.locator(".logs span")).to_have_text(MARKUP)
    page.get_by_role("tab", name="Events").click()
    page.get_by_role("listbox").get_by_role("option").click()
    expect(page.get_by_label("Payload").locator("dd")).to_have_text(MARKUP)
    assert any(each["text"].startswith("</script><!--<img") for each in chart.texts())
    assert page.locator("img, b").count() == 0


def test_an_invalid_definition_gets_a_page_that_says_why(page, show):
    show(MARK_ONE_BAR.replace('intent: "long"', "intent: "))
    expect(page.get_by_text("Invalid definition")).to_be_visible()
    expect(page.locator(".problem.error")).to_contain_text("main.js:3")


def test_a_notebook_shows_it_in_a_frame_that_cannot_reach_the_notebook(page, runtime, tmp_path):
    result = runtime.run({"main.js": MARKUP_EVERYWHERE}, wave())
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset=utf-8><p>Out[1]</p>{result._repr_html_()}", encoding="utf-8")
    page.goto(notebook.as_uri())
    frame = page.frames[1]
    assert Chart(frame).patch("#089981")
    expect(frame.get_by_role("heading")).to_have_text(MARKUP)
    assert frame.evaluate("origin") == "null"
    assert page.locator("body > *").count() == 2


def test_it_follows_the_theme_and_fits_a_phone(page, show):
    page.set_viewport_size({"width": 380, "height": 720})
    page.emulate_media(color_scheme="dark")
    show(EVERY_OUTPUT)
    chart = Chart(page)
    assert chart.patch("#10131a")
    page.get_by_label("Switch between light and dark").click()
    eventually(lambda: not chart.patch("#10131a"))
    link = page.get_by_role("link", name="TradingView")
    expect(link).to_have_attribute("href", "https://www.tradingview.com/")
    for part in (link, page.get_by_label("Time zone"), page.get_by_label("Filter events"), chart.element):
        expect(part).to_be_in_viewport(ratio=1)
