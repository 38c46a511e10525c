"""Where dependencies come from: the built-in indicators, and the host's resolver."""

from onbar.core.definition import Definition
from onbar.core.diagnostics import did_you_mean
from onbar.core.manifest import DependencyUse
from onbar.core.resolver import Resolver
from onbar.stdlib import BUILT_INS


class Library:
    def __init__(self, resolver: Resolver | None) -> None:
        self._resolver = resolver or BUILT_INS

    def resolve(self, id: str, version: int) -> Definition | None:
        return self._source(id).resolve(id, version)

    def latest_version(self, id: str) -> int | None:
        return self._source(id).latest_version(id)

    def _source(self, id: str) -> Resolver:
        if id in BUILT_INS.reserved_ids:
            return BUILT_INS
        is_built_in = id in BUILT_INS.ids and self._resolver.latest_version(id) is None
        return BUILT_INS if is_built_in else self._resolver


def explain_missing(use: DependencyUse, resolver: Resolver) -> tuple[str, str]:
    """The message and the repair for a dependency that is unpinned, or was not found."""
    latest = resolver.latest_version(use.id)
    if latest is None:
        repair = did_you_mean(use.id, BUILT_INS.ids) or "search the library for its id, or publish it first"
        return f'the dependency "{use.id}" is not in the library', repair
    wrong = "needs a version, as a whole number" if use.version is None else f"has no version {use.version}"
    return f'the dependency "{use.id}" {wrong}: the latest is {latest}', f"write version: {latest}"
