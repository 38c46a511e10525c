"""The guards, with an edit that verifies itself."""

import json

from onbar.tools.agent import Agent
from tests.agent.script import CHECKS, Script
from tests.tools.drafts import START, THROWS, above, create, flow, replace

VERIFY = {"verify": True}


def test_a_verified_edit_is_done(box):
    model = Script(("apply_flow_edits", create(above(217)) | VERIFY), "It marks two bars.")
    reply = Agent(box, model).run("Mark closes above 217")
    assert (reply.status, reply.text, reply.steps) == ("done", "It marks two bars.", 2)


def test_a_failed_verification_is_not_done_and_is_not_applied_again(box):
    box.flow.save({"main.js": above(1)})
    edit = ("apply_flow_edits", replace(THROWS) | VERIFY)
    reply = Agent(box, Script(edit, edit, *["Done."] * 3)).run("Break it")
    assert (reply.status, reply.revision) == ("unverified", 2)
    assert "dry_run_flow failed" in reply.text


def test_the_same_lint_error_three_times_ends_the_turn(box):
    box.flow.save({"main.js": above(1)})
    sources = [flow(f'if (ctx.close > {price}) ctx.emit("hti", {{ label: "Hit" }});') for price in (1, 2, 3)]
    model = Script(*[("apply_flow_edits", replace(source) | VERIFY) for source in sources])
    assert Agent(box, model).run("Mark it").status == "stuck"


def test_a_drafts_tests_must_have_passed(box):
    test = json.dumps({"data": "short", "expect": [{"event": "hit", "time": START}]})
    box.flow.save({"main.js": above(1), "tests/first.json": test})
    separately = Script(("apply_flow_edits", replace(above(2))), CHECKS, *["Done."] * 3)
    assert "test_flow has not been run" in Agent(box, separately).run("Raise it").text
    verifying = Script(("apply_flow_edits", replace(above(3)) | VERIFY), *["Done."] * 3)
    assert "test_flow failed" in Agent(box, verifying).run("Raise it").text
