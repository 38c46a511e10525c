"""What the tools say of colors, candles, tables and keyed shapes."""

from tests.tools.drafts import START, STEP, flow
from tests.tools.fixtures import ok

DRAWS = flow(
    'const i = ctx.barIndex, color = i % 3 ? "#00ff00" : "#ff0000";'
    'ctx.outputs.histogram("histogram", i, { color });'
    'if (i < 10) ctx.outputs.background("background", color);'
    'ctx.outputs.candle("candle", { open: i, high: i + 2, low: i - 1, close: i + 1 });'
    'ctx.outputs.marker("marker", { key: "last", price: i });'
    'ctx.outputs.table("table", [["Bar", i]]);',
    'for (const kind of ["histogram", "background", "barColor", "candle", "marker", "table"]) '
    "outputs.declare({ id: kind, kind });",
)


def test_the_whole_run(box):
    box.flow.save({"main.js": DRAWS})
    outcome = ok(box, "inspect_preview")
    outputs = outcome.data["outputs"]
    assert outputs["histogram"]["bars_by_color"] == {"#00ff00": 80, "#ff0000": 40}
    assert (outputs["candle"]["high"]["max"], outputs["table"]["items"][0]["rows"]) == (121, [["Bar", 119]])
    assert "background (background): #00ff00 on 6 bars, #ff0000 on 4 bars." in outcome.result
    assert "barColor (barColor): no color on any bar." in outcome.result
    assert 'key "last", 119 at' in outcome.result
    assert '"Bar"' in outcome.result


def test_around_one_bar(box):
    box.flow.save({"main.js": DRAWS})
    outcome = ok(box, "inspect_preview", {"aroundTime": START + 13 * STEP})
    assert outcome.data["outputs"]["background"]["colors"] == ["#00ff00", "#ff0000", *[None] * 9]
    assert "candle (candle), on those bars: open 8, 9, 10" in outcome.result
