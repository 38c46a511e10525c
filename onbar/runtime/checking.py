"""The calls of a `Runtime` that need no bars."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from onbar.checks import Subject, lint
from onbar.core.diagnostics import Diagnostic, Report
from onbar.core.metering import Call
from onbar.core.resolver import Resolver
from onbar.linker import load
from onbar.runtime.assembly import Derived
from onbar.runtime.base import RuntimeBase, Source
from onbar.runtime.params import Params
from onbar.sandbox import Cancellation

if TYPE_CHECKING:
    from onbar.checks.typechecker.names import DeclaredName, Question


class Checking(RuntimeBase):
    def derive(
        self,
        definition: Source,
        params: Params | None = None,
        *,
        resolver: Resolver | None = None,
        cancel: Cancellation | None = None,
    ) -> Derived:
        """Links the definition and runs its top level."""
        with self._admitted("derive", cancel) as call:
            derived = self._derive(definition, params, resolver, cancel)
            call.status = "ok" if derived.ok else "invalid"
            return derived

    def lint(
        self, definition: Source, *, resolver: Resolver | None = None, cancel: Cancellation | None = None
    ) -> Report:
        """Link and derive errors, and what the lint rules find."""
        with self._admitted("lint", cancel) as call:
            return _report(call, self._lint(self._derive(definition, None, resolver, cancel), resolver))

    def typecheck(
        self, definition: Source, *, resolver: Resolver | None = None, cancel: Cancellation | None = None
    ) -> Report:
        """Link and derive errors, and what TypeScript finds."""
        return self._check(definition, resolver, cancel, with_lint=False)

    def check(
        self, definition: Source, *, resolver: Resolver | None = None, cancel: Cancellation | None = None
    ) -> Report:
        """Lint and typecheck together, each problem once."""
        return self._check(definition, resolver, cancel, with_lint=True)

    def names_at(
        self,
        definition: Source,
        question: "Question",
        path: str,
        offset: int,
        *,
        unsaved: Mapping[str, str] | None = None,
        resolver: Resolver | None = None,
        cancel: Cancellation | None = None,
    ) -> "list[DeclaredName]":
        """For an editor: the names that could "complete" the text at a UTF-16 offset, or the one to "hover".

        `unsaved` files need not parse. Where they do not, params and events are those of `definition`.
        """
        from onbar.checks.typechecker.declared import declared_types

        saved, typechecker = load(definition), self._started_typechecker()
        files = {**saved.files, **(unsaved or {})}
        with self._admitted("names", cancel):
            derived = self._derive(files, None, resolver, cancel)
            if derived.manifest is None and files != saved.files:
                derived = self._derive(saved, None, resolver, cancel)
            linked = derived.linked
            declared = declared_types(linked, derived.manifest, derived.dependencies, _derive_issues(derived))
            return typechecker.names_at(files, linked.entry, declared, question, path, offset, cancel)

    def _derive(
        self,
        definition: Source,
        params: Params | None,
        resolver: Resolver | None,
        cancel: Cancellation | None,
    ) -> Derived:
        with closing(self._assembly(resolver, cancel, self.limits.run_seconds)) as assembly:
            derived = assembly.build(load(definition), params).derived()
            return replace(derived, held_bytes=self.limits.host_bytes - assembly.allowance.budget.room())

    def _lint(self, derived: Derived, resolver: Resolver | None) -> list[Diagnostic]:
        library = self._library(resolver)
        return lint(
            Subject(
                derived.linked,
                derived.manifest,
                _derive_issues(derived),
                derived.dependencies,
                library,
                self.limits.host_bytes - derived.held_bytes,
            )
        )

    def _check(
        self, definition: Source, resolver: Resolver | None, cancel: Cancellation | None, *, with_lint: bool
    ) -> Report:
        from onbar.checks.typechecker import merged

        typechecker = self._started_typechecker()
        with self._admitted("check" if with_lint else "typecheck", cancel) as call:
            typechecker.prepare()
            derived = self._derive(definition, None, resolver, cancel)
            earlier = self._lint(derived, resolver) if with_lint else derived.issues
            found = typechecker.check(
                derived.linked,
                derived.manifest,
                derived.dependencies,
                cancel,
                derive_issues=_derive_issues(derived),
            )
            return _report(call, merged(found, earlier))


def _report(call: Call, issues: list[Diagnostic]) -> Report:
    report = Report(issues)
    call.status = "ok" if report.ok else "invalid"
    return report


def _derive_issues(derived: Derived) -> list[Diagnostic]:
    return derived.issues[len(derived.linked.issues) :]
