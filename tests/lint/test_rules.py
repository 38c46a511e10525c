from pathlib import Path

import pytest

from onbar.checks import Subject, lint
from onbar.checks.rules import RULES
from onbar.linker import load
from onbar.stdlib import BUILT_INS
from tests.lint.inline import assert_as_expected, expectations, read_cases

FOLDER = Path(__file__).parent / "cases"
CASES = dict(case for path in sorted(FOLDER.glob("*.txt")) for case in read_cases(path))


@pytest.mark.parametrize("title", CASES)
def test_case(runtime, title):
    issues = runtime.lint(CASES[title]).issues
    assert_as_expected(CASES[title], issues)
    assert all(issue.help for issue in issues)


@pytest.mark.parametrize("title", CASES)
def test_case_from_the_source_alone(runtime, title):
    """As when a link error keeps the definition from running, and there is no manifest."""
    linked = runtime.derive(load(CASES[title])).linked
    assert_as_expected(CASES[title], lint(Subject(linked, None, [], {}, BUILT_INS)))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_every_rule_has_cases(rule):
    cases = dict(read_cases(FOLDER / f"{rule.id}.txt"))
    assert rule.id in {wanted[2] for files in cases.values() for wanted in expectations(files)}
