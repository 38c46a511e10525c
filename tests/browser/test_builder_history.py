"""Going back to a revision, publishing, and taking the events away."""

from playwright.sync_api import expect
from pytest import approx

from tests.browser.chart import eventually
from tests.browser.definitions import MARK_ONE_BAR


def test_a_revision_is_compared_restored_downloaded_and_published(page, box, open_builder):
    box.flow.save({"main.js": MARK_ONE_BAR})
    chart = open_builder(MARK_ONE_BAR.replace("220", "250"), publish=True)
    page.get_by_role("tab", name="History").click()
    history = page.locator(".history")
    history.get_by_text("Revision 2").click()
    expect(history.locator(".changed-events button")).to_have_text(
        ["added 2024-03-11 20:50 Here", "removed 2024-03-11 18:20 Here"]
    )
    expect(history.locator("pre .added").last).to_contain_text("=== 250")

    history.get_by_text("Revision 1", exact=True).click()
    history.get_by_role("button", name="Restore").click()
    eventually(lambda: chart.bars_labelled("Here") == approx([220], abs=1))
    assert box.flow.draft(3).files == {"main.js": MARK_ONE_BAR}

    with page.expect_download() as download:
        page.get_by_label("Download as CSV").click()
    assert "2024-03-11 18:20" in download.value.path().read_text(encoding="utf-8")

    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("alert")).to_have_text("Published demo version 1.")
    assert box.store.latest_version("demo") == 1
