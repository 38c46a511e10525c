"""What results say of times, the market and the run; and querying events."""

import pytest

import onbar
from tests.tools.drafts import START, STEP, above, create
from tests.tools.fixtures import ok, refused

# The ramp starts on Monday 11 March 2024 at 00:00 UTC, which is 20:00 on Sunday in New York.
EVERY_TENTH = """meta({ kind: "flow", warmupBars: 15 });
const tz = "America/New_York";
const field = (type) => ({ type, description: "A field" });
events.declare({ id: "hit", payload: { at: field("time"), close: field("number"), odd: field("boolean") } });
export function onBar(ctx) {
  ctx.accum.seen = ctx.barIndex + 1;
  const payload = { at: ctx.time, close: ctx.close, odd: ctx.barIndex % 20 === 10 };
  if (ctx.barIndex % STEP === 0) ctx.emit("hit", { label: "Hit", payload });
}
"""


def drafted(box, step=10):
    ok(box, "apply_flow_edits", create(EVERY_TENTH.replace("STEP", str(step))))
    return box


def test_a_run_gives_local_times_dates_in_payloads_warmup_drops_and_accum(box):
    outcome = ok(drafted(box), "dry_run_flow")
    first = f"2024-03-11T01:40:00Z ({START + 20 * STEP}) [2024-03-10 21:40 EDT]"
    assert f'- {first} hit "Hit" at 120 {{"at": "{first}"' in outcome.result
    assert f"({START + 50 * STEP}) [00:10 EDT]" in outcome.result
    assert "2 more fell in the warm-up" in outcome.result
    assert (outcome.data["dropped_by_event"], outcome.data["accum"]) == ({"hit": 2}, {"seen": 120})
    assert '{"seen": 120}' in ok(box, "inspect_preview").result


def test_the_hosts_zone_comes_before_the_drafts(make_box):
    assert "[10:40 JST]" in ok(drafted(make_box(tz="Asia/Tokyo")), "dry_run_flow").result


@pytest.mark.parametrize("tool", ["get_flow_state", "dry_run_flow", "inspect_preview", "get_market_context"])
def test_the_market_has_one_name_and_says_if_it_is_synthetic(make_box, tool):
    invented = make_box("other", markets={"fx": onbar.preset("fx-15m")[:50]})
    for box, words in ((make_box(), "ramp (not synthetic, 120"), (invented, "fx (synthetic, 50")):
        ok(box, "apply_flow_edits", create(above(0)))
        outcome = ok(box, tool)
        assert words in outcome.result
        assert (outcome.data["market"], outcome.data["synthetic"]) == (words.split()[0], box is invented)


def test_iso_times_and_a_width_are_taken(box):
    around = {"aroundTime": "2024-03-10T21:40-04:00", "width": 1}
    bars = ok(drafted(box), "inspect_preview", around).data["bars"]
    assert [bar["close"] for bar in bars] == [119, 120, 121]
    view = ok(box, "set_viewport", {"startMs": "2024-03-11", "endMs": "2024-03-11T01:00"}).data
    assert view["visibleRange"] == {"startMs": START, "endMs": START + 12 * STEP}
    assert "aroundTime" in refused(box, "inspect_preview", {"aroundTime": "Monday"}).result


def test_a_date_names_a_daily_bar_that_opens_later_in_utc(make_box):
    box = drafted(make_box(markets={"daily": onbar.preset("equity-1d")[:40]}), step=1)
    (bar,) = ok(box, "inspect_preview", {"aroundTime": "2005-02-01", "width": 0}).data["bars"]
    assert bar["time"] == 1_107_234_000_000
    week = ok(box, "query_events", {"from": "2005-02-01", "to": "2005-02-07", "groupBy": "weekday"})
    assert [group["count"] for group in week.data["groups"]] == [1, 1, 1, 1, 1, 0, 0]
    assert "no hour" in refused(box, "query_events", {"groupBy": "hour"}).result


def test_events_are_filtered_and_paged(box):
    def closes(**arguments):
        data = ok(box, "query_events", arguments).data
        return [event["price"] for event in data["events"]], data["next_offset"]

    drafted(box)
    assert closes(limit=2, offset=7) == ([190, 200], 9)
    assert closes(order="newest", where=["odd=true", "close<180"]) == ([170, 150, 130], None)
    assert closes(**{"from": "2024-03-11T02:32", "to": START + 40 * STEP}) == ([130, 140], None)
    assert 'did you mean "close"?' in refused(box, "query_events", {"where": ["clse>1"]}).result
    assert "bars run from" in refused(box, "query_events", {"from": "2025-01-01"}).result


def test_events_are_counted_by_local_time_and_by_payload(box):
    def counts(by):
        groups = ok(box, "query_events", {"groupBy": by}).data["groups"]
        return {group["key"]: group["count"] for group in groups if group["count"]}

    drafted(box, step=1)
    assert counts("weekday") == {"Sunday": 48 - 15, "Monday": 72}
    assert (counts("hour")["21:00"], counts("month")) == (9, {"2024-03": 105})
    assert counts("odd") == {"false": 100, "true": 5}
    assert (counts("close")["115 to 125.4"], sum(counts("close").values())) == (11, 105)


def test_a_search_offers_only_what_matches_well(box):
    def found(query):
        return [match["id"] for match in ok(box, "search_indicators", {"query": query}).data["matches"]]

    assert found("fair value gap") == ["fair-value-gaps"]
    assert found("RSI overbought")[0] == "rsi"
    assert found("volume profile value area") == []
    assert "Nothing matches well" in ok(box, "search_indicators", {"query": "price gap up"}).result
