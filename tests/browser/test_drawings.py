"""Styles, colors for each bar, fills, candles and tables, read from the page's pixels and text."""

import json

import pytest
from playwright.sync_api import expect
from pytest import approx

from tests.browser.chart import MARKUP, Chart, eventually, wave

# An alpha of 0xfe keeps an area from being thinned, so that its pixels can be found.
COLORS = """\
meta({ kind: "indicator" });
outputs.declare({ id: "top", kind: "line", width: 6, color: "#aa00aa" });
outputs.declare({ id: "bottom", kind: "line", color: "#00000000" });
outputs.declare({ id: "band", kind: "fill", between: ["top", "bottom"], color: "#fe00aaaa" });
outputs.declare({ id: "shade", kind: "background" });
outputs.declare({ id: "bars", kind: "barColor" });
outputs.declare({ id: "momentum", kind: "histogram", pane: "own", color: "#0055aa" });
outputs.declare({ id: "flat", kind: "candle", color: "#55aa00" });
outputs.declare({ id: "stats", kind: "table", position: "bottomLeft" });

export function onBar(ctx) {
  const { barIndex: i, outputs: draw } = ctx;
  const within = (first, last) => i >= first && i <= last;
  if (within(180, 240)) draw.line("top", 108, { color: i > 220 ? "#ff5500" : null });
  draw.line("bottom", 104);
  if (i > 200) draw.fill("band", i > 230 ? "#feaaaa00" : null);
  if (within(250, 259)) draw.background("shade", "#fe00ff55");
  if (within(270, 279)) draw.barColor("bars", "#5500ff");
  draw.histogram("momentum", 5000, { color: within(190, 199) ? "#ff00ff" : null });
  if (within(160, 169)) draw.candle("flat", { open: 93, high: 98, low: 92, close: 96 });
  draw.table("stats", [["Bar", i], [TEXT, { text: 1.25, background: "#ffffff" }]]);
}
""".replace("TEXT", json.dumps(MARKUP))

STYLES = """\
meta({ kind: "indicator" });
const color = "#aa00aa";
for (const style of ["solid", "dashed", "dotted", "points"])
  outputs.declare({ id: style, kind: "line", style, width: 2, color });
outputs.declare({ id: "step", kind: "line", style: "step", width: 8, color: "#00aaaa" });
outputs.declare({ id: "level", kind: "hline", mode: "extend", style: "dashed", width: 4, color: "#ff5500" });
outputs.declare({ id: "leg", kind: "segment", width: 8, color: "#5500ff" });
outputs.declare({ id: "thin", kind: "histogram", pane: "own", width: 1, color: "#55aa00" });

export function onBar(ctx) {
  const { barIndex: i, time, outputs: draw } = ctx;
  if (i === 200) draw.hline("level", { price: 100 });
  if (i === 250) draw.histogram("thin", 5000);
  const from = { time: ctx.bar(10).time, price: 91 };
  if (i > 10 && i <= 290) draw.segment("leg", { key: "k", from, to: { time, price: 91 } });
  const step = { 205: 92, 206: 94, 210: 98, 211: 98 }[i] ?? null;
  return { solid: 102, dashed: 104, dotted: 106, points: 108, step };
}
"""


@pytest.fixture
def show(page, runtime, tmp_path):
    def open(source):
        file = tmp_path / "run.html"
        file.write_text(runtime.run({"main.js": source}, wave()).to_html(), encoding="utf-8")
        page.goto(file.as_uri())
        return Chart(page)

    return open


def bars_of(chart, color):
    patch = chart.patch(color)
    return approx((chart.index(patch["left"]), chart.index(patch["right"])), abs=1)


def prices_of(chart, color, top, bottom):
    patch = chart.patch(color)
    return (patch["top"], patch["bottom"]) == approx((chart.y(top), chart.y(bottom)), abs=5)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_color_is_on_its_own_bars(page, show, scheme):
    page.emulate_media(color_scheme=scheme)
    chart = show(COLORS)
    spans = {
        "#aa00aa": (180, 220),
        "#ff5500": (220, 240),
        "#00aaaa": (180, 200),
        "#aaaa00": (230, 240),
        "#00ff55": (249.5, 259.5),
        "#5500ff": (269.5, 279.5),
        "#ff00ff": (189.5, 199.5),
        "#55aa00": (159.5, 169.5),
    }
    for color, span in spans.items():
        assert span == bars_of(chart, color), color
    assert prices_of(chart, "#00aaaa", 108, 104)
    assert prices_of(chart, "#55aa00", 98, 92)
    shade, pane = chart.patch("#00ff55"), chart.pane()
    assert (shade["top"], shade["bottom"]) == approx((pane["y"], pane["y"] + pane["height"]), abs=2)


