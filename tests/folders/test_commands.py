"""`onbar push`, `pull`, `diff`, `flows`, `revisions`, `restore` and `docs`."""

import json

import pytest

from tests.tools.drafts import above

FILES = {
    "main.js": "\ufeff// Größe ↑ 😀\r\n" + above(1).replace("\n", "\r\n"),
    "lib/日本語.js": "export const a = 1;\rexport const b = 2;\r\n// no final line break",
    "tests/first.json": '{"data": "equity-1d"}\r\n',
    "notes.md": "Ünïcode\r\n",
}
LINES = {"main.js": "a\nb\nc\n"}


def held(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes().decode() for file in files}


@pytest.fixture
def flow(store):
    return store.flow("idea", create=True)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "setup"


@pytest.fixture
def move(cli, folder):
    return lambda command, *more: cli(command, folder, "--flow", "idea", *more)


def test_pull_then_push_changes_nothing(flow, folder, move):
    flow.save({**FILES, ".git/config": "x", "../out.js": "x", "Makefile": "x"})
    before = flow.state(), flow.draft()
    assert json.loads(move("pull", "--json").out)["left_out"] == ["../out.js", ".git/config", "Makefile"]
    assert held(folder) == FILES
    assert not (folder.parent / "out.js").exists()
    stamps = {path: (folder / path).stat().st_mtime_ns for path in FILES}
    for command in (["push"], ["push", "--force"], ["pull"], ["pull", "--force"], ["diff", "--exit-code"]):
        assert move(*command).code == 0
    assert (flow.state(), flow.draft()) == before
    assert {path: (folder / path).stat().st_mtime_ns for path in FILES} == stamps


def test_each_side_keeps_the_others_changes(flow, folder, move):
    flow.save({**LINES, "old/gone.js": ""})
    move("pull")
    flow.save({"main.js": "A\nb\nc\n"})
    (folder / "main.js").write_text("a\nb\nC\n")
    assert "-c\n+C\n" in move("diff").out
    assert "onbar pull would bring: main.js, old/gone.js" in move("push").out
    assert (flow.draft().files, held(folder)["main.js"]) == ({"main.js": "A\nb\nC\n"}, "a\nb\nC\n")
    (folder / "main.js").write_text("a\nb\nC\nd\n")
    assert move("pull").code == 0
    assert held(folder) == {"main.js": "A\nb\nC\nd\n"}
    assert not (folder / "old").exists()


@pytest.mark.parametrize(("command", "winner"), [("push", "mine"), ("pull", "theirs")])
def test_a_conflict_changes_nothing_until_a_side_is_chosen(flow, folder, move, command, winner):
    flow.save(LINES)
    move("pull")
    flow.save({"main.js": "a\ntheirs\nc\n", "new.js": ""})
    (folder / "main.js").write_text("a\nmine\nc\n")
    before = flow.draft(), held(folder)
    refusal = move(command)
    assert (refusal.code, flow.draft(), held(folder)) == (1, *before)
    assert "folder | mine" in refusal.err and "draft  | theirs" in refusal.err
    assert move(command, "--force").code == 0
    assert flow.draft().files == held(folder)
    assert held(folder)["main.js"] == f"a\n{winner}\nc\n"


@pytest.mark.parametrize("command", ["push", "pull"])
def test_a_folder_that_was_never_in_step_is_not_mixed_in(flow, folder, move, command):
    flow.save(LINES)
    folder.mkdir()
    (folder / "index.js").write_text("other")
    assert (move(command).code, flow.draft().files, held(folder)) == (1, LINES, {"index.js": "other"})


def test_an_emptied_folder_deletes_nothing_and_is_filled_again(flow, folder, move):
    flow.save(LINES)
    move("pull")
    (folder / "main.js").unlink()
    assert "nothing to push" in move("push", "--force").err
    move("pull")
    assert held(folder) == flow.draft().files == LINES


