import json
import queue
import threading
import time

import pytest

import onbar
from onbar.core.errors import CancelledError, UsageError
from tests.tools.drafts import ASK_FOR_SMA, START, STEP, THROWS, above, create, flow, layer, replace
from tests.tools.fixtures import ok, refused

READERS = ("wait_for_preview", "inspect_preview", "get_flow_logs")
DRAWS = flow(
    'ctx.outputs.line("twice", ctx.barIndex < 2 ? NaN : ctx.close * 2);'
    'if (ctx.barIndex % 50) return; ctx.emit("hit", { label: "Hit" }); ctx.log("Bar", ctx.barIndex);'
    'ctx.outputs.hline("level", { price: ctx.close }); ctx.outputs.marker("dot", { price: ctx.low });'
    'ctx.outputs.range("zone", { top: ctx.high, bottom: ctx.low });'
    'ctx.outputs.segment("leg", { from: { time: ctx.time, price: 1 }, to: { time: ctx.time, price: 2 } });',
    'outputs.declare({ id: "twice", kind: "line" }); outputs.declare({ id: "dot", kind: "marker" });'
    'outputs.declare({ id: "level", kind: "hline", mode: "replace" });'
    'outputs.declare({ id: "zone", kind: "range", mode: "extend" });'
    'outputs.declare({ id: "leg", kind: "segment" });',
)


class Held:
    """A runtime whose runs of a definition that says HOLD last until they are cancelled."""

    def __init__(self, runtime):
        self._runtime = runtime
        self.started, self.cancelled = threading.Event(), threading.Event()

    def __getattr__(self, name):
        return getattr(self._runtime, name)

    def run(self, definition, *arguments, cancel, **options):
        if "HOLD" not in definition.files["main.js"]:
            return self._runtime.run(definition, *arguments, cancel=cancel, **options)
        self.started.set()
        while not cancel.cancelled:
            time.sleep(0.005)
        self.cancelled.set()
        raise CancelledError("cancelled")


def listen(box):
    updates = queue.Queue()
    box.subscribe(updates.put)

    def next_of(kind):
        while (update := updates.get(timeout=60)).kind != kind:
            pass
        return update

    return next_of


def test_after_a_revision_that_throws_no_tool_shows_the_earlier_preview(make_box):
    box = make_box(preview_on_edit=True)
    ok(box, "apply_flow_edits", create(DRAWS))
    assert ok(box, "wait_for_preview").data["events_total"] == 3
    ok(box, "apply_flow_edits", replace(THROWS))
    for name in READERS:
        outcome = ok(box, name)
        assert (outcome.data["revision"], outcome.data["status"]) == (2, "failed")
        assert "FAILED" in outcome.result
        assert not any(outcome.data.get(key) for key in ("events", "events_total", "outputs", "logs"))


@pytest.mark.parametrize("source", [flow("if ("), flow("", 'throw new Error("at load");')])
def test_a_revision_that_cannot_run_has_no_preview(box, source):
    box.flow.save({"main.js": DRAWS})
    ok(box, "wait_for_preview")
    box.flow.save({"main.js": source})
    for name in READERS:
        outcome = refused(box, name)
        assert outcome.data["revision"] == 2
        assert "There is no preview" in outcome.result


def test_a_newer_edit_cancels_an_older_calculation(make_box, runtime):
    held = Held(runtime)
    box = make_box(runtime=held, preview_on_edit=True)
    next_of = listen(box)
    ok(box, "apply_flow_edits", create(flow("// HOLD")))
    assert held.started.wait(60)
    assert refused(box, "wait_for_preview", {"timeoutMs": 0}).data["status"] == "calculating"
    ok(box, "apply_flow_edits", replace(above(218)))
    assert held.cancelled.wait(60)
    assert next_of("preview_ready").revision == 2
    assert ok(box, "wait_for_preview").data["emits_by_event"] == {"hit": 1}


