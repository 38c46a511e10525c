import re

import numpy as np
import pytest

from onbar.chart import PriceLine
from onbar.market import Bars
from tests.tools.drafts import START, STEP
from tests.tools.fixtures import ok, refused

TWO = [{"barsAgo": 10, "price": 200}, {"barsAgo": 0, "price": 210}]
LAST = START + 119 * STEP


def state(box):
    return ok(box, "get_chart_state").data


def draw(box, type="box", **more):
    return ok(box, "add_drawing", {"type": type, "points": TWO, **more}).data["id"]


def test_a_new_chart_shows_only_volume(box):
    chart = state(box)
    assert {name: each["enabled"] for name, each in chart.items() if isinstance(each, dict)} == {
        **dict.fromkeys(["rsi", "macd", "atr", "vwap", "bollingerBands", "ichimoku", "fairValueGaps"], False),
        "volume": True,
    }
    assert {name: each for name, each in chart.items() if not isinstance(each, dict)} == {
        "movingAverages": [],
        "priceLines": [],
        "drawings": [],
        "visibleRange": None,
        "chartType": "candles",
        "priceScaleMode": "linear",
    }


def test_settings_merge_and_naming_turns_on(box):
    ok(box, "set_indicators", {"rsi": {"period": 21, "enabled": False}, "macd": {}})
    assert (state(box)["rsi"]["enabled"], state(box)["macd"]["enabled"]) == (False, True)
    ok(box, "set_indicators", {"rsi": {"upperBand": 80}})
    rsi = state(box)["rsi"]
    assert (rsi["enabled"], rsi["period"], rsi["lowerBand"], rsi["upperBand"]) == (True, 21, 30, 80)


def test_settings_are_checked_after_merging(box):
    assert (
        "below upperBand (70)" in refused(box, "set_indicators", {"atr": {}, "rsi": {"lowerBand": 75}}).result
    )
    assert "below slow (26)" in refused(box, "set_indicators", {"macd": {"fast": 26}}).result
    refused(box, "set_indicators", {"rsi": {"upperBand": 101}})
    ok(box, "set_indicators", {"rsi": {"upperBand": 90}, "macd": {"slow": 50}})
    ok(box, "set_indicators", {"rsi": {"lowerBand": 75}, "macd": {"fast": 26}})


def test_a_moving_average_with_the_same_id_is_replaced(box):
    assert "ema-200" in ok(box, "add_moving_average", {"maType": "ema", "period": 200, "width": 4}).result
    ok(box, "add_moving_average", {"maType": "sma", "period": 5, "id": "ema-200"})
    (line,) = state(box)["movingAverages"]
    assert (line["id"], line["maType"], line["period"], line["width"]) == ("ema-200", "sma", 5, 2)
    assert "ema-200" in refused(box, "remove_moving_average", {"id": "sma-5"}).result
    ok(box, "remove_moving_average", {"id": "ema-200"})
    assert state(box)["movingAverages"] == []


def test_points_are_stored_as_times(box):
    points = [{"timeMs": START + 1, "price": 1}, *TWO, {"barsAgo": -3, "price": 4}]
    outcome = ok(box, "add_drawing", {"type": "path", "points": points})
    (drawing,) = state(box)["drawings"]
    assert re.fullmatch("path-[0-9a-f]{8}", drawing["id"])
    assert drawing["id"] in outcome.result
    assert drawing["meta"] == {"source": "agent"}
    times = [START + 1, LAST - 10 * STEP, LAST, LAST + 3 * STEP]
    assert drawing["points"] == [
        {"timeMs": t, "price": p} for t, p in zip(times, [1, 200, 210, 4], strict=True)
    ]


def test_bars_ago_counts_candles_across_a_gap(make_box):
    time, price = START + STEP * np.array([0, 1, 500]), np.ones(3)
    box = make_box(markets={"gappy": Bars(time, price, price, price, price, timeframe="5m")})
    points = [{"barsAgo": 1, "price": 1}, {"barsAgo": -1, "price": 1}]
    stored = ok(box, "add_drawing", {"type": "line", "points": points}).data["points"]
    assert [point["timeMs"] for point in stored] == [START + STEP, START + 501 * STEP]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"type": "line", "points": TWO * 2}, "exactly 2"),
        ({"type": "path", "points": TWO * 33}, "at most 64"),
        ({"type": "line", "points": TWO, "fill": "#ffffff"}, "only a box"),
        ({"type": "box", "points": TWO, "color": "red"}, "#rrggbb"),
        ({"type": "box", "points": [TWO[0], {"price": 1}]}, "exactly one of"),
        ({"type": "box", "points": [TWO[0], {"price": 1, "timeMs": 1, "barsAgo": 0}]}, "exactly one of"),
        ({"type": "box", "points": [TWO[0], {"price": 1, "barsAgo": 120}]}, "the most is 119"),
    ],
)
def test_a_drawing_that_breaks_a_rule_is_refused(box, arguments, reason):
    assert reason in refused(box, "add_drawing", arguments).result


