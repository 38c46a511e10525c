"""A quick, seeded share of what `make fuzz` checks on generated definitions."""

from collections import Counter

import pytest

from fuzz.definitions import generate
from fuzz.definitions.properties import Checker


@pytest.fixture(scope="module")
def checker():
    with Checker() as checker:
        yield checker


@pytest.mark.parametrize("first", (0, 30))
def test_generated_definitions_keep_the_properties(checker, first):
    cases = [generate(seed) for seed in range(first, first + 30)]
    outcomes = [checker.check(case) for case in cases]
    for case in cases:
        checker.check_parts(case)
    for case in cases[::6]:
        checker.check_on_v8(case)
    # A generator whose definitions mostly fail would test little.
    assert outcomes.count("ok") >= 20


def test_explanations_agree_with_generated_runs(checker):
    outcomes = sum((checker.check_explaining(generate(seed)) for seed in range(25)), Counter())
    assert all(outcomes[each] for each in ("emitted", "suppressed", "not_reached"))
