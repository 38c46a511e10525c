"""Runs a definition's tests, one after another."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from onbar.core.definition import Definition
from onbar.core.diagnostics import Diagnostic, Position, did_you_mean
from onbar.core.errors import DataError, UsageError
from onbar.core.paths import is_test
from onbar.core.resolver import Resolver
from onbar.linker import load
from onbar.market import PRESETS, Bars, preset
from onbar.market.presets import preset_symbols
from onbar.runtime import Result, Runtime, default_runtime
from onbar.runtime.base import Source
from onbar.sandbox import Cancellation
from onbar.testing.case import Case, line_of_expectation, read_case
from onbar.testing.comparing import Difference, differences

Status = Literal["passed", "failed", "skipped"]
Markets = Mapping[str, Bars | Callable[[], Bars]]
_DIFFERENCES_KEPT = 200


@dataclass(frozen=True)
class CaseResult:
    path: str
    status: Status
    problem: str | None = None
    """Why nothing was compared: a faulty test, a run that failed, or a market that was not supplied."""
    differences: list[Difference] = field(default_factory=list)
    """The first 200."""
    differences_total: int = 0

    def issues(self, text: str, limit: int) -> list[Diagnostic]:
        """A failed test's first faults, at their lines in its file, whose content is `text`."""
        repair = "fix the definition; if it is right, correct the test (onbar test --update) or delete it"
        if self.problem and self.status == "failed":
            return [Diagnostic.at(Position(self.path, 1, 1), "test", self.problem, repair)]
        lines = [
            line_of_expectation(text, -1 if each.expectation is None else each.expectation)
            for each in self.differences[:limit]
        ]
        return [
            Diagnostic.at(Position(self.path, line, 1), "test", each.message, repair)
            for line, each in zip(lines, self.differences, strict=False)
        ]


@dataclass(frozen=True)
class SuiteResult:
    tests: list[CaseResult]

    @property
    def ok(self) -> bool:
        return not self.count("failed")

    def count(self, status: Status) -> int:
        return sum(test.status == status for test in self.tests)

    def to_dict(self) -> dict[str, Any]:
        counts = {status: self.count(status) for status in ("passed", "failed", "skipped")}
        return {"ok": self.ok, **counts, "tests": [asdict(test) for test in self.tests]}


def run_tests(
    definition: Source,
    markets: Markets | None = None,
    *,
    paths: Collection[str] | None = None,
    runtime: Runtime | None = None,
    resolver: Resolver | None = None,
    cancel: Cancellation | None = None,
    on_run: Callable[[str, Case, Result], object] | None = None,
) -> SuiteResult:
    """Runs the tests at `paths`, by default all. None starts once they have taken Limits.run_seconds.

    A test's `data` names one of `markets` or a preset, and never a file; any other name skips the test.
    `on_run` gets each run that succeeded, before it is compared.
    """
    loaded, runtime = load(definition), runtime or default_runtime()
    files, seconds = loaded.files, runtime.limits.run_seconds
    deadline = time.monotonic() + seconds

    def run(path: str) -> CaseResult:
        if time.monotonic() > deadline:
            raise UsageError(f"not run: the tests before it took Limits.run_seconds, {seconds:g}; keep fewer")
        case = read_case(files[path])
        known = [*(markets or {}), *PRESETS]
        for name in (case.data, *case.others.values()):
            if isinstance(name, str) and name not in known:
                near = did_you_mean(name, known)
                problem = f'the market "{name:.100}" was not supplied{f"; {near}" if near else ""}'
                return CaseResult(path, "skipped", problem)
        bars = _bars_of(case, path, markets or {})
        others = others_of(case, bars, markets or {})
        start = None if case.start is None else case.instant(case.start, "from")
        end = None if case.end is None else case.instant(case.end, "to", is_end=True)
        result = runtime.run(
            loaded, bars, case.params, start=start, end=end, cancel=cancel, resolver=resolver, others=others
        )
        _require_success(result)
        if on_run:
            on_run(path, case, result)
        if case.expect is None:
            raise UsageError('it has no "expect"; list the events, or write them with onbar test --update')
        found = differences(case, result)
        return CaseResult(path, "failed" if found else "passed", None, found[:_DIFFERENCES_KEPT], len(found))

    outcomes = {issue.path: CaseResult(issue.path, "failed", issue.message) for issue in _unread(loaded)}
    for path in filter(is_test, files):
        try:
            if paths is None or path in paths:
                outcomes[path] = run(path)
        except (UsageError, DataError) as error:
            outcomes[path] = CaseResult(path, "failed", str(error))
    return SuiteResult([outcomes[path] for path in sorted(outcomes) if paths is None or path in paths])


def inputs_of(files: Mapping[str, str], path: str, markets: Markets) -> tuple[Case, Bars]:
    """One test and its bars, to replay them. Raises UsageError where either is missing."""
    path, tests = path.removeprefix("./"), list(filter(is_test, files))
    if path not in tests:
        repair = did_you_mean(path, tests) or f"the definition has {', '.join(tests[:20]) or 'none'}"
        raise UsageError(f'there is no test "{path:.200}"; {repair}')
    case = read_case(files[path])
    return case, _bars_of(case, path, markets)


def others_of(case: Case, bars: Bars, markets: Markets) -> Markets:
    """The other symbols of a test: its own, then the markets by name, then the presets."""
    own = {
        symbol: _market(given, markets, f"others.{symbol:.100}")
        if isinstance(given, str)
        else case.other_bars(symbol, given, bars)
        for symbol, given in case.others.items()
    }
    return {**preset_symbols(bars), **markets, **own}


def _bars_of(case: Case, path: str, markets: Markets) -> Bars:
    bars = case.own_bars() if case.data is None else _market(case.data, markets, path)
    return bars._with(tick_size=case.tick_size or bars.tick_size)


def _unread(definition: Definition) -> list[Diagnostic]:
    return [issue for issue in definition.issues if is_test(issue.path)]


def _market(name: str, markets: Markets, user: str) -> Bars:
    if name in markets:
        source = markets[name]
        return source() if callable(source) else source
    if name not in PRESETS:
        raise UsageError(f'{user} runs on the market "{name:.100}", which was not supplied')
    return preset(name)


def _require_success(result: Result) -> None:
    if result.status == "invalid":
        issue = next(issue for issue in result.issues if issue.severity == "error")
        raise UsageError(f"the definition cannot run: {issue.path}:{issue.line}: {issue.message}")
    if result.status == "failed":
        raise UsageError(f"the run failed: {result.failures[0]}")
    if not result.bars:
        raise UsageError(next(each.message for each in result.warnings if each.code == "no_bars"))
