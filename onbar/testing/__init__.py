"""A definition's own tests: the files `tests/*.json` in its package. docs/testing.md has the format."""

from onbar.testing.comparing import Difference
from onbar.testing.running import CaseResult, SuiteResult, run_tests
from onbar.testing.updating import updated_text

__all__ = ["CaseResult", "Difference", "SuiteResult", "run_tests", "updated_text"]
