import re
from pathlib import Path

import pytest

from onbar.linker import load
from onbar.stdlib import BUILT_INS

EXAMPLES = sorted(path for path in (Path(__file__).parents[2] / "examples").iterdir() if path.is_dir())


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_examples_draw_nothing(runtime, example):
    assert runtime.lint(example).issues == []


def test_a_misspelled_id_in_an_example_is_caught_at_its_line(runtime):
    caught = []
    for files in (load(example).files for example in EXAMPLES):
        for path, text in files.items():
            for use in re.finditer(r'ctx\.(emit|outputs\.\w+)\(\s*"\w', text):
                issues = runtime.lint({**files, path: f"{text[: use.end()]}q{text[use.end() :]}"}).issues
                rule = "emit-undeclared" if use[1] == "emit" else "output-undeclared"
                line = text.count("\n", 0, use.end()) + 1
                assert [(issue.rule, issue.path, issue.line) for issue in issues] == [(rule, path, line)]
                assert "did you mean" in issues[0].help
                caught.append(rule)
    assert set(caught) == {"emit-undeclared", "output-undeclared"}


@pytest.mark.parametrize("id", BUILT_INS.ids)
def test_built_in_indicators_draw_nothing(runtime, id):
    assert runtime.lint(BUILT_INS.resolve(id, 1)).issues == []


def test_of_the_shared_cases_only_gap_zones_draws_an_issue(runtime, shared):
    cases = [path for path in (shared / "cases").iterdir() if path.is_dir()]
    found = [(case.name, issue.rule) for case in cases for issue in runtime.lint(case).issues]
    assert found == [("gap-zones", "rebuilt-indicator")]
