"""What the user has set on the chart stays, and the lists lead to the right place."""

import numpy as np
from playwright.sync_api import expect
from pytest import approx

import onbar
from tests.browser.chart import FIRST, Chart, eventually, time_of, wave

SOURCE = """
meta({ kind: "flow", name: "Marks" });
outputs.declare({ id: "turnover", kind: "line", label: "Turnover", pane: "turnover" });
events.declare({ id: "mark", intent: "signal", payload: { since: { type: "time", description: "When" } } });
let index = -1;
export function onBar(ctx) {
  index++;
  ctx.outputs.line("turnover", 4e8);
  if (index === 200 || index === 290) ctx.log(`bar ${index}`);
  if (index === 212 || index === 262) {
    const payload = { since: ctx.bar(100).time };
    ctx.emit("mark", { label: `Peak ${index}`, price: index === 212 ? 500 : 110, payload });
  }
}
"""


def test_a_price_zoom_and_a_panes_height_outlast_a_save_a_filter_and_a_zone(page, box, open_builder):
    chart = open_builder(SOURCE)
    pane, mouse = chart.pane(), page.mouse

    def drag(x, y, pixels):
        mouse.move(x, y)
        mouse.down()
        mouse.move(x, y + pixels, steps=4)
        mouse.up()
        mouse.move(0, 0)
        chart.settle()

    def sizes():
        chart.settle()
        return chart.pane()["height"], chart.y(90) - chart.y(110)

    drag(pane["x"] + 200, pane["y"] + pane["height"] + 1, -50)
    height, fitted = sizes()
    drag(pane["x"] + pane["width"] + 20, pane["y"] + 60, 100)
    zoomed = sizes()
    assert height < pane["height"] - 30 and zoomed[1] < 0.8 * fitted

    page.get_by_label("Filter events").fill("peak")
    assert sizes() == approx(zoomed, abs=3)
    box.flow.save({"main.js": f"{SOURCE}\n// Saved again."})
    expect(page.get_by_role("status")).to_have_text("Revision 2")
    assert sizes() == approx(zoomed, abs=3)
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    assert sizes() == approx(zoomed, abs=3)


def test_a_requested_view_is_not_replayed_on_daily_bars_which_keep_their_dates(page, box, open_builder):
    prices = np.full(200, 100.0)
    opens = FIRST + (np.arange(200) - 150) * 86_400_000
    box.markets.add(
        "daily", onbar.Bars(opens, prices, prices + 1, prices - 1, prices, prices, timeframe="1d")
    )
    chart = open_builder(SOURCE)
    assert box.call("set_viewport", {"startMs": time_of(0), "endMs": time_of(299)}).ok
    eventually(lambda: chart.view()[0] == 0)
    page.get_by_label("Market").select_option("daily")
    eventually(lambda: box.preview.market == "daily" and box.viewport)
    assert box.call("get_market_context").data["in_view"]["candles"] > 50

    dates = chart.element.get_attribute("aria-label")
    page.get_by_label("Time zone").select_option("America/Chicago")
    chart.settle()
    expect(chart.element).to_have_attribute("aria-label", dates)


def test_filters_find_times_as_they_are_shown_and_a_log_marks_its_bar(page, open_builder):
    open_builder(SOURCE)
    # Bar 112, which the first event's payload names, opens at 09:20.
    page.get_by_label("Filter events").fill("2024-03-11 09:20")
    expect(page.get_by_role("listbox").get_by_role("option")).to_contain_text(["Peak 212"])
    expect(page.locator(".events .matches")).to_have_text("1 of 2")

    page.get_by_role("tab", name="Logs").click()
    page.get_by_label("Filter logs").fill("2024-03-11 16:40")
    expect(page.get_by_label("Logs", exact=True).locator(".matches")).to_have_text("1 of 2")
    page.get_by_role("button", name="2024-03-11 16:40").click()
    expect(page.locator(".legend-bar")).to_contain_text(f"O{wave().open[200]:.2f}H{wave().high[200]:.2f}")


def test_far_prices_large_amounts_the_day_and_the_focus(page, open_builder):
    chart = open_builder(SOURCE)
    expect(page.locator(".axis-day")).to_have_text("12 Mar 24")
    expect(page.locator(".legend-study .reading")).to_have_text("400M")
    assert chart.places("400M")
    page.get_by_role("option", name="Peak 212").click()
    eventually(lambda: chart.places("↑ 500.00"))

    entry = page.get_by_role("button", name="Turnover")
    entry.press("Enter")
    expect(entry).to_have_attribute("aria-pressed", "false")
    expect(entry).to_be_focused()


def test_the_users_zone_outlasts_a_reload(page, open_builder):
    open_builder(tz="America/New_York")
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    page.reload()
    expect(page.get_by_label("Time zone")).to_have_value("Asia/Tokyo")


def test_on_a_narrow_screen_labels_clear_the_legend_and_the_payload_shows(page, runtime, tmp_path):
    page.set_viewport_size({"width": 360, "height": 640})
    path = tmp_path / "run.html"
    path.write_text(runtime.run(onbar.load({"main.js": SOURCE}), wave()).to_html(), encoding="utf-8")
    page.goto(path.as_uri())
    chart = Chart(page)
    page.get_by_role("option", name="Peak 262").click()
    expect(page.get_by_label("Payload")).to_be_in_viewport(ratio=1)
    legend = page.locator(".legend").first.bounding_box()
    assert eventually(lambda: chart.places("Peak 262"))[0][1] - 8 > legend["y"] + legend["height"]
