"""Definitions on real market data, against events that were worked out without onbar."""

import json
from pathlib import Path

import pytest

import onbar

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*/"))


def test_shared_cases_give_their_events(runtime, shared):
    cases = sorted(path.parent for path in (shared / "cases").glob("*/expected.json"))
    assert cases
    for case in cases:
        expected = json.loads((case / "expected.json").read_text())
        result = runtime.run(case, onbar.read_bars(shared / "data" / "markets" / expected["market"]))
        assert result.status == "ok", case.name
        found = [(event.bar_time, event.event) for event in result.events]
        assert found == [(event["bar_time"], event["event"]) for event in expected["events"]], case.name
        for event, wanted in zip(result.events, expected["events"], strict=True):
            near = {
                k: pytest.approx(v, rel=1e-9) if isinstance(v, float) else v
                for k, v in wanted["payload"].items()
            }
            assert event.payload == near, case.name


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_example_finds_its_setup(runtime, example):
    others = {"SYNTH-PEER": onbar.preset("peer-5m")}
    result = runtime.run(example, onbar.preset("equity-5m")[:6000], others=others)
    assert (result.status, result.warnings) == ("ok", [])
    assert all(result.emits_by_event.values())
    assert all(len(output.get("items", [0])) for output in result.outputs.values())


def test_opening_range_example_agrees_with_pandas(runtime):
    bars = onbar.preset("equity-5m")
    frame = bars.to_frame().tz_convert("America/New_York")
    expected = []
    for _, day in frame.groupby(frame.index.date):
        opening, rest = day.between_time("09:30", "09:44"), day.between_time("09:45", "15:59")
        for event, hits in (
            ("break_up", rest.close > opening.high.max()),
            ("break_down", rest.close < opening.low.min()),
        ):
            if hits.any():
                expected.append((round(hits.idxmax().timestamp() * 1000), event))
    result = runtime.run(EXAMPLES[0].parent / "opening-range-break", bars, {"minutes": 15})
    assert [(event.bar_time, event.event) for event in result.events] == sorted(expected)
