"""`onbar publish`: makes a definition, or a flow's draft, the next immutable version."""

from typing import Annotated

import typer

from onbar.cli.issues import print_issues
from onbar.cli.store_options import StoreOption, TenantOption, open_store
from onbar.cli.terminal import EXIT_INVALID, JsonOption, console, plain, print_error, print_json
from onbar.core.errors import UsageError


def register(app: typer.Typer) -> None:
    app.command()(publish)


def publish(
    id: Annotated[
        str, typer.Option("--id", metavar="ID", help="Its name in the library, such as opening-range-break.")
    ],
    source: Annotated[
        str | None, typer.Argument(metavar="DEF", help="A folder, or a .js or .ts file.", show_default=False)
    ] = None,
    flow: Annotated[
        str | None, typer.Option("--flow", metavar="ID", help="Publish this flow's saved draft instead.")
    ] = None,
    platform: Annotated[
        bool, typer.Option("--platform", help="Publish DEF to the library that every tenant shares.")
    ] = False,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a definition, and add it to the library as a version that never changes."""
    from onbar.linker import load
    from onbar.store import InvalidDefinitionError

    if (source is None) == (flow is None):
        raise UsageError("give either DEF, a folder or a file, or --flow ID for a saved draft")
    if platform and source is None:
        raise UsageError("--platform publishes DEF, a folder or a file; export the draft to a folder first")
    loaded = None if source is None else load(source)
    with open_store(store, tenant) as opened:
        subject = loaded or opened.flow(str(flow)).draft()
        try:
            version = (opened.platform_library() if platform else opened).publish(subject, id)
        except InvalidDefinitionError as error:
            if as_json:
                print_json(error.report.to_dict())
            else:
                print_issues(error.report.issues, load(subject.files), stderr=True)
                print_error("the definition has errors, so nothing was published")
            raise typer.Exit(EXIT_INVALID) from None
    if as_json:
        print_json({"ok": True, **version.to_dict()})
        return
    out = console()
    out.print(plain(f"Published {version.id} version {version.version}.", "bold"))
    out.print(plain(f"How to use it: onbar library --id {version.id}", "dim"))
