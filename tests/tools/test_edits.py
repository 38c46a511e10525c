import threading

import pytest

from tests.tools.drafts import above, create, edit, flow, replace
from tests.tools.fixtures import ok, refused


def saved(box, path="notes.txt"):
    return ok(box, "get_flow_files", {"paths": [path]}).data["files"][0]["content"]


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"),
        ("a\nb\nc\n", "b\r\nc", "x\r\ny", "a\nx\ny\n"),
        ("a\r\nb\nc\r\nd\r\n", "c\n", "", "a\r\nb\nd\r\n"),
        ("a\r\nb\r\n", "\nb", "!", "a!\r\n"),
        ("label: X;", "X", r"$& $1 \1 \g<0> \n \\ ↑ 😀", r"label: $& $1 \1 \g<0> \n \\ ↑ 😀;"),
        ("a.c abc (x)", "a.c", "[1]", "[1] abc (x)"),
    ],
)
def test_an_edit_is_literal_whatever_the_line_ends(box, text, old, new, expected):
    box.flow.save({"notes.txt": text})
    ok(box, "apply_flow_edits", edit(old, new, "notes.txt"))
    assert saved(box) == expected


def test_several_matches_are_refused_with_their_lines(box):
    box.flow.save({"main.js": "\r\n".join("twice()" if n in (4, 9, 15) else "//" for n in range(1, 20))})
    outcome = refused(box, "apply_flow_edits", edit("twice()", "once()"))
    assert "lines 4, 9, 15" in outcome.result
    assert (outcome.data["saved"], outcome.data["revision"]) == (False, 1)


def test_no_match_shows_the_nearest_lines(box):
    box.flow.save({"main.js": "// filler\n" * 30 + above(150)})
    text = refused(box, "apply_flow_edits", edit("if (ctx.close > 151)", "")).result
    assert '34 |   if (ctx.close > 150) ctx.emit("hit"' in text
    assert "filler" not in text


def test_a_set_whose_second_patch_fails_saves_nothing(box):
    patches = create(above(1))["patches"] + edit("absent", "x")["patches"]
    assert "Patch 2 of 2" in refused(box, "apply_flow_edits", {"patches": patches}).result
    assert ok(box, "get_flow_files").data == {"revision": 0, "entry": None, "files": []}


def test_patches_apply_in_order_as_one_revision(box):
    patches = [
        *create("one", "a.txt")["patches"],
        *edit("one", "two", "a.txt")["patches"],
        *create("", "b.txt")["patches"],
        {"op": "delete", "path": "b.txt"},
    ]
    outcome = ok(box, "apply_flow_edits", {"patches": patches})
    assert outcome.result.startswith("Files updated: a.txt.")
    assert (box.flow.draft().revision, box.flow.draft().files) == (1, {"a.txt": "two"})


@pytest.mark.parametrize(
    ("patch", "reason"),
    [
        ({"op": "create", "path": "main.js", "content": ""}, "exists"),
        ({"op": "replace", "path": "mian.js", "content": ""}, 'did you mean "main.js"'),
        ({"op": "delete", "path": "gone.js"}, "no file"),
        ({"op": "create", "path": "../up.js", "content": ""}, "relative"),
        ({"op": "create", "path": "/root.js", "content": ""}, "relative"),
        ({"op": "create", "path": "MAIN.js", "content": ""}, "another name"),
        ({"op": "create", "path": "a.js"}, "content is missing"),
        ({"op": "edit", "path": "main.js", "old": "", "new": "x"}, "old is empty"),
        ({"op": "edit", "path": "main.js", "old": "aa", "new": "x"}, "2 times"),
        ({"op": "create", "path": "big.js", "content": "x" * 600_000}, "Limits.source_kb"),
        ({"op": "create", "path": "a.js", "content": "\ud800"}, "cannot be saved"),
    ],
)
def test_a_patch_that_cannot_apply_says_why(box, patch, reason):
    box.flow.save({"main.js": "aaa"})
    assert reason in refused(box, "apply_flow_edits", {"patches": [patch]}).result


def test_of_two_writers_on_one_base_revision_one_wins(make_box):
    boxes = [make_box(), make_box()]
    boxes[0].flow.save({"main.js": above(0)})
    gate, outcomes = threading.Barrier(2), {}

    def write(index):
        gate.wait()
        outcomes[index] = boxes[index].call(
            "apply_flow_edits", replace(above(index + 1)) | {"baseRevision": 1}
        )

    threads = [threading.Thread(target=write, args=(index,)) for index in (0, 1)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    (winner,) = [index for index, outcome in outcomes.items() if outcome.ok]
    assert "the draft is at revision 2" in outcomes[1 - winner].result
    assert (boxes[0].flow.draft().revision, saved(boxes[0], "main.js")) == (2, above(winner + 1))


@pytest.mark.parametrize(
    ("source", "stage", "line"),
    [
        (flow("if ("), "link_errors", 5),
        (flow("", 'params.declare({ id: "p", type: "nubmer" });'), "derive_errors", 2),
    ],
)
def test_a_set_that_applies_is_saved_though_it_cannot_run(box, source, stage, line):
    outcome = ok(box, "apply_flow_edits", create(source))
    data = outcome.data
    assert (data["saved"], data["runnable"], data["revision"]) == (True, False, 1)
    assert data["link_errors"] + data["derive_errors"] == data[stage]
    assert (data[stage][0]["path"], data[stage][0]["line"]) == ("main.js", line)
    assert f"main.js:{line}:" in outcome.result
    assert ok(box, "get_flow_state").data["runnable"] is False
    assert "not runnable" in refused(box, "dry_run_flow").result


def test_files_come_with_their_roles(box):
    files = {"a.js": 'import "./lib/b.js";\n' + above(1), "lib/b.js": "", "c.js": "", "README.md": "Hi"}
    box.flow.save(files)
    data = ok(box, "get_flow_files").data
    assert data["entry"] == "a.js"
    assert {file["path"]: file["role"] for file in data["files"]} == {
        "a.js": "entry",
        "lib/b.js": "helper",
        "c.js": "unused",
        "README.md": "other",
    }


def test_a_long_file_is_cut_and_can_be_read_on(box):
    box.flow.save({"notes.txt": "".join(f"{line:<99}\n" for line in range(1, 601))})
    assert '… cut. Read on with {"paths": ["notes.txt"], "fromLine": 401}' in ok(box, "get_flow_files").result
    rest = ok(box, "get_flow_files", {"paths": ["notes.txt"], "fromLine": 401}).result
    assert rest.split("===\n")[1].split() == [str(line) for line in range(401, 601)]


def test_the_state_lists_series(box):
    declared = """series.declare({ id: "mid", compute: (ctx) => ctx.close });
        const days = timeframes.use({ tf: "1d" });
        series.declare({ id: "daily", timeframe: days, compute: (ctx) => ctx.close });"""
    box.flow.save({"main.js": declared + above(1)})
    assert "Series: mid, daily (on 1d)." in ok(box, "get_flow_state").result


def test_the_title_is_one_line_and_no_new_revision(box):
    ok(box, "update_title", {"title": " Opening range ↑ "})
    state = ok(box, "get_flow_state").data
    assert (state["id"], state["title"], state["revision"]) == ("demo", "Opening range ↑", 0)
    for title in ("  ", "two\nlines", "x" * 121):
        refused(box, "update_title", {"title": title})
