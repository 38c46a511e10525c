import json

import pytest

from onbar.tools.agent import Agent
from tests.agent.script import CHECKS, Script
from tests.tools.drafts import THROWS, above, create, edit, flow, replace

LINT, TYPECHECK, DRY_RUN = CHECKS
BLANK = 'ctx.emit("hit", { label: "" });'
CLAIMS = ["All done!"] * 3


def write(source):
    return "apply_flow_edits", create(source)


def rewrite(source):
    return "apply_flow_edits", replace(source)


@pytest.mark.parametrize(
    ("calls", "shortfall"),
    [
        ([write(above(1)), TYPECHECK, DRY_RUN], "lint_flow has not been run"),
        ([write(above(1)), LINT, DRY_RUN], "typecheck_flow has not been run"),
        ([write(above(1)), LINT, TYPECHECK], "dry_run_flow has not been run"),
        ([write(above(1)), *CHECKS, rewrite(above(2))], "lint_flow has not been run"),
        ([write(flow(f"if (ctx.close < 0) {BLANK}")), *CHECKS], "lint_flow failed"),
        ([write(flow("ctx.log(ctx.colse);")), *CHECKS], "typecheck_flow failed"),
        ([write(THROWS), *CHECKS], "dry_run_flow failed"),
        ([write(THROWS), *CHECKS, ("dry_run_flow", {"lastBars": 2})], "dry_run_flow failed"),
        ([write(THROWS), *CHECKS, ("dry_run_flow", {"market": "short"})], "dry_run_flow failed"),
    ],
)
def test_a_change_is_not_done_until_every_check_passed_on_the_current_revision(box, calls, shortfall):
    model, steps = Script(calls, *CLAIMS), []
    reply = Agent(box, model).run("Write it", steps.append)
    assert (reply.status, reply.ok) == ("unverified", False)
    assert shortfall in reply.text and shortfall in model.heard()[-1]
    assert not any("All done" in step.text for step in steps)


def test_a_model_that_is_sent_back_can_finish(box):
    reply = Agent(box, Script(write(above(1)), "Too soon.", CHECKS, "Now.")).run("Write it")
    assert (reply.status, reply.text) == ("done", "Now.")


def test_another_writers_edit_undoes_the_checks(box):
    async def meanwhile():
        box.flow.save({"main.js": THROWS})
        return "All done!"

    reply = Agent(box, Script([write(above(1)), *CHECKS], meanwhile, *CLAIMS)).run("Write it")
    assert (reply.status, reply.revision) == ("unverified", 2)


def test_an_unverified_change_stays_so_in_later_turns_until_the_user_edits(box):
    agent = Agent(box, Script(write(above(1)), *CLAIMS * 2))
    agent.run("Write it")
    agent.reset()
    reply = agent.run("Is it done?")
    assert reply.status == "unverified"
    assert reply.text.startswith("The change is saved as revision 1, but it is not done")
    box.flow.save({"main.js": above(2)})
    assert agent.run("I took over").status == "answered"


INVISIBLE = above(1).replace('id: "hit"', 'id: "hit", paint: "none"')


def test_a_warning_stays_where_the_answer_quotes_the_user_asking_for_it(box):
    answer = "Done.\nevent-invisible stays, as you asked: “an invisible event.”"
    model = Script("Tell me more.", [write(INVISIBLE), *CHECKS], "Done.", answer, "Hello.")
    agent = Agent(box, model)
    agent.run("An invisible  event, please")
    reply = agent.run("Above 1")
    assert "event-invisible" in model.heard()[-1]
    assert (reply.status, reply.text) == ("done", f"{answer}\nLint warnings that remain: event-invisible.")
    assert agent.run("Hello").status == "answered"


@pytest.mark.parametrize(
    "answer", ["Done.", 'event-invisible stays: "hide it"', 'event-invisible: "..."', 'As in "Write it".']
)
def test_a_warning_that_the_user_did_not_ask_for_is_not_done(box, answer):
    agent = Agent(box, Script([write(INVISIBLE), *CHECKS], *[answer] * 5))
    reply = agent.run("Write it")
    assert reply.status == "unverified"
    assert reply.text.endswith("it is not done: lint warns of event-invisible.")
    assert agent.run("Is it done?").status == "unverified"


def test_the_last_step_does_not_excuse_a_warning(box):
    agent = Agent(box, Script([write(INVISIBLE), *CHECKS], "Done."), max_steps=2)
    assert agent.run("Write it").status == "unverified"