def test_an_update_keeps_the_rest(box):
    id = draw(box, label="Demand", fill="#332962ff")
    (before,) = state(box)["drawings"]
    ok(box, "update_drawing", {"id": id, "color": "rgba(1, 2, 3, 0.5)"})
    assert state(box)["drawings"] == [before | {"color": "rgba(1, 2, 3, 0.5)"}]


def test_a_locked_drawing_is_neither_changed_nor_removed(box):
    locked, _, _ = draw(box), draw(box, "line"), draw(box, "path")
    box.lock_drawing(locked)
    assert "locked" in refused(box, "update_drawing", {"id": locked, "width": 3}).result
    assert "Kept 1" in ok(box, "remove_drawings", {"ids": [locked]}).result
    text = ok(box, "remove_drawings", {"allAgentDrawings": True}).result
    assert "Removed 2" in text and "Kept 1" in text
    assert [drawing["id"] for drawing in state(box)["drawings"]] == [locked]
    box.delete_drawing(locked)
    assert state(box)["drawings"] == []


def test_removing_takes_one_way_of_choosing_and_known_ids(box):
    id = draw(box)
    for arguments in ({}, {"ids": [id], "allAgentDrawings": True}, {"ids": [id, "box-00000000"]}):
        refused(box, "remove_drawings", arguments)


def test_a_level_moves_and_the_hosts_lines_are_invisible(make_box):
    box = make_box(price_lines=[PriceLine(id="entry", price=123.25, text="Position")])
    ok(box, "add_price_level", {"price": 1, "id": "stop", "text": "Stop", "lineStyle": "dotted"})
    ok(box, "add_price_level", {"price": 2, "id": "stop"})
    (line,) = state(box)["priceLines"]
    assert (line["price"], line["text"], line["lineStyle"]) == (2, "Stop", "dotted")
    assert "Position" not in ok(box, "get_market_context").result
    refused(box, "remove_price_levels", {"ids": ["entry"]})
    assert ok(box, "remove_price_levels", {"all": True}).data == {"removed": ["stop"]}
    assert [line.id for line in box.price_lines] == ["entry"]


def test_in_view_is_the_users_else_the_agents_else_the_last_100(box):
    def in_view():
        view = ok(box, "get_market_context").data["in_view"]
        return view["candles"], view["open"], view["close"]

    assert in_view() == (100, 119.5, 219)
    ok(box, "set_viewport", {"lastBars": 10})
    assert in_view() == (10, 209.5, 219)
    box.set_user_viewport(START, START + 4 * STEP)
    serial = box.chart.visible_range_serial
    ok(box, "set_chart_display", {"chartType": "line"})
    assert (in_view(), box.chart.visible_range_serial) == ((5, 99.5, 104), serial)
    ok(box, "set_viewport", {"startMs": START + STEP, "endMs": START + 2 * STEP})
    assert in_view() == (2, 100.5, 102)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"startMs": 1},
        {"lastBars": 0},
        {"lastBars": 5, "startMs": 1, "endMs": 2},
        {"startMs": 2, "endMs": 1},
    ],
)
def test_a_viewport_takes_one_of_its_two_forms(box, arguments):
    refused(box, "set_viewport", arguments)


def test_the_display_keeps_what_is_left_out_and_lasts(make_box):
    ok(make_box(), "set_chart_display", {"priceScaleMode": "log"})
    ok(make_box(), "set_chart_display", {"chartType": "line"})
    assert (state(make_box())["priceScaleMode"], state(make_box("other"))["priceScaleMode"]) == (
        "log",
        "linear",
    )


def test_an_id_is_any_one_line(box):
    assert ok(box, "add_price_level", {"price": 1, "id": "R1 (daily/↑)"}).data["id"] == "R1 (daily/↑)"
    for id in ("", " ", "a\nb", "\x1b[2J", "x" * 65):
        refused(box, "add_price_level", {"price": 1, "id": id})
