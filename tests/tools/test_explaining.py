"""The tools that replay the draft."""

import json

from tests.tools.drafts import START, STEP, create, flow
from tests.tools.fixtures import ok, refused, snapshot

TWO_CONDITIONS = flow(
    'if (ctx.close > ctx.params.level && ctx.barIndex % 2 === 0) ctx.emit("hit", { label: "Hit" });',
    'params.declare({ id: "level", type: "number", default: 209 }); const twice = (x) => 2 * x;',
)


def test_a_bar_is_explained_with_the_charts_params(box):
    ok(box, "apply_flow_edits", create(TWO_CONDITIONS))
    at = {"at": START + 110 * STEP + 1}
    assert ok(box, "explain_bar", at).data["events"][0]["outcome"] == "emitted"
    box.preview.configure(params={"level": 215})
    outcome = ok(box, "explain_bar", at)
    assert outcome.data["events"][0]["blocked_by"]["source"] == "ctx.close > ctx.params.level"
    assert "ctx.close 210, ctx.params.level 215" in outcome.result
    assert "no bar contains" in refused(box, "explain_bar", {"at": "2024-03-12T09:00"}).result


def test_the_funnel_comes_with_the_values_of_a_near_miss(box):
    ok(box, "apply_flow_edits", create(TWO_CONDITIONS))
    outcome = ok(box, "explain_bar")
    (funnel,) = outcome.data["funnel"]
    assert [(step["reached"], step["passed"]) for step in funnel["steps"]] == [(120, 10), (10, 5)]
    assert funnel["near_misses"][0]["bar_time"] == START + 119 * STEP
    assert "ctx.close 219" in outcome.result
    span = ok(box, "explain_bar", {"from": START + 108 * STEP, "to": START + 111 * STEP}).data["funnel"][0]
    assert [(step["reached"], step["passed"]) for step in span["steps"]] == [(4, 2), (2, 1)]


def test_a_tests_own_bars_can_be_explained(box):
    test = {"bars": [[START, 1, 1, 1, 1, 1]], "timeframe": "5m", "params": {"level": 7}, "expect": []}
    box.flow.save({"main.js": TWO_CONDITIONS, "tests/one.json": json.dumps(test)})
    outcome = ok(box, "explain_bar", {"at": START, "test": "tests/one.json"})
    assert "ctx.close 1, ctx.params.level 7" in outcome.result


def test_a_probe_sees_the_entrys_scope_and_saves_nothing(box):
    def values(**arguments):
        rows = ok(box, "probe_flow", {"expression": "twice(ctx.close)", **arguments}).data["rows"]
        return [row["value"] for row in rows]

    ok(box, "apply_flow_edits", create(TWO_CONDITIONS))
    before = snapshot(box)
    assert values(limit=2) == [436, 438]
    assert values(limit=2, **{"from": "2024-03-11T00:10"}) == [204, 206]
    assert values(to="2024-03-11T00:05") == [200, 202]
    assert ok(box, "probe_flow", {"expression": "nothing"}).result.count("ReferenceError") == 1
    assert "not one valid expression" in refused(box, "probe_flow", {"expression": "1 +"}).result
    assert snapshot(box) == before


def test_logs_are_replayed_for_a_span_beyond_the_cap(box):
    ok(box, "apply_flow_edits", create(flow("for (let n = 0; n < 20; n++) ctx.log(`${ctx.close}/${n}`);")))
    kept = ok(box, "get_flow_logs", {"contains": "219/"})
    assert (kept.data["logs"], kept.data["logs_dropped"]) == ([], 1400)
    assert "from and to" in kept.result
    span = ok(box, "get_flow_logs", {"from": START + 118 * STEP, "contains": "/19"}).data
    assert [log["message"] for log in span["logs"]] == ["218/19", "219/19"]
