"""Drawing by hand, and the list of drawings."""

from playwright.sync_api import expect
from pytest import approx

from onbar.tools import Toolbox
from tests.browser.chart import FIRST, STEP, eventually, wave
from tests.browser.test_builder_chart import call, draw


def test_a_line_is_dragged_and_a_box_clicked(page, box, open_builder):
    chart, mouse = open_builder(), page.mouse
    view = chart.view()

    def assert_drawn(count, type, *points):
        eventually(lambda: len(box.chart.drawings) == count)
        drawing = box.chart.drawings[-1]
        assert (drawing.type, drawing.meta.source) == (type, "user")
        for point, expected in zip(drawing.points, points, strict=True):
            assert ((point.time_ms - FIRST) / STEP, point.price) == approx(expected, abs=1)

    page.get_by_role("tab", name="Drawings").click()
    page.get_by_text("Draw a box").click()
    mouse.click(chart.x(210), chart.y(100))
    page.keyboard.press("Escape")
    page.get_by_text("Draw a line").click()
    mouse.move(chart.x(220), chart.y(95))
    mouse.down()
    mouse.move(chart.x(260), chart.y(105), steps=3)
    mouse.up()
    assert_drawn(1, "line", (220, 95), (260, 105))
    expect(page.get_by_role("toolbar")).to_be_visible()

    page.get_by_text("Draw a box").click()
    mouse.click(chart.x(290), chart.y(104))
    mouse.click(chart.x(270), chart.y(92))
    assert_drawn(2, "box", (290, 104), (270, 92))
    assert chart.view() == view
    assert call(box, "remove_drawings", allAgentDrawings=True)["removed"] == []


def test_the_list_leads_to_a_drawing_and_a_double_click_deletes_one(page, box, open_builder):
    draw(box, "line", "#aa00aa", (280, 92), (260, 108))
    draw(box, "box", "#00aaaa", (30, 95), (10, 105))
    chart = open_builder()
    page.get_by_role("tab", name="Drawings").click()
    rows = page.get_by_role("listitem")
    expect(rows.first).to_contain_text("2024-03-11 01:35 at 92.00 → 2024-03-11 03:15 at 108.00")
    assert not chart.patch("#aa00aa")
    rows.get_by_text("The line").click()
    eventually(lambda: chart.patch("#aa00aa"))

    rows.first.get_by_label("Delete drawing").click()
    expect(rows).to_have_count(1)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    rows.get_by_label("Lock").click()
    eventually(lambda: [(each.type, each.locked) for each in box.chart.drawings] == [("box", True)])


def test_a_process_on_other_bars_is_told_and_its_drawing_can_be_deleted(page, box, open_builder, runtime):
    open_builder()
    page.get_by_label("Market").select_option("short")
    expect(page.locator("footer")).to_contain_text("120 bars")
    with Toolbox(
        box.store, "demo", markets={"old": wave(first=FIRST - 30_000 * STEP)}, runtime=runtime
    ) as other:
        points = [{"barsAgo": 9, "price": 95}, {"barsAgo": 0, "price": 105}]
        for tool, arguments in [
            ("get_market_context", {}),
            ("add_drawing", {"type": "box", "points": points}),
        ]:
            assert other.call(tool, arguments).result.startswith("The user's chart shows short (WAVE 5m")
    page.get_by_role("tab", name="Drawings").click()
    expect(page.get_by_role("listitem")).to_contain_text("outside these bars")
    # Both requests leave before the first is answered.
    page.get_by_role("listitem").get_by_label("Delete drawing").evaluate("(it) => (it.click(), it.click())")
    expect(page.get_by_text("There are no drawings.")).to_be_visible()
    expect(page.locator(".toast")).to_have_count(0)
