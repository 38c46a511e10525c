"""The three-way merge, and the diff."""

import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onbar.core.merge import Conflict, merge_files, unified_diff


def merge(base, ours, theirs, **options):
    return merge_files(*({} if text is None else {"a.js": text} for text in (base, ours, theirs)), **options)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"),
        ("a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\n", "A\nB\nc\n"),
        ("a\nb\nc\n", "a\nx\nb\nc\n", "a\nB\nc\n", "a\nx\nB\nc\n"),
        ("a\nb\nc\n", "a\nc\n", "a\nb\nC\n", "a\nC\n"),
        ("a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"),
        ("a\nb", "A\nb", "a\nb\nc", "A\nb\nc"),
        ("a\r\nb\r\n", "é\r\nb\r\n", "a\r\n↑\r\n", "é\r\n↑\r\n"),
        ("a\nb\n", "A\r\nb\r\n", "a\nB\n", "A\r\nB\r\n"),
        ("a\r\nb\r\n", "A\nb\n", "a\r\nB\r\n", "A\nB\n"),
        ("a\r\nb\nc\n", "a\r\nB\nc\n", "a\r\nb\nC\n", "a\r\nB\nC\n"),
    ],
)
def test_changes_to_different_lines_merge(base, ours, theirs, expected):
    for merged in (merge(base, ours, theirs), merge(base, theirs, ours)):
        assert (merged.files, merged.conflicts) == ({"a.js": expected}, [])


def test_a_conflict_has_both_sides_and_a_preference_settles_only_that():
    texts = "a\nb\nc\nd\n", "A\nb\nmine\nd\n", "a\nb\nother\nd\ne\n"
    merged = merge(*texts)
    assert merged.files == {"a.js": "A\nb\n<<<<<<< yours\nmine\n=======\nother\n>>>>>>> theirs\nd\ne\n"}
    assert merged.conflicts == [Conflict("a.js", 3, "mine", "other")]
    assert merge(*texts, prefer="ours").files == {"a.js": "A\nb\nmine\nd\ne\n"}
    assert merge(*texts, prefer="theirs").files == {"a.js": "A\nb\nother\nd\ne\n"}


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("a\n", "a\nx\n", "a\ny\n"),
        ("a\nb\nc\n", "a\nc\n", "a\nB\nc\n"),
        ("a\nb\n", "a\nx\nb\n", "a\nx\nB\n"),
        (None, "x\n", "y\n"),
        ("a\n", None, "b\n"),
    ],
    ids=["one place", "deleted and changed", "a line would double", "both new", "file deleted"],
)
def test_what_cannot_be_told_is_a_conflict(base, ours, theirs):
    merged = merge(base, ours, theirs)
    assert len(merged.conflicts) == 1
    assert {*(ours or "").split(), *theirs.split()} <= set(merged.files["a.js"].split())


def test_a_huge_file_merges_around_its_changes():
    lines = [f"{number}\n" for number in range(50_000)]
    base = "".join(lines)
    assert merge(base, f"top\n{base}", f"{base}end\n").files == {"a.js": f"top\n{base}end\n"}
    assert unified_diff({"a": base}, {"a": base.replace("\n7\n", "\nx\n")}).endswith(
        "@@ -8,1 +8,1 @@\n-7\n+x\n"
    )


texts = st.lists(st.sampled_from(["a\n", "b\n", "é\r\n", "\n", "c", "\f"]), max_size=8).map("".join)


@pytest.mark.skipif(not shutil.which("git"), reason="git is absent")
@settings(max_examples=40)
@given(texts, texts)
def test_git_applies_the_diff(tmp_path_factory, before, after):
    file = tmp_path_factory.mktemp("diff") / "a.js"
    file.write_bytes(before.encode())
    if diff := unified_diff({"a.js": before}, {"a.js": after}):
        subprocess.run(
            ["git", "apply", "--whitespace=nowarn"], input=diff.encode(), cwd=file.parent, check=True
        )
    assert file.read_bytes() == after.encode()
