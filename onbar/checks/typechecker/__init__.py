"""TypeScript's compiler, in the sandbox, on declarations made from the manifest. See docs/checking.md."""

from onbar.checks.typechecker.repeats import merged, without_repeats
from onbar.checks.typechecker.typechecker import Typechecker

__all__ = ["Typechecker", "merged", "without_repeats"]
