"""A folder as the draft, among several writers."""

import json
import queue
import random

import pytest

from onbar.store import MergeConflictError
from onbar.tools import folder as folder_module
from onbar.tools.agent import Agent
from onbar.tools.folder import Folder, UnrelatedFolderError
from onbar.tools.folder_watcher import FolderWatcher
from tests.agent.script import Script
from tests.tools.drafts import above, create, edit, replace
from tests.tools.fixtures import ok, refused


@pytest.fixture
def main(tmp_path):
    file = tmp_path / "setup" / "main.js"
    file.parent.mkdir()
    file.write_text(above(217))
    return file


@pytest.fixture
def _no_polling(monkeypatch):
    monkeypatch.setattr(FolderWatcher, "start", lambda _: None)


def test_an_editors_save_reaches_the_preview_and_a_tools_save_the_folder(make_box, main):
    box, updates = make_box(folder=main.parent, preview_on_edit=True), queue.Queue()
    box.subscribe(updates.put)
    main.write_text(above(214))
    while updates.get(timeout=60).kind != "preview_ready":
        pass
    assert box.preview.wait().result.events_total == 5
    ok(box, "apply_flow_edits", edit("214", "218"))
    assert main.read_text() == above(218)
    assert [each.author for each in box.flow.revisions(limit=2)] == ["agent", "folder"]


@pytest.mark.usefixtures("_no_polling")
class TestWithoutPolling:
    def test_a_tool_sees_a_save_at_once(self, make_box, main):
        box = make_box(folder=main.parent)
        main.write_text(above(1))
        assert box.call("apply_flow_edits", replace(above(2)) | {"baseRevision": 1}).data["stale"]
        assert main.read_text() == above(1)

    def test_changes_made_while_nothing_ran_are_merged_with_both_sides(self, make_box, main):
        first = make_box(folder=main.parent)
        first.close()
        first.flow.save({"main.js": above(1)})
        main.write_text(above(2))
        box = make_box(folder=main.parent)
        assert box.flow.draft().files == {"main.js": main.read_text()}
        assert all(text in main.read_text() for text in ("<<<<<<< folder", "> 1)", "> 2)"))
        assert not box.status().runnable

    def test_an_empty_folder_is_filled_and_an_unrelated_one_refused(self, make_box, box, main):
        box.flow.save({"main.js": above(1)})
        with pytest.raises(UnrelatedFolderError, match="--force"):
            make_box(folder=main.parent)
        main.unlink()
        make_box(folder=main.parent)
        assert main.read_text() == above(1)

    @pytest.mark.parametrize("path", [".git/hooks/a.js", "Makefile", "README.md", "linked/a.js"])
    def test_a_tool_cannot_write_what_is_not_the_packages(self, make_box, main, tmp_path, path):
        main.with_name("README.md").write_text("own")
        main.with_name("linked").symlink_to(tmp_path)
        assert (
            "Nothing was saved"
            in refused(make_box(folder=main.parent), "apply_flow_edits", create("x", path)).result
        )
        assert (main.with_name("README.md").read_text(), (tmp_path / "a.js").exists()) == ("own", False)

    def test_an_unreadable_file_is_told_and_loses_no_save(self, make_box, main):
        box = make_box(folder=main.parent)
        main.with_name("lib.js").write_bytes(b"// \xe9")
        assert "lib.js: this is not UTF-8" in ok(box, "apply_flow_edits", edit("217", "1")).result
        assert "not UTF-8" in box.preview.wait().problem
        main.with_name("lib.js").unlink()
        assert "notices" not in ok(box, "get_flow_state").data
        assert main.read_text() == above(1)

    def test_a_save_between_the_read_and_the_write_is_kept(self, make_box, main, monkeypatch):
        box, write = make_box(folder=main.parent), folder_module.write_file

        def save_first(*arguments):
            monkeypatch.setattr(folder_module, "write_file", write)
            main.write_text(f"// Mine.\n{main.read_text()}")
            write(*arguments)

        monkeypatch.setattr(folder_module, "write_file", save_first)
        assert "notices" not in ok(box, "apply_flow_edits", edit("217", "1")).data
        assert main.read_text() == box.flow.draft().files["main.js"] == f"// Mine.\n{above(1)}"

    @pytest.mark.parametrize("seed", range(4))
    def test_no_order_of_saves_loses_an_acknowledged_line(self, make_box, main, seed):
        chance = random.Random(seed)
        end = chance.choice(["\n", "\r\n"])
        kept = {f"// start {number}" for number in range(6)}
        main.write_bytes("".join(line + end for line in sorted(kept)).encode())
        # The agent's process may serve the folder too, or know only the store.
        box, agents = make_box(folder=main.parent), make_box(folder=main.parent if seed % 2 else None)
        seen = dict.fromkeys(["tab 1", "tab 2", "agent"], box.flow.draft())
        dropped, conflicts = set(), 0

        for step in range(60):
            who = chance.choice([*seen, *seen, "editor", "editor", "reload", "poll", "command"])
            if who == "reload":
                seen[chance.choice(list(seen))] = box.flow.draft()
                continue
            if who == "poll":
                box.sync_folder()
                continue
            if who == "command":
                try:
                    chance.choice([Folder.push, Folder.pull])(Folder(box.flow, main.parent))
                except MergeConflictError:
                    conflicts += 1
                continue
            lines = (main.read_bytes().decode() if who == "editor" else seen[who].files["main.js"]).split(end)
            at, new = chance.randrange(min(len(lines), chance.choice([2, 99]))), f"// {who} ↑ {step}"
            overwritten = lines[at : min(at + chance.choice([0, 0, 1]), len(lines) - 1)]
            lines[at : at + len(overwritten)] = [new]
            text = end.join(lines)
            if who == "editor":
                main.write_bytes(text.encode())
            elif who == "agent":
                outcome = agents.call(
                    "apply_flow_edits", replace(text) | {"baseRevision": seen[who].revision}
                )
                seen[who] = agents.flow.draft()
                if not outcome.ok:
                    assert outcome.data["stale"]
                    continue
            else:
                try:
                    seen[who] = box.save({"main.js": text}, base_revision=seen[who].revision)
                except MergeConflictError as error:
                    conflicts += 1
                    seen[who] = box.save(error.merged.files, base_revision=error.revision)
            kept.add(new)
            dropped.update(overwritten)

        box.sync_folder()
        text = main.read_bytes().decode()
        assert (box.flow.draft().files, box.folder_problem) == ({"main.js": text}, None)
        assert kept - dropped <= set(text.split(end))
        assert len(kept - dropped) > 15 and conflicts


def test_mcp_and_the_agent_take_a_folder(cli, main, monkeypatch):
    async def serve(box, **_):
        ok(box, "apply_flow_edits", edit("217", "1"))

    monkeypatch.setattr("onbar.tools.mcp_server.serve_stdio", serve)
    assert cli("mcp", main.parent).code == 0
    script = Script(("apply_flow_edits", edit("> 1", "> 2")))
    monkeypatch.setattr("onbar.tools.agent.Agent", lambda box, _, **options: Agent(box, script, **options))
    reply = cli("agent", "Raise it", "--dir", main.parent, "--max-steps", 1, "--json")
    assert (json.loads(reply.out)["flow"], main.read_text()) == ("setup", above(2))
    assert "there is no folder" in cli("mcp", main.with_name("absent")).err