def test_a_host_hears_of_what_another_toolbox_did(make_box):
    next_of, other = listen(make_box(preview_on_edit=True)), make_box()
    ok(other, "apply_flow_edits", create(above(218)))
    assert next_of("files_updated").data == {"paths": ["main.js"]}
    ready = next_of("preview_ready")
    assert (ready.revision, ready.data["status"]) == (1, "ok")
    ok(other, "request_add_indicator", ASK_FOR_SMA)
    assert next_of("proposal").data["status"] == "pending"
    ok(other, "add_price_level", {"price": 1})
    assert next_of("chart_changed").revision == 1


def test_a_listener_that_raises_or_has_left_stops_nothing(box):
    heard, left = [], []
    box.subscribe(lambda update: 1 / 0)
    box.subscribe(left.append)()
    box.subscribe(heard.append)
    ok(box, "update_title", {"title": "New"})
    box.close()
    assert ([update.data for update in heard], left) == ([{"title": "New"}], [])


def test_the_overview_sums_up_every_kind_of_output(box):
    box.flow.save({"main.js": DRAWS})
    outputs = ok(box, "inspect_preview").data["outputs"]
    assert outputs["twice"] == {
        "kind": "line",
        "count": 118,
        "first_time": START + 2 * STEP,
        "min": 204,
        "max": 438,
        "last": 438,
    }
    assert [outputs[id]["items_total"] for id in ("level", "zone", "dot", "leg")] == [3, 3, 3, 3]
    assert (outputs["level"]["active"], outputs["zone"]["active"]) == (1, 3)
    assert list(ok(box, "inspect_preview", {"outputId": "zone"}).data["outputs"]) == ["zone"]
    assert 'did you mean "hit"' in refused(box, "inspect_preview", {"eventId": "hti"}).result


def test_around_time_shows_the_bars_and_values_of_one_event(box):
    box.flow.save({"main.js": DRAWS})
    data = ok(box, "inspect_preview", {"aroundTime": START + 50 * STEP, "eventId": "hit"}).data
    assert [bar["close"] for bar in data["bars"]] == list(range(145, 156))
    assert data["outputs"]["twice"]["values"] == list(range(290, 312, 2))
    assert [event["bar_index"] for event in data["events"]] == [50]
    assert [item["price"] for item in data["outputs"]["level"]["items"]] == [100, 150]
    assert "outside" in refused(box, "inspect_preview", {"aroundTime": START // 1000}).result


def test_a_large_layer_record_is_cut(box):
    box.flow.save({"main.js": layer("").replace("{ price: ctx.close }", '"x".repeat(50000)')})
    outcome = ok(box, "inspect_preview")
    assert outcome.data["outputs"]["profile"]["items"][0]["cut"]
    assert len(json.dumps(outcome.to_dict())) < 6000


def test_a_runtime_that_was_closed_is_a_reason_and_not_a_wait(make_box):
    with onbar.Runtime() as runtime:
        box = make_box(runtime=runtime)
    box.flow.save({"main.js": above(1)})
    assert "could not be calculated" in refused(box, "wait_for_preview").result


def test_logs_are_filtered_and_limited(box):
    box.flow.save({"main.js": DRAWS})
    assert [log["message"] for log in ok(box, "get_flow_logs", {"contains": "bar 5"}).data["logs"]] == [
        "Bar 50"
    ]
    outcome = ok(box, "get_flow_logs", {"limit": 2})
    assert [log["bar_index"] for log in outcome.data["logs"]] == [0, 50]
    assert "cut to the first 2" in outcome.result


def test_the_host_chooses_the_market_and_params(box):
    declaration = 'params.declare({ id: "on", type: "boolean", default: false });'
    box.flow.save({"main.js": flow('if (ctx.params.on) ctx.emit("hit", { label: "Hit" });', declaration)})
    assert box.preview.wait().result.events_total == 0
    box.preview.configure(market="short", params={"on": True})
    with pytest.raises(UsageError):
        box.preview.configure(market="ramp", params={"on": 3})
    assert box.preview.wait().result.events_total == 5