def test_files_that_are_not_the_packages_are_left_alone(flow, folder, move):
    others = dict.fromkeys(["README.md", "bars.csv", "onbar.d.ts", ".env", "node_modules/a/b.js"], "own")
    for path, text in {**others, **LINES}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    (folder / "main.js").chmod(0o640)
    move("push")
    assert flow.draft().files == LINES
    flow.save({"main.js": "new", **dict.fromkeys(others, "the draft's")})
    move("pull", "--force")
    assert held(folder) == {**others, "main.js": "new"}
    assert (folder / "main.js").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("link", "target"), [("lib", "."), ("main.js", "a.js"), ("main.js", "absent.js")])
def test_no_write_follows_a_link(flow, folder, move, tmp_path, link, target):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a.js").write_text("outside")
    folder.mkdir()
    (folder / link).symlink_to(outside / target)
    flow.save({"first.js": "", "main.js": "x", "lib/a.js": "x"})
    refusal = move("pull", "--force")
    assert refusal.code == 2 and "link" in refusal.err
    assert (held(outside), [each.name for each in folder.iterdir()]) == ({"a.js": "outside"}, [link])


def test_a_file_that_is_not_utf_8_is_named(folder, move):
    folder.mkdir()
    (folder / "main.js").write_bytes("// é".encode("cp1252"))
    assert "main.js: this is not UTF-8 text; save it as UTF-8" in move("push").err


def test_two_folders_of_one_name_get_a_flow_each(cli, tmp_path):
    for parent in "ab":
        cli("new", tmp_path / parent / "setup")
    pushed = [json.loads(cli("push", tmp_path / parent / "setup", "--json").out) for parent in "abab"]
    assert [each["flow"] for each in pushed] == ["setup", "setup-2"] * 2
    assert pushed[0]["paths"] == ["main.js", "tests/cross.json"]


def test_history_and_undo(cli, flow):
    flow.save(LINES, author="agent")
    flow.save({"main.js": "a\nB\nc\n", "lib.js": ""}, author="folder")
    assert cli("restore", 1, "--flow", "idea").code == 0
    assert flow.draft().files == LINES
    listed = json.loads(cli("revisions", "--flow", "idea", "--json").out)["revisions"]
    assert [(each["revision"], each["author"], each["restored_from"], each["paths"]) for each in listed] == [
        (3, "user", 1, ["lib.js", "main.js"]),
        (2, "folder", None, ["lib.js", "main.js"]),
        (1, "agent", None, ["main.js"]),
    ]
    assert "(restores 1)" in cli("revisions", "--flow", "idea").out
    assert "-b\n+B\n" in cli("revisions", 2, "--flow", "idea").out
    assert "has revisions 0 to 3, not 9" in cli("restore", 9, "--flow", "idea").err
    assert "other" in cli("flows", "--rename", "idea", "other").out
    assert "no flows yet" in cli("flows", "--delete", "other").out


def test_a_draft_and_a_published_version_run_by_name(cli, flow, store, runtime):
    for price in (0, 1e9):
        store.publish(flow.save({"main.js": above(price)}), "high", runtime=runtime)
    flow.save({"main.js": above(0)})

    def emits(*name):
        return (
            json.loads(cli("run", *name, "--market", "equity-1d", "--no-lint", "--json").out)["events"] != []
        )

    assert [emits("high@1"), emits("high"), emits("--flow", "idea")] == [True, False, True]
    assert "its latest is 2" in cli("check", "high@3").err
    assert "--flow idea" in cli("check", "idea").err
    assert cli("check").code == cli("check", "high", "--flow", "idea").code == 2


def test_reading_makes_no_store(cli, tmp_path):
    assert cli("flows").code == 0
    assert "there is no store" in cli("run", "--flow", "idea").err
    assert list(tmp_path.iterdir()) == []


def test_docs_is_the_tools_manual(cli, box):
    assert cli("docs", "ctx.ta").out.strip() == box.call("read_flow_dsl", {"topic": "ta"}).result.strip()
    assert cli("docs", "nonsense").code == 2
