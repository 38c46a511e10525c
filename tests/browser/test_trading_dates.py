"""A daily bar has its row's date on the page, whatever the zone on show."""

import pytest
from playwright.sync_api import expect

from tests.browser.chart import Chart
from tests.market.daily_files import daily_file
from tests.runtime.support import define

LAST_BARS = define(
    """if (ctx.barIndex === 20) ctx.accum.since = ctx.time;
    if (ctx.barIndex === 24) {
      ctx.emit("seen", { label: "Seen", start: ctx.accum.since, payload: { since: ctx.accum.since } });
    }""",
    'events.declare({ id: "seen", payload: { since: { type: "time", description: "Its start" } } });',
)


@pytest.mark.parametrize(
    ("zone", "stamp"),
    [
        ("Pacific/Honolulu", "close"),
        ("America/New_York", "open"),
        ("Asia/Tokyo", "date"),
        ("Pacific/Auckland", "midnight"),
    ],
)
def test_the_list_the_details_and_the_axis_show_the_rows_dates(page, runtime, tmp_path, zone, stamp):
    file = daily_file(zone, stamp)
    html = tmp_path / "run.html"
    html.write_text(runtime.run(LAST_BARS, file.read()).to_html(runtime=runtime), encoding="utf-8")
    page.goto(html.as_uri())
    chart = Chart(page)
    page.get_by_role("listbox").get_by_role("option").click()
    for shown in ("Pacific/Honolulu", "Pacific/Auckland"):
        page.get_by_label("Time zone").select_option(shown)
        expect(page.locator(".event-list time")).to_have_text(str(file.dates[24]))
        expect(page.locator(".event-details")).to_contain_text(f"Start{file.dates[20]}")
        expect(page.get_by_label("Payload").locator("dd")).to_have_text(str(file.dates[20]))
    chart.settle()
    ((x, y),) = chart.places("Seen")
    page.mouse.move(x, y)
    chart.settle()
    assert chart.places(f"{file.dates[24]:%a %Y-%m-%d}")
