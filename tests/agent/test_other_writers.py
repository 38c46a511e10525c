"""A save made during the agent's turn survives it, and a provider's refusal is called one."""

import pytest
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart

from onbar.tools.agent import Agent
from tests.agent.script import Script
from tests.tools.drafts import above, edit

READ = ("get_flow_files", {})
USERS = {"main.js": above(2), "lib.js": ""}


def replace(level, **more):
    return "apply_flow_edits", {
        "patches": [{"op": "replace", "path": "main.js", "content": above(level)}],
        **more,
    }


def run(box, first, *later):
    """The model reads the files, and the user saves while it thinks of `first`."""
    box.flow.save({"main.js": above(1), "lib.js": ""})

    async def save_meanwhile():
        box.flow.save(USERS)
        return first

    Agent(box, Script(READ, save_meanwhile, *later), max_steps=2 + len(later)).run("Raise the level")
    return box.flow.draft().files["main.js"]


@pytest.mark.parametrize(
    "steps",
    [
        [replace(3)],
        [replace(3, baseRevision=2)],
        [[READ, replace(3)]],
        [("get_flow_state", {}), replace(3)],
        [("get_flow_files", {"paths": ["lib.js"]}), replace(3)],
    ],
    ids=["no base", "a guessed base", "a read beside it", "only the state", "another file"],
)
def test_an_edit_cannot_erase_a_save_that_the_model_has_not_read(box, steps):
    assert run(box, *steps) == above(2)


@pytest.mark.parametrize("read", [READ, ("get_flow_files", {"paths": ["./main.js"]})])
def test_edits_go_through_once_the_model_has_read_the_save(box, read):
    assert run(box, replace(3), read, [replace(3), replace(4)]) == above(4)
    assert box.flow.state().revision == 4


@pytest.mark.parametrize(
    ("changed", "turns", "level"),
    [
        (USERS, [[replace(3)]], 2),
        (USERS, [[("get_flow_state", {})], [replace(3)]], 2),
        (USERS, [[("apply_flow_edits", edit("> 2", "> 4")), replace(3)]], 4),
        (USERS, [[replace(3), READ, replace(3)]], 3),
        (USERS, [[("get_flow_files", {"paths": ["main.js"]})], [replace(3)]], 3),
        ({"main.js": above(1), "lib.js": "// Mine."}, [[replace(3)]], 3),
    ],
    ids=["from memory", "a turn later", "after an edit", "once read", "read a turn before", "another file"],
)
def test_a_file_saved_between_turns_is_replaced_only_once_it_is_read(box, changed, turns, level):
    box.flow.save({"main.js": above(1), "lib.js": ""})
    Agent(box, Script(READ), max_steps=1).run("Look at it")
    box.flow.save(changed)
    for steps in turns:
        Agent(box, Script(*steps), max_steps=len(steps)).run("Raise the level")
    assert box.flow.draft().files["main.js"] == above(level)


@pytest.mark.parametrize(
    "parts", [[], [TextPart("Here is"), ToolCallPart("update_title", {"title": "Half"})]]
)
def test_a_providers_refusal_is_a_refusal(box, parts):
    response = ModelResponse(
        parts, finish_reason="content_filter", provider_details={"refusal": "Against policy"}
    )
    reply = Agent(box, Script(response)).run("Hi")
    assert (reply.status, reply.ok, box.flow.state().title or None) == ("refused", False, None)
    assert "refused to answer (Against policy)" in reply.text and "Ask again" not in reply.text


def test_a_restore_cannot_erase_a_save_that_the_model_has_not_read(box):
    restore = ("restore_revision", {"revision": 1})
    assert run(box, restore) == above(2)
    assert run(box, restore, READ, restore) == above(1)
