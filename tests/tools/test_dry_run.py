import pytest

from onbar.tools import preset_markets
from tests.tools.drafts import START, STEP, THROWS, above, create, flow, layer, ramp
from tests.tools.fixtures import ok, refused

WITH_PARAM = flow(
    'if (ctx.close > ctx.params.level) ctx.emit("hit", { label: "Hit" });',
    'params.declare({ id: "level", type: "number", default: 217, min: 0 });',
)


def bars_of(events):
    return [(event["bar_time"] - START) // STEP for event in events]


def dry_run(box, source, **arguments):
    box.flow.save({"main.js": source})
    return ok(box, "dry_run_flow", arguments)


def test_a_check_that_ran_is_ok_and_its_data_says_what_it_found(box):
    box.flow.save({"main.js": flow('ctx.emit("hit", { label: "" });\n  ctx.log(ctx.colse);')})
    for name, line, excerpt in (("lint_flow", 4, 'label: ""'), ("typecheck_flow", 5, "ctx.colse")):
        outcome = ok(box, name)
        assert (outcome.data["ok"], outcome.data["revision"]) == (False, 1)
        assert line in [issue["line"] for issue in outcome.data["issues"]]
        assert f"main.js:{line}:" in outcome.result
        assert excerpt in outcome.result


def test_changed_compares_with_the_last_revision_on_the_same_input(box):
    assert dry_run(box, above(217)).data["changed"] is None
    changed = dry_run(box, above(215)).data["changed"]
    assert (bars_of(changed["added"]), changed["removed"]) == ([116, 117], [])
    assert ok(box, "dry_run_flow").data["changed"] == changed
    assert ok(box, "dry_run_flow", {"lastBars": 50}).data["changed"] is None

    assert dry_run(box, THROWS).data["status"] == "failed"
    outcome = dry_run(box, above(218))
    assert (outcome.data["changed"]["added"], bars_of(outcome.data["changed"]["removed"])) == (
        [],
        [116, 117, 118],
    )
    assert "Since revision 2: 0 added, 3 removed" in outcome.result


def test_a_new_label_is_neither_added_nor_removed(box):
    dry_run(box, above(217))
    changed = dry_run(box, above(217).replace('"Hit"', '"Other"')).data["changed"]
    assert (changed["added"], changed["removed"], bars_of(changed["altered"])) == ([], [], [118, 119])


def test_params_market_and_last_bars(box):
    assert bars_of(dry_run(box, WITH_PARAM).data["events"]) == [118, 119]
    assert bars_of(ok(box, "dry_run_flow", {"params": '{"level": 0}', "lastBars": 3}).data["events"]) == [
        117,
        118,
        119,
    ]
    assert ok(box, "dry_run_flow", {"params": {"level": 0}, "market": "short"}).data["emits_by_event"] == {
        "hit": 5
    }
    assert "level" in refused(box, "dry_run_flow", {"params": {"levle": 1}}).result
    assert "level" in refused(box, "dry_run_flow", {"params": {"level": -1}}).result
    assert "'ramp' or 'short'" in refused(box, "dry_run_flow", {"market": "moon"}).result
    assert "only 120" in refused(box, "dry_run_flow", {"lastBars": 121}).result


def test_last_bars_remember_every_earlier_bar(box):
    source = flow('if (++seen % 50 === 0) ctx.emit("hit", { label: "Hit" });', "let seen = 0;")
    assert bars_of(dry_run(box, source, lastBars=30).data["events"]) == [99]


def test_many_events_and_logs_are_cut_and_counted(make_box):
    box = make_box(markets={"ramp": ramp(1500)})
    outcome = dry_run(box, flow('ctx.emit("hit", { label: "Hit" }); ctx.log("x".repeat(900));'))
    assert bars_of(outcome.data["events"]) == list(range(200))
    assert (outcome.data["events_total"], outcome.data["logs_total"]) == (1500, 1500)
    assert "cut: 1490 more" in outcome.result
    assert len(outcome.result) < 4000
    assert "500 later lines were not kept" in ok(box, "get_flow_logs").result


def test_a_failure_comes_with_its_line_and_bar(box):
    outcome = dry_run(box, THROWS)
    (failure,) = outcome.data["failures"]
    assert (failure["line"], failure["bar_index"]) == (4, 7)
    assert "FAILED" in outcome.result
    assert "4 |   if (ctx.barIndex === 7)" in outcome.result


def test_a_market_loads_once_and_only_when_needed(make_box):
    loads = []
    box = make_box(markets={"lazy": lambda: loads.append(1) or ramp(), **preset_markets()})
    ok(box, "apply_flow_edits", create(above(0)))
    assert loads == []
    ok(box, "dry_run_flow")
    ok(box, "get_market_context")
    assert loads == [1]


def test_an_edit_benches_each_layer(box):
    outcome = ok(box, "apply_flow_edits", create(layer("g.line(0, 0, 9, 9);")))
    assert list(outcome.data["bench"]) == ["profile"]
    bench = ok(box, "bench_layer", {"outputId": "profile"}).data
    assert bench["verdict"] in ("fast", "slow", "too_slow")
    assert len({frame["width"] for frame in bench["frames"]}) > 1
    assert {frame["commands"] for frame in bench["frames"]} == {1}


def test_a_painted_frame_is_summed_up(box):
    paint = (
        "g.line(0, 0, 10, 20); g.line(NaN, 0, 1, 1); g.rect(-50, 5, 10, 10); g.circle(100, 50, 8);"
        'g.path([[1, 1], [view.width, 2]]); g.text(20, 300, "below");'
    )
    box.flow.save({"main.js": layer(paint)})
    data = ok(box, "dry_run_layer_paint", {"outputId": "profile", "width": 200, "height": 100}).data
    assert data["calls"] == {"line": 1, "rect": 1, "circle": 1, "path": 1, "text": 1}
    assert data["bounds"] == {"left": -50, "top": 0, "right": 200, "bottom": 300}
    assert (data["off_screen"], data["not_finite"], data["errors"]) == (2, 1, [])


@pytest.mark.parametrize("name", ["bench_layer", "dry_run_layer_paint"])
def test_a_layer_that_throws_is_reported_at_its_line(box, name):
    box.flow.save({"main.js": layer('throw new Error("no paint");')})
    text = ok(box, name, {"outputId": "profile"}).result
    assert "FAILED" in text
    assert "main.js:2:" in text
    assert 'did you mean "profile"' in refused(box, name, {"outputId": "profil"}).result
