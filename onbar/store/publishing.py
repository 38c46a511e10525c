"""What a definition must pass before it becomes a version."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from onbar.core.definition import Definition
from onbar.core.diagnostics import Diagnostic, Report
from onbar.core.errors import UsageError
from onbar.core.manifest import PUBLISHED_ID_PATTERN, DependencyUse, Manifest
from onbar.core.resolver import Resolver
from onbar.store.errors import InvalidDefinitionError
from onbar.store.library import reserved_ids

if TYPE_CHECKING:
    from onbar.runtime import Runtime


def check_id(id: object) -> None:
    if not isinstance(id, str) or not re.fullmatch(PUBLISHED_ID_PATTERN, id):
        raise UsageError(
            f"{id!r:.100} cannot be a published id: use up to 64 lowercase letters, digits, hyphens and "
            'underscores, starting with a letter, as in "opening-range-break"'
        )
    if id in reserved_ids():
        raise UsageError(f'"{id}" is a built-in indicator; publish under another id, such as "my-{id}"')


def refuse_hiding(id: str, manifests: Iterable[Manifest]) -> None:
    """A tenant's own id hides the built-in indicator, which must change no version that reads it."""
    if any(use.id == id for manifest in manifests for use in manifest.dependencies.values()):
        raise UsageError(
            f'"{id}" is a built-in indicator that this or a published definition depends on; '
            f'publish under another id, such as "my-{id}"'
        )


def checked_manifest(definition: Definition, runtime: "Runtime | None", resolver: Resolver) -> Manifest:
    """Raises InvalidDefinitionError for whatever `onbar check` calls an error, and for a failed test."""
    from onbar.runtime import default_runtime

    runtime = runtime or default_runtime()
    report = runtime.check(definition, resolver=resolver)
    if not report.ok:
        raise InvalidDefinitionError(report)
    derived = runtime.derive(definition, resolver=resolver)
    if not derived.ok or derived.manifest is None:
        raise InvalidDefinitionError(Report(list(derived.issues)))
    _require_passing_tests(definition, runtime, resolver)
    return derived.manifest


def _require_passing_tests(definition: Definition, runtime: "Runtime", resolver: Resolver) -> None:
    """Of those that need no market from the caller."""
    from onbar.core.paths import states_expectations
    from onbar.testing import run_tests

    files = definition.files
    paths = {path for path, text in files.items() if states_expectations(path, text)}
    if not paths:
        return
    suite = run_tests(definition, paths=paths, runtime=runtime, resolver=resolver)
    if not suite.ok:
        issues = [issue for test in suite.tests for issue in test.issues(files[test.path], limit=5)]
        raise InvalidDefinitionError(Report(issues))


def refuse_unapproved(uses: list[DependencyUse], approve_command: Callable[[str], str]) -> None:
    issues = [
        Diagnostic.at(
            use.site,
            "unapproved-indicator",
            f'the user has not approved the indicator "{use.id}" at version {use.version}',
            f"ask with request_add_indicator, then: {approve_command(use.id)}",
        )
        for use in uses
    ]
    if issues:
        raise InvalidDefinitionError(Report(issues))
