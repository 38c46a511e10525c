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


@pytest.mark.parametrize(
    ("main", "reason"),
    [
        ("export const other = 1;", "does not export main"),
        ('import { b } from "./a.js";', r'imports "b", which ./a.js does not export'),
        ('import { a } from "./a.js";\nconst hidden = 1;', "both declare hidden"),
        ('import * as a from "./a.js";', "cannot bundle this form"),
        ('import { a } from "./absent.js";', "absent.js: No such file"),
    ],
)
def test_what_cannot_be_bundled_is_named(tmp_path, main, reason):
    with pytest.raises(OnbarError, match=reason):
        bundle(write(tmp_path, main=main, a="export const a = 1;\nconst hidden = 2;"))
