import json

import pytest

import onbar
from onbar import history
from onbar.cli.app import main

FLOW = "examples/opening-range-break"


@pytest.mark.parametrize(
    ("flow", "market"), [(FLOW, "equity-5m"), ("examples/volatility-squeeze", "equity-1d")]
)
def test_the_last_bars_have_the_events_of_a_full_run(flow, market):
    bars = onbar.preset(market)[:2000]
    event = onbar.run(onbar.load(flow), bars).events[1]
    markets = [bars[: event.bar_index + 1 + later] for later in (0, 1, 2)]
    now, recent, old = history.screen(flow, markets, within=2)
    assert (now.bars_ago, recent.bars_ago, old.bars_ago) == (0, 1, None)
    assert now.events == recent.events == [event]
    warned = [any(w.code == "ends_earlier" for w in each.warnings) for each in (now, recent, old)]
    assert warned == [True, True, False]


def test_a_missing_file_is_not_taken_for_a_quiet_market(tmp_path, capsys):
    missing = str(tmp_path / "gone.csv")
    with pytest.raises(SystemExit) as stop:
        main(["screen", FLOW, "--data", missing, "--market", "equity-5m", "--within", "500", "--json"])
    gone, preset = json.loads(capsys.readouterr().out)["markets"]
    assert stop.value.code == 3
    assert gone["status"] == "error" and "gone.csv" in gone["problem"]
    assert preset["status"] == "ok" and preset["events"]


def test_within_must_be_positive():
    with pytest.raises(onbar.UsageError, match="at least 1"):
        history.screen(FLOW, [], within=0)
