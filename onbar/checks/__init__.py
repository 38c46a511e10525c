"""Finds an author's mistakes before any run: the lint rules, and the typechecker."""

from onbar.checks.linter import lint
from onbar.checks.subject import Subject

__all__ = ["Subject", "lint"]