def test_zones_may_be_rebuilt_once_the_user_declines_the_indicator(make_box):
    gaps = flow("if (ctx.low > ctx.bar(2).high) ctx.accum.gap = { top: ctx.low, bottom: ctx.bar(2).high };")
    ask = ("request_add_indicator", {"id": "fair-value-gaps", "version": 1, "reason": "For the gaps."})
    reply = Agent(make_box(approve=lambda _: False), Script([ask, write(gaps), *CHECKS], "Done.")).run("Gaps")
    assert (reply.status, reply.text) == ("done", "Done.\nLint warnings that remain: rebuilt-indicator.")


def test_a_short_dry_run_does_not_outweigh_a_failed_preview(box):
    late = flow('if (ctx.barIndex === 5) throw new Error("late");')
    calls = [write(late), *CHECKS[:2], ("dry_run_flow", {"market": "short"}), ("wait_for_preview", {})]
    reply = Agent(box, Script(calls, *CLAIMS)).run("Write it")
    assert reply.status == "unverified"
    assert reply.text.endswith("not done: the preview failed.")


def test_a_patch_set_whose_dry_run_failed_is_not_applied_again(box):
    again = ("apply_flow_edits", {"patches": [{"op": "replace", "path": "main.js", "content": THROWS}]})
    model = Script([write(above(1)), again, *CHECKS], again, *CLAIMS)
    assert Agent(box, model).run("Write it").revision == 2
    assert "already failed" in model.heard(2)[-1]


@pytest.mark.parametrize(
    "attempts",
    [
        [flow("\n" * blank_lines + BLANK) for blank_lines in range(3)],
        [flow(f'ctx.emit("{id}", {{ label: "Hit" }});') for id in ("hti", "hot", "hat")],
    ],
    ids=["moved", "reworded"],
)
def test_it_stops_after_three_failed_lint_attempts_on_one_problem(box, attempts):
    first, second, third = attempts
    model = Script(
        [write(first), LINT], [rewrite(second), LINT], [rewrite(third), LINT, rewrite("never")], "Unused"
    )
    reply = Agent(box, model).run("Write it")
    assert (reply.status, reply.revision, model.steps) == ("stuck", 3, ["Unused"])
    assert "main.js:" in reply.text and "[emit-" in reply.text


@pytest.mark.parametrize(
    "attempts",
    [
        [flow("\n".join([BLANK] * count)) for count in (3, 2, 1)],
        [flow(BLANK), flow("\n" + BLANK), flow("ctx.log(Math.random());")],
    ],
    ids=["fewer", "another"],
)
def test_progress_is_not_being_stuck(box, attempts):
    box.flow.save({"main.js": ""})
    model = Script(*([rewrite(source), LINT] for source in attempts), [rewrite(above(1)), *CHECKS], "Done.")
    assert Agent(box, model).run("Fix it").status == "done"


@pytest.mark.parametrize(
    ("patches", "between", "revision"),
    [(edit("absent", "x"), [], 1), (edit("if (", "if (("), [], 2), (edit("  if", f"{BLANK}  if"), [LINT], 2)],
    ids=["refused", "does not link", "fails lint"],
)
def test_an_identical_failed_patch_set_is_not_applied_again(box, patches, between, revision):
    box.flow.save({"main.js": above(1)})
    respelled = json.dumps(
        {"baseRevision": revision, "patches": json.dumps(patches["patches"], sort_keys=True)}
    )
    model = Script([("apply_flow_edits", patches), *between, ("apply_flow_edits", respelled)], *CLAIMS)
    assert Agent(box, model).run("Change it").revision == revision
    assert model.heard(1)[-1].startswith("Not applied: this identical patch set has already failed")


def test_patches_that_were_only_stale_may_be_sent_again(box):
    box.flow.save({"main.js": above(1)})
    stale, current = (("apply_flow_edits", replace(above(2)) | {"baseRevision": base}) for base in (0, 1))
    model = Script([stale, stale, current, *CHECKS], "Done.")
    assert Agent(box, model).run("Change it").status == "done"
    assert [text.split(":")[0] for text in model.heard()[1:4]] == [
        "Nothing was saved",
        "Not applied",
        "Files updated",
    ]


def test_steps_are_capped_and_so_are_the_calls_in_one(box):
    model = Script([("add_price_level", {"price": 1})] * 30, *[("get_chart_state", {})] * 9)
    reply = Agent(box, model, max_steps=4).run("Go round")
    assert (reply.status, reply.steps, len(model.requests)) == ("step_limit", 4, 4)
    assert len(box.chart.price_lines) == 25


def test_a_layer_that_throws_is_not_done(box):
    layer = 'outputs.declare({ id: "cloud", kind: "layer", layout: () => 1, paint() { throw "no"; } });'
    reply = Agent(box, Script([write(above(1) + layer), *CHECKS], *CLAIMS)).run("Write it")
    assert reply.status == "unverified"
    assert reply.text.endswith("not done: the layer cloud failed.")
