"""The page of a run in Firefox, and in a notebook that a kernel has executed."""

from pathlib import Path

import pytest
from playwright.sync_api import expect
from pytest import approx

from tests.browser.chart import PATIENCE_SECONDS, Chart, eventually, wave
from tests.browser.definitions import EVERY_OUTPUT, MARK_ONE_BAR

FIREFOX = Path("/usr/bin/firefox-esr")


@pytest.fixture
def firefox(tmp_path):
    """Driven by Mozilla's own client, since Playwright needs a patched build."""
    if not FIREFOX.exists():
        pytest.skip(f"{FIREFOX} is absent; install Debian's package firefox-esr")
    driver = pytest.importorskip("marionette_driver.marionette")
    files = {"workspace": str(tmp_path), "gecko_log": str(tmp_path / "gecko.log")}
    browser = driver.Marionette(
        bin=str(FIREFOX), port=0, headless=True, prefs={"network.dns.disabled": True}, **files
    )
    try:
        browser.start_session()
        browser.set_window_rect(width=1400, height=900)
        yield browser
    finally:
        browser.cleanup()


@pytest.mark.filterwarnings("ignore:'telnetlib' is deprecated")
def test_firefox_draws_it_and_follows_a_click(firefox, runtime, tmp_path):
    file = tmp_path / "run.html"
    result = runtime.run({"main.js": EVERY_OUTPUT}, wave())
    file.write_text(result.to_html(runtime=runtime), encoding="utf-8")
    firefox.navigate(file.as_uri())
    firefox.execute_script(Path(__file__).with_name("probe.js").read_text(), sandbox=None)

    def patch(color):
        return firefox.execute_script(f"return probe.patch({list(bytes.fromhex(color))})", sandbox=None)

    # The level runs from bar 200 to 240 at 108, and the segment from 250 at 106 to 290 at 92.
    level, segment = eventually(lambda: patch("aa00aa")), patch("5500ff")
    bar, point = (level["right"] - level["left"]) / 40, (segment["bottom"] - segment["top"]) / 14
    assert (segment["left"] - level["left"]) / bar == approx(50, abs=2)
    assert (segment["top"] - level["top"]) / point == approx(2, abs=0.5)
    firefox.find_element("css selector", ".event-rows [role=option]").click()
    assert "Known at" in firefox.find_element("css selector", ".event-details").text


def test_an_executed_notebook_shows_it_inline(page, tmp_path, monkeypatch):
    nbclient, nbformat = map(pytest.importorskip, ["nbclient", "nbformat"])
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    wave().to_frame().to_csv(tmp_path / "wave.csv")
    code = f"import onbar\nonbar.run({{'main.js': {MARK_ONE_BAR!r}}}, onbar.read_bars('wave.csv'))"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    nbclient.execute(notebook, cwd=tmp_path, timeout=3 * PATIENCE_SECONDS)
    (shown,) = [each for each in notebook.cells[0].outputs if each.output_type == "execute_result"]
    file = tmp_path / "notebook.html"
    file.write_text(f"<meta charset=utf-8>{shown.data['text/html']}", encoding="utf-8")
    page.goto(file.as_uri())
    frame = page.frames[1]
    chart = Chart(frame)
    assert chart.patch("#089981") and chart.places("Here")
    expect(frame.locator(".event-rows [role=option]")).to_contain_text("2024-03-11 18:20")
