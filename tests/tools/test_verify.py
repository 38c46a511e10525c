"""An edit with `verify`, and the draft's tests."""

import json

import pytest

from onbar.core.errors import BusyError
from tests.tools.drafts import START, STEP, THROWS, above, create, flow, layer
from tests.tools.fixtures import ok, refused


def verified(source, *hits, data="ramp"):
    """With a test that expects a hit on each of these bars."""
    expect = [{"event": "hit", "time": START + STEP * index} for index in hits]
    test = create(json.dumps({"data": data, "expect": expect}), "tests/hits.json")["patches"]
    return {"patches": create(source)["patches"] + test * bool(hits), "verify": True}


def test_one_short_answer_holds_what_the_separate_tools_give(box):
    outcome = ok(box, "apply_flow_edits", verified(above(217), 118, 119))
    assert outcome.data["verified"]
    assert list(outcome.data["checks"]) == ["lint_flow", "typecheck_flow", "dry_run_flow", "test_flow"]
    for name, data in outcome.data["checks"].items():
        assert ok(box, name).data == data
    assert "1 passed" in outcome.result
    assert len(outcome.result) < 800


@pytest.mark.parametrize(
    ("arguments", "finding"),
    [
        (verified(above(217), 119), "was emitted, and not expected"),
        (verified(THROWS), "boom"),
        (verified(flow('if (ctx.clos > 1) ctx.emit("hit", { label: "Hit" });')), "Typecheck FAILED"),
        (verified(flow('if (ctx.close < 0) ctx.emit("hti", { label: "Hit" });')), "Lint FAILED"),
        (verified(flow("if (")), "not runnable"),
        (verified(layer('throw new Error("no paint");')), "no paint"),
    ],
)
def test_any_failure_is_saved_and_not_verified(box, arguments, finding):
    outcome = ok(box, "apply_flow_edits", arguments)
    assert (outcome.data["saved"], outcome.data["verified"]) == (True, False)
    assert finding in outcome.result


def test_a_check_that_cannot_run_does_not_read_as_a_refusal(box, monkeypatch):
    def busy(*_, **__):
        raise BusyError("too many calls")

    monkeypatch.setattr(box.runtime, "typecheck", busy)
    outcome = ok(box, "apply_flow_edits", verified(above(217)))
    assert not outcome.data["verified"]
    assert "typecheck_flow could not run" in outcome.result


def test_a_test_on_a_market_that_the_toolbox_lacks_is_skipped(box):
    assert "no files" in refused(box, "test_flow").result
    ok(box, "apply_flow_edits", verified(above(217), 0, data="rmap") | {"verify": False})
    outcome = ok(box, "test_flow")
    assert (outcome.data["passed"], outcome.data["skipped"]) == (0, 1)
    assert 'did you mean "ramp"?' in outcome.result
