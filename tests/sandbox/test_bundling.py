import pytest

from onbar.core.errors import OnbarError
from onbar.sandbox import Image, Sandbox, bundle


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.js").write_text(text)
    return folder / "main.js"


def test_a_bundle_is_an_image(tmp_path):
    entry = write(
        tmp_path,
        main='import { twice } from "./a.js";\nimport { MARK } from "./b.js";\n'
        "export function main(operation, text) { return twice(text) + MARK; }",
        a='import {\n  MARK,\n} from "./b.js";\nexport const twice = (text) => text + MARK + text;',
        b='export const MARK = "!";',
    )
    with Sandbox() as sandbox, sandbox.spawn(Image("bundle", bundle(entry)), memory_mb=8) as worker:
        assert worker.call("", "x", seconds=20, max_bytes=10) == "x!x!"


def test_a_ready_made_bundle_is_used_as_it_is(tmp_path):
    entry = write(tmp_path, main="not JavaScript at all")
    (tmp_path / "main.bundle.js").write_text("(() => 1)")
    assert bundle(entry) == "(() => 1)"


@pytest.mark.parametrize(
    ("main", "reason"),
    [
        ("export const other = 1;", 'No matching export in "main.js" for import "main"'),
        ('import { b } from "./a.js";\nexport const main = b;', 'in "a.js" for import "b"'),
        ('export { main } from "./absent.js";', 'Could not resolve "./absent.js"'),
    ],
)
def test_what_cannot_be_bundled_is_named(tmp_path, main, reason):
    with pytest.raises(OnbarError, match=reason):
        bundle(write(tmp_path, main=main, a="export const a = 1;"))
