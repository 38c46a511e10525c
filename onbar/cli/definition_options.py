"""How a command names a definition: a folder or a file, a published version, or a flow's draft."""

import os
import re
from typing import TYPE_CHECKING, Annotated

import typer

from onbar.cli.store_options import open_existing_store
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.core.definition import Definition

DefinitionArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="DEF",
        help="A definition's folder or entry file, or a published ID or ID@N.",
        show_default=False,
    ),
]
DraftOption = Annotated[
    str | None, typer.Option("--flow", metavar="ID", help="Use this flow's saved draft in place of DEF.")
]

_PUBLISHED = re.compile(r"([a-z][a-z0-9_-]*)(?:@([0-9]{1,18}))?")


def published_name(name: str) -> tuple[str, int | None] | None:
    """The id and the version of ID or ID@N, unless a folder or a file has that name."""
    found = _PUBLISHED.fullmatch(name)
    if not found or os.path.lexists(name):
        return None
    return found[1], int(found[2]) if found[2] else None


def find_definition(
    name: str | None, flow: str | None, store: str | None, tenant: str | None
) -> "Definition":
    """A folder or file that exists comes before a published id of the same name. No store is created."""
    from onbar.linker import load

    if name is None and flow is not None:
        with open_existing_store(store, tenant) as opened:
            return opened.flow(flow).draft().definition
    if name is None or flow is not None:
        raise UsageError("give either DEF (a folder, a file, or a published ID or ID@N) or --flow ID")
    if not (published := published_name(name)):
        return load(name)
    try:
        with open_existing_store(store, tenant) as opened:
            if opened.latest_version(published[0]) is None and name in (each.id for each in opened.flows()):
                raise UsageError(f'"{name}" is an unpublished flow, whose draft is --flow {name}')
            version = opened.version(*published)
            definition = opened.resolve(version.id, version.version)
    except UsageError as error:
        raise UsageError(f"there is no definition at {name}: no such file or folder, and {error}") from None
    assert definition is not None, "a published version is never deleted"
    return definition
