import os

import pytest

from onbar.core.errors import UsageError
from onbar.linker import load
from tests.linker.packages import ENTRY, entry, places, write

FILES = {"main.js": entry('import "./lib/a.js";'), "lib/a.js": 'export * from /* c */ "../b.js";', "b.js": ""}


def test_a_folder_a_file_and_a_mapping_are_one_definition(tmp_path):
    folder = write(tmp_path / "setup", FILES)
    dotted = {f"./{path}": text for path, text in FILES.items()}
    sources = [folder, str(folder), folder / "main.js", FILES, dotted, load(FILES)]
    assert [load(source).files for source in sources] == [FILES] * 6
    assert load(folder).name == load(folder / "main.js").name == "setup"


def test_a_file_brings_only_what_it_imports(tmp_path, link):
    mine = entry('// import "./other.js";\nconst text = `from "./other.js"`;')
    write(tmp_path, {"mine.js": mine, "other.js": ENTRY})
    assert link(tmp_path / "mine.js").roles == {"mine.js": "entry"}


def test_a_folder_leaves_out_what_belongs_to_tools(tmp_path):
    extras = {".git/a.js": "", "node_modules/a/a.js": "", "chart.png": b"\x89\0", "big.csv": "1," * 50_000}
    write(tmp_path, {"main.js": ENTRY, "README.md": "é", **extras})
    assert load(tmp_path).files == {"main.js": ENTRY, "README.md": "é"}


@pytest.mark.parametrize("given", ["", "main.js"])
@pytest.mark.parametrize(("name", "target"), [("lib/a.js", "outside/a.js"), ("lib", "outside")])
def test_no_link_is_followed_out(tmp_path, link, given, name, target):
    write(tmp_path, {"outside/a.js": "// private"})
    folder = write(tmp_path / "setup", {"main.js": entry('import "./lib/a.js";')})
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).symlink_to(tmp_path / target)
    (folder / "notes.txt").symlink_to(tmp_path / "outside/a.js")
    assert list(load(folder / given).files) == ["main.js"]
    linked = link(folder / given)
    assert not linked.ok and any("link" in issue.message for issue in linked.issues)


def test_a_file_does_not_import_from_above_its_folder(tmp_path, link):
    write(tmp_path, {"a.js": "// private", "setup/main.js": entry('import "../a.js";')})
    assert list(load(tmp_path / "setup/main.js").files) == ["main.js"]
    assert places(link(tmp_path / "setup/main.js")) == [("relative-import", "main.js", 1, 8)]


def test_a_link_within_the_folder_is_read(tmp_path):
    (write(tmp_path, {"b.js": "// b"}) / "a.js").symlink_to("b.js")
    assert load(tmp_path).files["a.js"] == "// b"


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to(path.name)], ids=["pipe", "ring"])
def test_what_is_no_file_is_reported_without_waiting(tmp_path, link, make):
    make(write(tmp_path, {"main.js": ENTRY}) / "a.js")
    assert places(link(tmp_path)) == [("file", "a.js", 1, 1)]


def test_text_that_is_not_utf8_is_placed(tmp_path, link):
    write(tmp_path, {"main.js": entry('\n"é";').encode("latin-1")})
    assert places(link(tmp_path)) == [("file", "main.js", 2, 2)]


def test_a_huge_file_is_not_read(tmp_path, link):
    os.truncate(write(tmp_path, {"main.js": ENTRY}) / "main.js", 1 << 32)
    assert link(tmp_path).failure_kind == "limit"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("no-such-definition", "no such file or folder"),
        (__file__, "give a folder, or a .js or .ts file"),
        (ENTRY, '{"main.js": text}'),
        (3, "not int"),
        ({"main.js": b""}, "maps to bytes"),
        ({"a.js": "", "./a.js": ""}, "given twice"),
    ],
    ids=range(6),
)
def test_the_hosts_own_mistakes_raise(source, words):
    with pytest.raises(UsageError) as raised:
        load(source)
    assert words in str(raised.value)
