"""Fetching a market by name, beside the builder's picker."""

from playwright.sync_api import expect

from onbar.builder.local_app import create_local_app
from onbar.cli.data_options import parse_reading_flags
from tests.market import stand_ins

services = stand_ins.services


def test_a_named_market_joins_the_picker(services, tab, box, serve):
    tab.goto(serve(create_local_app(box, parse_reading_flags)).url)
    tab.get_by_role("button", name="Open a data file or a market").click()
    form = tab.get_by_role("dialog")
    form.get_by_label("Timeframe").fill("5m")
    form.get_by_label("How far back").fill("1d")
    form.get_by_label("market by name").fill("binance:btcusd")
    tab.keyboard.press("Enter")
    expect(form.get_by_role("alert")).to_contain_text('did you mean "BTC/USDT"')
    form.get_by_label("market by name").fill("binance:BTC/USDT")
    tab.keyboard.press("Enter")
    expect(tab.get_by_label("Market", exact=True)).to_have_value("binance:BTC/USDT 5m")
    expect(tab.locator("footer")).to_contain_text("287 bars")
    tab.goto("about:blank")
