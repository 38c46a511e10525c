"""A click on a candle, near misses, and the logs of the bars in view."""

from playwright.sync_api import expect
from pytest import approx

from tests.browser.chart import MARKUP, eventually

SOURCE = """\
meta({ kind: "flow", name: "Late and even" });
events.declare({ id: "mark", intent: "short" });

export function onBar(ctx) {
  for (let line = 0; line < 5; line++) ctx.log(`bar ${ctx.barIndex} line ${line}`);
  if (ctx.barIndex < 250 || ctx.barIndex > 278) return;
  if (ctx.barIndex % 10 === 0 || ctx.symbol === MARKUP) ctx.emit("mark", { label: "Here" });
}
""".replace("MARKUP", f'"{MARKUP}"')


def test_a_click_explains_a_candle_and_follows_an_edit(page, box, open_builder):
    chart = open_builder(SOURCE)
    panel = page.get_by_role("tabpanel", name="Why")
    page.mouse.click(chart.x(240), chart.y(95))
    expect(panel.locator("header")).to_contain_text("2024-03-11 20:00")
    expect(panel.get_by_role("heading").first).to_have_text("mark was not emitted")
    expect(panel.locator(".blocked code")).to_have_text("ctx.barIndex < 250")
    expect(page.locator(".deciding-line")).to_contain_text("if (ctx.barIndex < 250")
    expect(page.locator(".value-note.blocked")).to_have_text("ctx.barIndex < 250 is true: ctx.barIndex 240")

    box.flow.save({"main.js": SOURCE.replace("< 250", "< 230")})
    expect(panel.get_by_role("heading").first).to_have_text("mark was emitted")
    expect(page.locator(".deciding-line")).to_have_count(0)
    panel.get_by_label("Later bar").click()
    expect(panel.locator(".bar")).to_contain_text("bar 241 line 4")
    expect(panel.locator(".bar")).to_contain_text(MARKUP)
    panel.get_by_label("Close the explanation").click()
    expect(page.locator(".value-note")).to_have_count(0)


def test_near_misses_are_drawn_and_late_logs_are_replayed(page, open_builder):
    chart = open_builder(SOURCE)
    page.get_by_role("tab", name="Why").click()
    page.get_by_label("Show the funnel and near misses").check()
    expect(page.locator(".funnel")).to_contain_text("3 of 29 passed")
    # The name stands above the ring, which is above the high of bar 278.
    _, y = eventually(lambda: chart.places("Near mark"))[-1]
    assert y == approx(chart.y(97.76) - 22, abs=4)
    first, _ = chart.view()
    page.get_by_label("Count only the bars in view").check()
    expect(page.locator(".funnel h2")).to_have_text(f"mark 3 in {300 - first} bars")
    page.locator(".near-misses button").first.click()
    expect(page.locator(".explain header")).to_contain_text("2024-03-11 23:10")
    page.get_by_label("Show the funnel and near misses").uncheck()
    eventually(lambda: not chart.places("Near mark"))

    page.get_by_role("tab", name="Logs").click()
    expect(page.locator(".logs")).not_to_contain_text("bar 280 ")
    page.get_by_label("Bars in view", exact=True).check()
    expect(page.locator(".logs")).to_contain_text("bar 280 line 4")
    expect(page.locator(".logs")).not_to_contain_text("bar 10 ")
