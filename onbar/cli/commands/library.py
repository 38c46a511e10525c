"""`onbar library`: lists, searches and describes the built-in and published definitions."""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from onbar.cli.store_options import StoreOption, TenantOption, open_store
from onbar.cli.tables import print_table
from onbar.cli.terminal import JsonOption, console, plain, print_json
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.store import LibraryEntry


def register(app: typer.Typer) -> None:
    app.command()(library)


def library(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORDS]...", help="What to search for.", show_default=False)
    ] = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="Show one: its params, outputs and events.")
    ] = None,
    version: Annotated[
        int | None, typer.Option("--version", metavar="N", help="With --id. By default, the latest.")
    ] = None,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """List or search the indicators and flows that a definition can depend on."""
    if id is not None and words:
        raise UsageError("give words to search for, or --id, not both")
    if id is None and version is not None:
        raise UsageError("--version needs --id")
    with open_store(store, tenant) as opened:
        if id is not None:
            _show(opened.entry(id, version), opened.entry(id).version, as_json)
            return
        entries = opened.search(" ".join(words or []))
    if as_json:
        print_json({"matches": [entry.to_dict() for entry in entries]})
    elif not entries:
        console().print("Nothing matches. Without words, this lists the whole library.")
    else:
        rows = [
            [
                each.id,
                each.version,
                each.kind,
                "built in" if each.built_in else "platform" if each.platform else "published",
                each.description or each.name,
            ]
            for each in entries
        ]
        print_table(["id", "version", "kind", "source", "description"], rows, cut_last=True)


def _show(entry: "LibraryEntry", latest: int, as_json: bool) -> None:
    call = "indicators.use({ indicatorId" if entry.kind == "indicator" else "imports.use({ flowId"
    alias = re.sub(r"-+(.?)", lambda found: found[1].upper(), entry.id)
    use = f'{call}: "{entry.id}", version: {entry.version}, alias: "{alias}" }})'
    if as_json:
        print_json(
            {**entry.to_dict(), "latest_version": latest, "use": use, "manifest": entry.manifest.to_dict()}
        )
        return
    out = console()
    out.print(plain(f"{entry.id} version {entry.version} of {latest}: {entry.name} ({entry.kind})", "bold"))
    if entry.description:
        out.print(plain(entry.description))
    out.print(plain(f"\n{use}", "cyan", keep="\n"))
    if rows := list(_declarations(entry)):
        out.print()
        print_table(["declares", "id", "type", "about"], rows)


def _declarations(entry: "LibraryEntry") -> Iterator[list[str]]:
    for param in entry.manifest.params.values():
        options = " | ".join(map(str, param.options)) if param.options else param.type
        yield ["param", param.id, f"{options} = {json.dumps(param.default)}", param.description or ""]
    for output in entry.manifest.outputs.values():
        yield ["output", output.id, ", ".join(filter(None, (output.kind, output.mode))), output.label or ""]
    for event in entry.manifest.events.values():
        yield ["event", event.id, event.intent, event.description or ""]
        for name, field in event.payload.items():
            yield ["  payload", name, field.type + " or null" * field.nullable, field.description]
