"""History and undo, and the settings that are kept with a flow."""

import pytest

from onbar.core.errors import UsageError
from onbar.tools.authoring.event_changes import event_changes
from tests.tools.drafts import START, STEP, THROWS, above, create, flow, ramp, replace
from tests.tools.fixtures import ok, refused

WITH_LEVEL = flow(
    'if (ctx.close > ctx.params.level) ctx.emit("hit", { label: "Hit" });',
    'params.declare({ id: "level", type: "number", default: 217 });',
)


def test_a_revision_is_listed_with_its_diff_and_restored(box):
    ok(box, "apply_flow_edits", create(above(215)))
    box.save({"main.js": above(217)}, base_revision=1)
    assert [each["author"] for each in ok(box, "list_revisions").data["revisions"]] == ["user", "agent"]
    assert '{"before": 2}' in ok(box, "list_revisions", {"limit": 1}).result
    shown = ok(box, "list_revisions", {"revision": 2})
    assert "0 added, 2 removed" in shown.result and "+  if (ctx.close > 217)" in shown.result
    assert refused(box, "restore_revision", {"revision": 1, "baseRevision": 1}).data["stale"]
    refused(box, "restore_revision", {"revision": 3})
    assert ok(box, "restore_revision", {"revision": 1}).data["revision"] == 3
    assert (box.flow.draft().files, box.flow.revisions()[0].restored_from) == ({"main.js": above(215)}, 1)


def test_events_are_compared_with_the_last_revision_that_ran(box):
    for source in (above(217), THROWS, above(215)):
        box.flow.save({"main.js": source})
    first, failed, last = (event_changes(box, number) for number in (1, 2, 3))
    assert (first.since_revision, len(first.added)) == (0, 2)
    assert "boom" in failed.problem
    assert (last.since_revision, last.removed) == (1, [])
    assert [each.bar_time for each in last.added] == [START + 116 * STEP, START + 117 * STEP]


@pytest.mark.parametrize("files", [{"../x.js": ""}, {"a.js": "", "A.js": ""}, {"big.js": "x" * 5_000_000}])
def test_a_users_save_is_held_to_the_rules_for_files(box, files):
    with pytest.raises(UsageError, match="Nothing was saved"):
        box.save(files, base_revision=0)


def test_another_process_has_the_users_market_and_params(box, make_box):
    box.flow.save({"main.js": WITH_LEVEL})
    other = make_box()
    box.preview.configure(market="short", params={"level": 102})
    assert ok(other, "wait_for_preview").data["events_total"] == 2
    assert ok(other, "get_flow_state").data["chosen_params"] == {"level": 102}
    context = ok(other, "get_market_context").data
    assert context["candles"] == 5 and "notices" not in context


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"markets": {"ramp": ramp()}}, "lacks that market"),
        ({"markets": {"short": ramp()[50:]}}, "other bars of the same name"),
        ({"market": "ramp"}, "started with that"),
    ],
)
def test_a_process_with_other_bars_says_so(box, make_box, options, words):
    box.preview.configure(market="short")
    box.set_user_viewport(START, START + STEP)
    other = make_box(**options)
    for name, arguments in [("get_market_context", {}), ("add_price_level", {"price": 1})]:
        first_line = ok(other, name, arguments).result.partition("\n")[0]
        assert first_line.startswith("The user's chart shows short (RAMP 5m") and words in first_line
    assert (other.viewport, box.preview.market, box.viewport.start_ms) == (None, "short", START)


@pytest.mark.parametrize(("between", "expected"), [(above(1), {}), ("syntax error(", {"level": 1})])
def test_an_override_outlasts_a_broken_revision_but_not_its_param(box, make_box, between, expected):
    box.flow.save({"main.js": WITH_LEVEL})
    box.preview.configure(params={"level": 1})
    box.close()
    box.flow.save({"main.js": between})
    later = make_box()
    saved = ok(later, "apply_flow_edits", replace(WITH_LEVEL))
    assert ("the user's values" in saved.result) == bool(expected)
    assert later.preview.wait().result.events_total == (120 if expected else 2)
    assert later.preview.params == expected
