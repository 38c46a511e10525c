"""A command that only asks for the draft's state starts no runtime, where an earlier one has judged it."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from unittest import mock

import pytest

from onbar.runtime import Runtime
from onbar.store import sqlite
from onbar.tools import stored_status
from tests.tools.drafts import USES_SMA, above, create
from tests.tools.fixtures import ok


@pytest.fixture
def state(make_box, runtime):
    """The state as a new process sees it, and whether that started a runtime."""

    def read():
        with mock.patch("onbar.runtime.Runtime", return_value=runtime.with_limits()) as start:
            outcome = ok(make_box(runtime=None), "get_flow_state")
        return outcome.to_dict(), start.called

    return read


@pytest.mark.parametrize("files", [{}, {"main.js": above(1), "spare.js": "export const a = 1;"}])
def test_the_stored_status_is_the_one_that_a_runtime_gives(box, state, files):
    if files:
        box.flow.save(files)
    expected = ok(box, "get_flow_state").to_dict()
    assert [state(), state()] == [(expected, True), (expected, False)]


def test_an_edit_is_judged_anew(box, state):
    box.flow.save({"main.js": above(1)})
    assert state()[0]["data"]["runnable"]
    box.flow.save({"main.js": above("(")})
    assert not state()[0]["data"]["runnable"]


def test_an_update_of_onbar_judges_anew(state, monkeypatch, tmp_path):
    (code := tmp_path / "stdlib" / "js").mkdir(parents=True)
    monkeypatch.setattr(stored_status, "_PACKAGE", tmp_path)
    monkeypatch.setattr(stored_status, "_installed_code", stored_status._installed_code.__wrapped__)
    assert [state()[1], state()[1]] == [True, False]
    (code / "main.js").write_text("// Stricter.")
    assert state()[1]


def test_a_damaged_note_is_replaced(box, state):
    box.flow.save({"main.js": above(1)})
    expected, _ = state()
    box.flow.update_note("draft-status", lambda note: note | {"manifest": {"kind": "other"}})
    assert [state(), state()] == [(expected, True), (expected, False)]


def test_a_store_that_another_is_writing_is_not_waited_for(store, state):
    state()
    store.flow("demo").save({"main.js": above(1)})
    with closing(sqlite3.connect(store._database.location.path)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        with mock.patch("onbar.store.sqlite._retry", wraps=sqlite._retry) as waits:
            assert state()[0]["data"]["runnable"]
    assert min(call.args[1] for call in waits.call_args_list) < 1


def test_a_draft_with_a_dependency_is_judged_each_time(box, state):
    ok(box, "apply_flow_edits", create(USES_SMA))
    box.flow.approve("sma", 1)
    assert state()[0]["data"]["runnable"]
    box.flow.decline("sma", 1)
    assert not state()[0]["data"]["runnable"]


def test_a_hosts_own_limits_judge_for_themselves(box, state, make_box, runtime):
    box.flow.save({"main.js": above(1), "spare.js": "export const a = 1;"})
    assert state()[0]["data"]["runnable"]
    assert not ok(make_box(runtime=runtime.with_limits(files=1)), "get_flow_state").data["runnable"]


def test_the_command_imports_neither_the_runtime_nor_other_tools(cli, tmp_path):
    arguments = ["tool", "get_flow_state", "--store", str(tmp_path / "store.db")]
    assert cli(*arguments).code == 0
    command = [sys.executable, "-v", "-m", "onbar", *arguments]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "import 'onbar.store'" in imported
    for name in (Runtime.__module__, "onbar.linker", "onbar.tools.charting", "pandas"):
        assert f"import '{name}'" not in imported
