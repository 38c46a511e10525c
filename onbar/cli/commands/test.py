"""`onbar test`: runs a definition's own tests."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onbar.cli.data_options import DataFlags
from onbar.cli.definition_options import DefinitionArgument, DraftOption, find_definition
from onbar.cli.option_groups import with_option_groups
from onbar.cli.other_symbols import load_others
from onbar.cli.run_options import EngineOption
from onbar.cli.store_options import LazyResolver, StoreOption, TenantOption, open_store
from onbar.cli.terminal import EXIT_INVALID, JsonOption, console, plain, print_json
from onbar.core.definition import Definition
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.market import Bars
    from onbar.runtime import Result
    from onbar.testing import SuiteResult
    from onbar.testing.case import Case
    from onbar.testing.running import Status

_DIFFERENCES_LISTED = 10
_STYLES: "dict[Status, str]" = {"passed": "green", "failed": "bold red", "skipped": "yellow"}


def register(app: typer.Typer) -> None:
    app.command()(test)


@with_option_groups
def test(
    source: DataFlags,
    path: DefinitionArgument = None,
    flow: DraftOption = None,
    update: Annotated[
        bool, typer.Option("--update", help="Write the expectations of each test that differs from its run.")
    ] = False,
    engine: EngineOption = "quickjs",
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a definition's tests/*.json, and exit 1 if one differs. --data supplies a market they name."""
    from onbar.runtime import Runtime
    from onbar.testing import run_tests, updated_text

    definition = find_definition(path, flow, store, tenant)
    if update and path is not None and not Path(path).expanduser().exists():
        raise UsageError(f"{path} is published, and never changes; --update takes a folder or --flow ID")
    markets = {**load_others(source.others, source.options()), **_supplied(definition, source)}
    texts: dict[str, str] = {}

    def keep(file: str, case: "Case", result: "Result") -> None:
        texts[file] = updated_text(definition.files[file], case, result)

    with LazyResolver(store, tenant) as resolver, Runtime(resolver=resolver, engine=engine) as runtime:
        suite = run_tests(definition, markets, runtime=runtime, on_run=keep if update else None)
        changed = {t.path: texts[t.path] for t in suite.tests if t.status == "failed" and t.path in texts}
        if changed:
            if path is not None:
                _write(Path(path).expanduser(), changed)
            else:
                with open_store(store, tenant) as opened:
                    opened.flow(str(flow)).edit(partial(_replaced, definition.files, changed), author="user")
            definition = Definition(definition.files | changed, definition.name, definition.issues)
            suite = run_tests(definition, markets, runtime=runtime)
    if not suite.tests:
        raise UsageError(
            f'{definition.name} has no tests; write tests/NAME.json, such as {{"data": "equity-1d"}}, '
            "and fill in its events with --update"
        )
    if suite.count("skipped") == len(suite.tests):
        raise UsageError(f"no test ran. {suite.tests[0].path}: {suite.tests[0].problem}. Give it with --data")
    if as_json:
        print_json({**suite.to_dict(), "updated": list(changed)})
    else:
        _print(suite, definition, list(changed))
    if not suite.ok:
        raise typer.Exit(EXIT_INVALID)


def _supplied(definition: Definition, source: DataFlags) -> "dict[str, Bars]":
    """The bars go by their file's name or their symbol, or by the only name that the tests leave open."""
    from onbar.core.paths import is_test
    from onbar.market import PRESETS
    from onbar.testing.case import read_case

    if source == DataFlags(others=source.others):
        return {}
    if source.data is None and source.market is None and source.on is None:
        raise UsageError('the data options describe --data FILE; a test\'s own bars have "tz" in its file')
    bars, open_names = source.load(), set()
    for file, text in definition.files.items():
        with suppress(UsageError):
            if is_test(file) and (name := read_case(text).data) and name not in PRESETS:
                open_names.add(name)
    given = Path(source.data or "")
    own_names = {source.data, source.on, given.name, given.stem, bars.symbol}
    return dict.fromkeys(open_names if len(open_names) == 1 else open_names & own_names, bars)


def _write(place: Path, texts: dict[str, str]) -> None:
    from onbar.runtime.export import write_whole

    folder = place if place.is_dir() else place.resolve().parent
    for file, text in texts.items():
        write_whole(folder / file, partial(Path.write_bytes, data=text.encode()))


def _replaced(tested: dict[str, str], texts: dict[str, str], files: dict[str, str]) -> dict[str, str]:
    if files != tested:
        raise UsageError("the draft was saved while its tests ran, so nothing was updated; run it again")
    return files | texts


def _print(suite: "SuiteResult", definition: Definition, updated: list[str]) -> None:
    out = console()
    for each in suite.tests:
        word = "updated" if each.path in updated and each.status == "passed" else each.status
        out.print(plain(f"{word:8}", _STYLES[each.status]) + plain(each.path))
        if each.problem:
            out.print(plain(f"  {each.problem}"))
            continue
        for issue in each.issues(definition.files[each.path], _DIFFERENCES_LISTED):
            out.print(plain(f"  {issue.path}:{issue.line}: {issue.message}"))
        if each.differences_total > _DIFFERENCES_LISTED:
            out.print(plain(f"  and {each.differences_total - _DIFFERENCES_LISTED:,} more", "dim"))
    counts = ", ".join(f"{suite.count(status)} {status}" for status in _STYLES if suite.count(status))
    out.print(plain(f"{definition.name}: {counts}", "green" if suite.ok else "red"))
    if any(each.differences for each in suite.tests):
        out.print(
            plain("To see why: onbar explain --test FILE --at TIME. If the run is right: --update", "dim")
        )
