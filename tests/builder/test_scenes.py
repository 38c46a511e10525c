"""What goes into the page of a run."""

import json
import re

import numpy as np
import pytest

import onbar
from onbar.chart.page import paintings
from onbar.chart.page.scene import price_decimals
from onbar.core.errors import UsageError
from tests.browser.chart import time_of, wave
from tests.browser.definitions import LAYER, MARK_ONE_BAR


def scene_of(page):
    return json.loads(re.search('id="scene">(.*?)</script>', page)[1])


def test_no_source_is_in_the_page(runtime):
    page = runtime.run({"main.js": f"{LAYER}// a trade secret"}, wave()).to_html(runtime=runtime)
    assert scene_of(page)["paintings"]["shade"]
    assert "trade secret" not in page and "view.data.map" not in page


def test_an_unknown_zone_or_state_is_refused(runtime):
    result = runtime.run({"main.js": MARK_ONE_BAR}, wave())
    with pytest.raises(UsageError, match="Europe/London"):
        result.to_html(tz="london")
    with pytest.raises(UsageError, match=r"rsi\.period"):
        result.to_html(state={"rsi": {"period": 0}})


def test_a_layer_that_throws_is_reported_once_with_its_line(runtime):
    result = runtime.run({"main.js": LAYER.replace("g.text(", "g.txet(")}, wave(1000))
    (problem,) = scene_of(result.to_html(runtime=runtime))["run"]["problems"]
    assert (problem["severity"], problem["path"], problem["line"]) == ("error", "main.js", 8)


def test_a_layer_too_large_for_a_file_keeps_its_latest_bars_and_says_so(runtime, monkeypatch):
    monkeypatch.setattr(paintings, "_MOST_COMMANDS", 1)
    scene = scene_of(runtime.run({"main.js": LAYER}, wave(1000)).to_html(runtime=runtime))
    views = [(each["view"]["start"], each["view"]["end"]) for each in scene["paintings"]["shade"]]
    assert views == [(time_of(600), time_of(799)), (time_of(800), time_of(999))]
    assert "oldest 600 bars are left out" in scene["run"]["problems"][0]["message"]


@pytest.mark.parametrize(
    ("prices", "places"),
    [
        ([512.3, 512.31], 2),
        ([1.08431, 1.0844], 5),
        ([151.234, 151.2], 3),
        ([1.234e-5, 1.25e-5], 8),
        ([100 / 3], 3),
    ],
)
def test_prices_show_the_places_they_are_quoted_in(prices, places):
    bars = onbar.Bars(time_of(np.arange(len(prices))), prices, prices, prices, prices, timeframe="5m")
    assert price_decimals(bars) == places
