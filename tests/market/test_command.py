import json

import pytest

from onbar.cli.data_options import load_bars
from onbar.core.errors import UsageError
from tests.market.samples import BARS, HEADER, TIMES, ms, table, text


@pytest.fixture
def data(cli, tmp_path):
    def invoke(rows, *options):
        (tmp_path / "bars.csv").write_text(text(rows, "\t"))
        return cli("data", tmp_path / "bars.csv", *options)

    return invoke


def test_json(data):
    outcome = data(table(TIMES), "--json")
    shown = json.loads(outcome.out)
    assert (outcome.code, shown["bars"], shown["timeframe"]) == (0, 12, "5m")
    assert [shown["first"], shown["last"]] == [dict(zip(HEADER, BARS[at], strict=True)) for at in (0, -1)]
    assert [warning["code"] for warning in shown["warnings"]] == ["timezone_assumed"]


def test_the_summary(data):
    outcome = data(table(TIMES), "--symbol", "X\x1b[2JY")
    assert "12 bars of 5m" in outcome.out
    assert "first  2024-03-13T12:40:00Z  1201.25  1204.5  1200.75  1202.5   15000" in outcome.out
    assert "\x1b" not in outcome.out
    assert "warning[timezone_assumed]" in outcome.err


@pytest.mark.parametrize(
    ("options", "opens"),
    [
        (["--dayfirst"], "2024-04-03 09:35"),
        (["--monthfirst", "--stamp", "close"], "2024-03-04 09:30"),
        (["--monthfirst", "--tz", "America/New_York", "--tf", "1h"], "2024-03-04 14:00"),
    ],
)
def test_options_reach_the_reader(data, options, opens):
    outcome = data(table(["03/04/2024 09:35", "03/04/2024 09:40"]), *options, "--json")
    assert json.loads(outcome.out)["first"]["time"] == ms(opens)


def test_bad_data_exits_with_2(data):
    outcome = data([HEADER], "--json")
    assert outcome.code == 2
    assert "bars.csv: it has a header but no bars" in outcome.err
    assert json.loads(outcome.out)["ok"] is False


def test_a_preset_is_the_default_and_can_be_aggregated():
    assert load_bars(None, None).symbol == "SYNTH-STOCK"
    assert load_bars(None, "fx-15m", tf="1h").timeframe == "1h"


@pytest.mark.parametrize(
    ("file", "market", "options", "cause"),
    [
        ("a.csv", "fx-15m", {}, "--data or --market, not both"),
        ("a.csv", None, {"dayfirst": True, "monthfirst": True}, "--dayfirst or --monthfirst, not both"),
        (None, "fx-15m", {"stamp": "close"}, "--stamp .* needs --data"),
    ],
)
def test_options_that_contradict_each_other(file, market, options, cause):
    with pytest.raises(UsageError, match=cause):
        load_bars(file, market, **options)
