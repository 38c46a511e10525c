"""The builder's chart, as the tools and the user change it."""

from playwright.sync_api import expect
from pytest import approx

from onbar.chart import PriceLine
from tests.browser.chart import Chart, eventually, time_of
from tests.browser.definitions import LAYER, MARK_ONE_BAR


def call(box, tool, **arguments):
    outcome = box.call(tool, arguments)
    assert outcome.ok, outcome.result
    return outcome.data


def draw(box, type, color, *points):
    points = [{"barsAgo": ago, "price": price} for ago, price in points]
    call(box, "add_drawing", type=type, color=color, width=3, points=points, label=f"The {type}")


def in_view(box):
    seen = call(box, "get_market_context")["in_view"]
    return seen["first"], seen["last"]


def test_a_pan_reaches_the_market_context_and_nothing_snaps_back(page, box, open_builder):
    chart = open_builder(MARK_ONE_BAR)
    call(box, "set_viewport", startMs=time_of(150), endMs=time_of(250))
    eventually(lambda: chart.view() == (150, 250))
    assert in_view(box) == (time_of(150), time_of(250))

    chart.drag(240)
    panned = chart.view()
    assert panned[0] < 140
    eventually(lambda: in_view(box) == tuple(map(time_of, panned)))

    call(box, "set_indicators", ichimoku={"displacement": 100}, rsi={})
    expect(page.get_by_text("RSI 14")).to_be_visible()
    call(box, "set_chart_display", chartType="line")
    expect(page.get_by_label("Line", exact=True)).to_have_attribute("aria-pressed", "true")
    call(box, "apply_flow_edits", patches=[{"op": "edit", "path": "main.js", "old": "220", "new": "150"}])
    eventually(lambda: chart.bars_labelled("Here") == approx([150], abs=1))
    assert chart.view() == panned
    page.reload()
    assert Chart(page).view() == panned

    call(box, "set_viewport", startMs=time_of(150), endMs=time_of(250))
    eventually(lambda: chart.view() == (150, 250))


def test_a_locked_drawing_survives_remove_drawings(page, box, open_builder):
    draw(box, "line", "#aa00aa", (60, 92), (20, 108))
    draw(box, "box", "#00aaaa", (90, 95), (70, 105))
    chart = open_builder()
    page.mouse.click(chart.x(259), chart.y(100))
    expect(page.get_by_role("toolbar")).to_contain_text("The line")
    page.get_by_role("toolbar").get_by_label("Lock", exact=True).click()
    expect(page.get_by_role("toolbar").get_by_label("Delete drawing")).to_be_disabled()

    call(box, "remove_drawings", allAgentDrawings=True)
    eventually(lambda: not chart.patch("#00aaaa"))
    assert chart.patch("#aa00aa")
    assert [each["label"] for each in call(box, "get_chart_state")["drawings"]] == ["The line"]

    page.get_by_role("toolbar").get_by_label("Unlock").click()
    page.get_by_role("toolbar").get_by_label("Delete drawing").click()
    eventually(lambda: not chart.patch("#aa00aa"))
    assert box.chart.drawings == ()


def test_the_whole_chart_state_is_drawn(page, box, open_builder):
    box.price_lines = (PriceLine(id="entry", price=97, text="Host entry"),)
    page.set_viewport_size({"width": 1280, "height": 1300})
    chart = open_builder()
    call(
        box,
        "set_indicators",
        rsi={"period": 7, "maVisible": True},
        macd={"fast": 5},
        atr={},
        vwap={"color": "#aaaa00"},
        bollingerBands={"stdDev": 1.5},
        ichimoku={},
        fairValueGaps={"showLabels": True, "deleteAfterFill": False},
    )
    call(box, "add_moving_average", maType="sma", period=50, color="#ff5500", width=5)
    call(box, "add_price_level", price=103, text="Target")
    draw(box, "path", "#aa00aa", (10, 95), (-15, 105), (-30, 100))
    call(box, "set_viewport", lastBars=120)
    names = ["SMA 50", "VWAP", "BB 20 1.5", "Ichimoku 9 26 52", "Fair value gaps", "RSI 7", "MACD 5 26 9"]
    expect(page.locator(".legend-study button")).to_have_text([*names, "ATR 14 RMA"])
    eventually(lambda: chart.view()[0] == 180 and chart.view()[1] > 329)
    chart.settle()

    # One whole period of the wave averages to its middle.
    expect(page.locator(".legend-study", has_text="SMA 50").locator(".reading")).to_have_text("100.00")
    assert chart.patch("#ff5500")["top"] == approx(chart.y(100), abs=4)
    assert chart.patch("#aaaa00")
    path = chart.patch("#aa00aa")
    assert (chart.index(path["left"]), chart.index(path["right"])) == approx((289, 329), abs=2)
    assert chart.places("Target")[0][1] == approx(chart.y(103), abs=6)
    assert chart.places("Host entry") and chart.places("FVG")

    page.get_by_role("button", name="SMA 50").click()
    eventually(lambda: not chart.patch("#ff5500"))
    call(box, "set_indicators", **{name: {"enabled": False} for name in ("rsi", "macd", "atr")})
    expect(page.locator(".legend")).to_have_count(1)


def test_the_user_chooses_a_line_on_a_log_scale(page, box, open_builder):
    draw(box, "line", "#aa00aa", (60, 100), (20, 100))
    chart = open_builder()
    linear = chart.patch("#aa00aa")["top"]
    page.get_by_label("Line", exact=True).click()
    page.get_by_role("button", name="Log", exact=True).click()
    eventually(lambda: (box.chart.chart_type, box.chart.price_scale_mode) == ("line", "log"))
    # 100 lies above the geometric middle of 90 and 110.
    eventually(lambda: chart.patch("#aa00aa")["top"] < linear - 3)
    assert chart.patch("#3d7bfd") and not chart.patch("#f23645")


def test_a_layer_is_painted_again_for_each_view(page, box, open_builder):
    chart = open_builder(LAYER)
    eventually(lambda: chart.places("last 299"))
    chart.drag(200)
    eventually(lambda: any(chart.places(f"last {chart.view()[1] + near}") for near in (-1, 0, 1)))
    patch = chart.patch("#aa5500")
    assert (chart.index(patch["left"]), chart.index(patch["right"])) == approx((190, 220), abs=1)
    assert (patch["top"], patch["bottom"]) == approx((chart.y(104), chart.y(96)), abs=4)

    box.flow.save({"main.js": LAYER.replace("g.text(", "g.txet(")})
    expect(page.locator(".error-line")).to_contain_text("g.txet(")


def test_params_and_the_market_picker_run_it_again(page, box, open_builder):
    chart = open_builder(MARK_ONE_BAR)
    page.get_by_role("tab", name="Params").click()
    field = page.get_by_label("shift")
    field.fill("30")
    field.press("Enter")
    eventually(lambda: chart.bars_labelled("Here") == approx([250], abs=1))
    field.fill("51")
    field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("50")
    page.get_by_role("button", name="Reset to defaults").click()
    eventually(lambda: chart.bars_labelled("Here") == approx([220], abs=1))
    expect(field).to_have_value("0")

    page.get_by_label("Market").select_option("short")
    expect(page.locator("footer")).to_contain_text("120 bars")
    expect(page.get_by_role("status")).to_have_text("Revision 1")
    assert call(box, "get_market_context")["candles"] == 120
    eventually(lambda: not chart.places("Here"))
