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
    outcomes = [checker.check(generate(seed), on_v8=seed % 6 == 0) for seed in range(first, first + 30)]
    # A generator whose definitions mostly fail would test little.
    assert outcomes.count("ok") >= 20


def test_explanations_agree_with_generated_runs(checker):
    outcomes = sum((checker.check_explaining(generate(seed)) for seed in range(25)), Counter())
    assert all(outcomes[each] for each in ("emitted", "suppressed", "not_reached"))
