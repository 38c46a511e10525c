"""How fast the page of a large run draws and pans, beside lightweight-charts alone on the same bars.

Needs Debian's chromium. It draws with no GPU, so a desktop browser should do no worse.
"""

import json
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

import onbar
from onbar.core.vendor import vendored
from onbar.market.presets import random_bars

BARS, MARKS = 100_000, 2_000
DRAW_TARGET_MS = 2000
# Two refreshes at 60 Hz, with room for the jitter of the browser's clock.
FRAME_TARGET_MS = 34
ROUNDS, FRAMES = 3, 60
HERE = Path(__file__).parent / "charting"


def peer_page(bars: onbar.Bars) -> str:
    rows = zip(bars.time // 1000, bars.open, bars.high, bars.low, bars.close, bars.volume, strict=True)
    library = vendored("lightweight-charts") / "lightweight-charts.standalone.production.js"
    scripts = [
        library.read_text(encoding="utf-8"),
        f"const ROWS = {json.dumps([list(map(float, row)) for row in rows])};",
        (HERE / "peer.js").read_text(encoding="utf-8"),
    ]
    body = "".join(f"<script>{script}</script>" for script in scripts)
    return f'<!doctype html><meta charset="utf-8"><body style="margin:0"><div class="chart"></div>{body}'


def pan(page: Page) -> tuple[float, float]:
    """The median and the 95th percentile of the time between frames."""
    frames = page.evaluate("(frames) => measure.pan(frames)", FRAMES)
    return statistics.median(frames), statistics.quantiles(frames, n=20)[-1]


def visit(browser: Browser, file: Path) -> tuple[float, ...]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(path=HERE / "measure.js")
        page = context.new_page()
        # A new window goes on starting for a while, which is no part of opening a page.
        page.wait_for_timeout(2000)
        page.goto(file.as_uri())
        drawn = page.evaluate("measure.drawn")
        near = pan(page)
        page.get_by_label("Show all bars").click()
        return drawn, *near, *pan(page)


def main() -> None:
    bars = random_bars(BARS, "5m", 1)
    result = onbar.run(HERE / "zones.js", bars)
    assert (len(result.events), len(result.outputs["zone"]["items"])) == (MARKS, MARKS), result.failures
    started = time.perf_counter()
    html = result.to_html()
    print(f"{BARS:,} bars, {MARKS:,} events and {MARKS:,} zones; medians of {ROUNDS} visits")
    print(f"to_html: {1000 * (time.perf_counter() - started):.0f} ms, {len(html) / 1e6:.1f} MB\n")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium", args=["--disable-gpu"])
        columns = []
        for name, text in (("onbar", html), ("peer", peer_page(bars))):
            file = Path(folder, f"{name}.html")
            file.write_text(text, encoding="utf-8")
            visits = [visit(browser, file) for _ in range(ROUNDS)]
            columns.append([statistics.median(each) for each in zip(*visits, strict=True)])
        browser.close()
    rows = {
        "open to first draw": DRAW_TARGET_MS,
        "pan frame, median": FRAME_TARGET_MS,
        "pan frame, 95%": FRAME_TARGET_MS,
        "all bars in view, median": FRAME_TARGET_MS,
        "all bars in view, 95%": FRAME_TARGET_MS,
    }
    print(f"{'ms':26}{'onbar':>8}{'library':>9}{'ratio':>7}{'target':>8}")
    for (name, target), ours, theirs in zip(rows.items(), *columns, strict=True):
        verdict = "met" if ours <= target else "missed"
        print(f"{name:26}{ours:8.1f}{theirs:9.1f}{ours / theirs:7.2f}{target:8.0f}  {verdict}")
    print("\nlibrary: candles and volume only, default options. No frame is shorter than 16.7 ms.")


if __name__ == "__main__":
    main()
