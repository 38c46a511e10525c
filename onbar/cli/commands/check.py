"""`onbar check`: lint and typecheck."""

import typer

from onbar.cli.definition_options import DefinitionArgument, DraftOption, find_definition
from onbar.cli.issues import print_issues
from onbar.cli.store_options import LazyResolver, StoreOption, TenantOption
from onbar.cli.terminal import EXIT_INVALID, JsonOption, console, plain, print_json
from onbar.core.diagnostics import Report


def register(app: typer.Typer) -> None:
    app.command()(check)


def check(
    path: DefinitionArgument = None,
    flow: DraftOption = None,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Lint and typecheck a definition, without running it on any bars."""
    from onbar.runtime import default_runtime

    definition = find_definition(path, flow, store, tenant)
    with LazyResolver(store, tenant) as resolver:
        report = default_runtime().check(definition, resolver=resolver)
    if as_json:
        print_json(report.to_dict())
    else:
        print_issues(report.issues, definition)
        console().print(plain(f"{definition.name}: {_summary(report)}", "green" if report.ok else "red"))
    if not report.ok:
        raise typer.Exit(EXIT_INVALID)


def _summary(report: Report) -> str:
    severities = [issue.severity for issue in report.issues]
    counts = {severity: severities.count(severity) for severity in ("error", "warning")}
    return ", ".join(f"{n} {word}{'s' * (n != 1)}" for word, n in counts.items() if n) or "no issues"
