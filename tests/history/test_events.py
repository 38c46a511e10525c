import csv
import json
from operator import itemgetter

import pandas as pd
import pytest

from onbar import history
from onbar.core.errors import UsageError
from tests.history.flows import BARS, CROSS, altered, as_emitted, publish

MARKETS = {"AAA": altered(BARS[:700], symbol="AAA"), "BBB": altered(BARS[:700], symbol="BBB")}


@pytest.fixture
def expected(store, runtime):
    """Collects two markets, the later name first, and gives their events as plain runs emit them."""
    publish(store, runtime, CROSS, "cross")
    for symbol in ("BBB", "AAA"):
        history.collect(store, "cross", MARKETS[symbol], runtime=runtime)
    source = {"version": 1, "params": {"period": 10, "failAt": -1}, "timeframe": "5m"}
    events = [
        {**event.to_dict(), **source, "symbol": symbol}
        for symbol, bars in MARKETS.items()
        for event in runtime.run(CROSS, bars).events
    ]
    return sorted(events, key=itemgetter("known_at"))


def found(store, id="cross", **filters):
    return history.events(store, id, **filters).to_dict()["events"]


def test_filters(store, expected):
    ups = [event for event in expected if event["event"] == "up"]
    days = [event for event in expected if event["event"] == "day"]
    average = ups[20]["payload"]["average"]
    since, until = ups[10]["bar_time"], ups[30]["bar_time"]

    def having(field, test):
        return [each for each in expected if field in each["payload"] and test(each["payload"][field])]

    cases = [
        ({}, expected),
        ({"event": "day"}, days),
        ({"event": ["day", "up"], "timeframe": "300s", "version": 1}, expected),
        ({"symbol": "BBB"}, [each for each in expected if each["symbol"] == "BBB"]),
        ({"start": since, "end": until}, [each for each in expected if since <= each["bar_time"] < until]),
        ({"start": "2024-01-03T00:00Z", "event": "day"}, days[2:]),
        ({"where": ["nth >= 9", "nth<11"]}, having("nth", lambda nth: nth in (9, 10))),
        ({"where": f"average={average!r}"}, having("average", lambda value: value == average)),
        ({"where": f"payload.average>{average!r}"}, having("average", lambda value: value > average)),
        ({"where": "nth!=5"}, having("nth", lambda nth: nth != 5)),
        ({"where": "green=true"}, having("green", bool)),
        ({"where": {"green": False}}, having("green", lambda green: not green)),
        ({"where": "gain=null"}, having("gain", lambda gain: gain is None)),
        ({"where": "gain!=null"}, having("gain", lambda gain: gain is not None)),
        ({"where": "gain<1e9"}, having("gain", lambda gain: gain is not None)),
        ({"where": {"date": "2024-01-02"}}, days[:2]),
        ({"where": "date>'2024-01-02'"}, days[2:]),
        ({"where": "at=2024-01-03T00:00Z"}, days[2:]),
    ]
    for filters, wanted in cases:
        assert wanted
        assert found(store, **filters) == wanted, filters
    for filters in ({"symbol": "CCC"}, {"params": {"period": 11}}, {"where": "date=' OR 1=1 --"}):
        assert found(store, **filters) == []


def test_pages_hold_each_event_once(store, expected):
    seen, offset = [], 0
    while offset is not None:
        page = history.events(store, "cross", limit=33, offset=offset)
        assert page.total == len(expected)
        seen += page.to_dict()["events"]
        offset = page.next_offset
    assert seen == expected
    assert history.events(store, "cross", offset=10**6).total == len(expected)


def test_the_summary_counts_what_matches(store, expected):
    first, second = history.summarize(store, "cross", where="nth>3")
    times = [e["bar_time"] for e in expected if e["symbol"] == "AAA" and e["payload"].get("nth", 0) > 3]
    assert (first.collection.symbol, second.collection.symbol) == ("AAA", "BBB")
    assert first.by_event == {
        "up": {"count": len(times), "first": times[0], "last": times[-1]},
        "day": {"count": 0, "first": None, "last": None},
    }


