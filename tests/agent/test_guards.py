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


def test_a_warning_sends_the_model_back_once_and_is_then_told_to_the_user(box):
    invisible = above(1).replace('id: "hit"', 'id: "hit", paint: "none"')
    model = Script([write(invisible), *CHECKS], "Done.", "Invisible, as you asked.")
    reply = Agent(box, model).run("An invisible event")
    assert "event-invisible" in model.heard()[-1]
    assert (reply.status, reply.text) == (
        "done",
        "Invisible, as you asked.\nLint warnings that remain: event-invisible.",
    )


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
