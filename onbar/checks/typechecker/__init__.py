"""TypeScript's compiler, in the sandbox, on declarations made from the manifest. See docs/checking.md."""

from onbar.checks.typechecker.typechecker import Typechecker, without_repeats

__all__ = ["Typechecker", "without_repeats"]