def test_files_hold_every_event(store, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(history.tables, "_ROWS_IN_GROUP", 50)
    for name in ("e.csv", "e.json", "e.parquet"):
        assert history.export_events(store, "cross", tmp_path / name) == len(expected)
    assert json.loads((tmp_path / "e.json").read_text()) == {"events": expected}

    table = pd.read_parquet(tmp_path / "e.parquet")
    assert table["price"].tolist() == [event["price"] for event in expected]
    assert table["bar_time"].tolist() == [pd.Timestamp(e["bar_time"], unit="ms", tz="UTC") for e in expected]
    pd.testing.assert_frame_equal(table.set_index("known_at"), history.events(store, "cross").to_frame())

    with (tmp_path / "e.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["average"] for row in rows] == [str(e["payload"].get("average", "")) for e in expected]
    assert {row["label"] for row in rows} == {"'=Up ↑", "Day"}
    assert "2024-01-02T00:00:00Z" in {row["at"] for row in rows}

    assert history.export_events(store, "cross", tmp_path / "e.parquet", where="nth<0") == 0
    assert list(pd.read_parquet(tmp_path / "e.parquet")) == list(table)


AWKWARD = r"""
meta({ kind: "flow" });
events.declare({ id: "text", payload: { value: { type: "string", description: "Any" } } });
events.declare({ id: "number", payload: { value: { type: "number", description: "Any" } } });
export function onBar(ctx) {
  for (const value of ["5", "a\0b", "Z", "a", "é", "😀", "\\u0000", "null"])
    ctx.emit("text", { label: "x" + value, payload: { value } });
  for (const value of [5, 1e308, 5e-324, 0.1 + 0.2, 0.3])
    ctx.emit("number", { label: "x", payload: { value } });
}
"""


def test_awkward_values_match_alike_on_both_databases(store, runtime, tmp_path):
    publish(store, runtime, {"main.js": AWKWARD}, "awkward")
    history.collect(store, "awkward", BARS[:1], runtime=runtime)
    assert as_emitted(found(store, "awkward")) == as_emitted(
        runtime.run({"main.js": AWKWARD}, BARS[:1]).events
    )

    def values(where, **filters):
        return [event["payload"]["value"] for event in found(store, "awkward", where=where, **filters)]

    assert values("value=5") == ["5", 5]
    assert values("value<a", event="text") == ["5", "Z", "\\u0000"]
    assert values('value="null"') == ["null"]
    for value in ("5", "a\0b", "a", "😀", "\\u0000", 5, 1e308, 5e-324, 0.1 + 0.2, 0.3):
        assert values({"value": value}) == [value]
    assert history.export_events(store, "awkward", tmp_path / "mixed.parquet") == 13


def test_a_misspelling_is_never_taken_for_no_events(store, expected, tmp_path):
    mistakes = {
        'no event "upp"; did you mean "up"': {"event": "upp"},
        'no param "perod"': {"params": {"perod": 10}},
        'no payload field "averge"; did you mean "average"': {"where": "averge>1"},
        'no payload field "nth"; they have at, date': {"where": "nth>1", "event": "day"},
        "compares with a number, not 'nan'": {"where": "nth=nan"},
        "compares with true or false": {"where": {"green": 1}},
        "is not a condition": {"where": "nth"},
        "has no version 7": {"version": 7},
        "limit must be": {"limit": 0},
        'no filter "simbol"': {"simbol": "AAA"},
    }
    for message, filters in mistakes.items():
        with pytest.raises(UsageError, match=message):
            history.events(store, "cross", **filters)
    (tmp_path / "out" / "folder.csv").mkdir(parents=True)
    for name in ("events.xlsx", "absent/events.csv", "folder.csv"):
        with pytest.raises(UsageError, match="cannot write"):
            history.export_events(store, "cross", tmp_path / "out" / name)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["folder.csv"]