def test_the_legend_reads_and_hides_them(page, show):
    chart = show(COLORS)
    clear = page.locator(".legend-study", has_text="bottom").locator(".reading")
    expect(clear).to_have_css("color", "rgb(100, 107, 124)")
    page.mouse.move(chart.x(165), chart.y(100))
    expect(page.locator(".legend-study", has_text="flat").locator(".reading")).to_have_text(
        ["93.00", "98.00", "92.00", "96.00"]
    )
    page.mouse.move(chart.x(230), chart.y(100))
    expect(page.locator(".legend-study", has_text="top").locator(".reading")).to_have_css(
        "color", "rgb(255, 85, 0)"
    )
    for name, color in (("bars", "#5500ff"), ("band", "#00aaaa"), ("shade", "#00ff55"), ("flat", "#55aa00")):
        page.get_by_role("button", name=name, exact=True).click()
        eventually(lambda color=color: not chart.patch(color))
    page.get_by_role("button", name="stats").click()
    expect(page.get_by_role("table", name="stats")).to_have_count(0)


def test_a_table_is_text_in_its_corner(page, show):
    chart, table = show(COLORS), page.get_by_role("table", name="stats")
    expect(table.get_by_role("cell")).to_have_text(["Bar", "299", MARKUP, "1.25"])
    expect(table.get_by_role("cell").last).to_have_css("color", "rgb(16, 19, 26)")
    box, pane = table.bounding_box(), chart.pane()
    assert (box["x"], box["y"] + box["height"]) == approx((pane["x"], pane["y"] + pane["height"]), abs=12)


def test_styles_and_widths(page, show):
    chart = show(STYLES)

    def inked(color, price):
        """The share of a stretch of this level that has the color, and how many strokes that is."""
        x, y = round(chart.x(235)), chart.y(price)
        scan = """([x, y]) => Array.from({ length: 60 }, (_, at) =>
          [-2, -1, 0, 1].map((down) => probe.colorAt([x + at, y + down])))"""
        rgb = bytes.fromhex(color[1:])
        columns = page.evaluate(scan, [x, y])
        marks = "".join(
            "#" if any(list(each) == approx(list(rgb), abs=60) for each in column) else " "
            for column in columns
        )
        return marks.count("#") / 60, len(marks.split())

    assert inked("#aa00aa", 102) == (1, 1)
    assert inked("#aa00aa", 104) == (approx(0.55, abs=0.15), approx(5, abs=1))
    assert inked("#aa00aa", 106)[1] == approx(11, abs=1)
    assert inked("#aa00aa", 108)[1] == approx(60 / (chart.x(1) - chart.x(0)), abs=1.5)
    assert inked("#ff5500", 100)[1] == approx(3, abs=1)
    # A point that is read from the axes may lie on the line's soft edge.
    for bar, price in ((205.5, 92), (210.5, 98)):
        color = chart.color_at(chart.x(bar), chart.y(price))
        assert list(bytes.fromhex(color[1:])) == approx([0x00, 0xAA, 0xAA], abs=60)
    assert "#00aaaa" not in {
        chart.color_at(chart.x(208), chart.y(94)),
        chart.color_at(chart.x(210), chart.y(96)),
    }
    leg, thin = chart.patch("#5500ff"), chart.patch("#55aa00")
    assert bars_of(chart, "#5500ff") == (280, 290)
    assert leg["bottom"] - leg["top"] + 1 == approx(8, abs=1)
    assert (thin["right"] - thin["left"], thin["bottom"] - thin["top"] > 50) == (0, True)


def test_the_builder_follows_an_edit(page, box, open_builder):
    chart = open_builder(COLORS)
    eventually(lambda: chart.patch("#5500ff"))
    box.flow.save(
        {"main.js": COLORS.replace("104", "100").replace("#5500ff", "#0000aa").replace('"Bar"', '"New"')}
    )
    expect(page.get_by_role("table", name="stats")).to_contain_text("New")
    eventually(lambda: chart.patch("#0000aa") and not chart.patch("#5500ff"))
    eventually(lambda: prices_of(chart, "#00aaaa", 108, 100))
