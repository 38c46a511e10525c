"""`onbar push`, `pull` and `diff`: a folder to and from a flow's draft."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from onbar.cli.diffs import print_diff
from onbar.cli.store_options import StoreOption, TenantOption, open_existing_store, open_store
from onbar.cli.terminal import EXIT_INVALID, JsonOption, console, plain, print_error, print_json
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.tools.folder import Folder, Transfer

DirArgument = Annotated[str, typer.Argument(metavar="DIR", help="The definition's folder.")]
FolderFlowOption = Annotated[
    str | None,
    typer.Option("--flow", metavar="ID", help="By default the folder's flow, named after the folder."),
]


def register(app: typer.Typer) -> None:
    for command in (push, pull, diff):
        app.command()(command)


def push(
    directory: DirArgument,
    flow: FolderFlowOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Make the draft equal to the folder. Its history stays.")
    ] = False,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Save a folder's changes to a flow's draft, keeping what was changed there since."""
    from onbar.tools.folder import Folder, existing, flow_of
    from onbar.tools.folder_files import read_files

    path = existing(directory)
    if not read_files(path):
        raise UsageError(f"{directory} has no .js or .ts file, so there is nothing to push")
    with open_store(store, tenant) as opened:
        folder = Folder(opened.flow(flow_of(opened, path) if flow is None else flow, create=True), path)
        pushed = _unless_in_conflict(lambda: folder.push(force=force), as_json)
    _report(folder, pushed, as_json, "Pushed to", "The draft has changes that onbar pull would bring")


def pull(
    directory: DirArgument,
    flow: FolderFlowOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Make the folder's code equal to the draft, losing its changes.")
    ] = False,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a flow's draft to a folder, keeping what was changed there since."""
    with _opened(directory, flow, store, tenant) as folder:
        if not folder.flow.draft().files:
            raise UsageError(f'the flow "{folder.flow.id}" has no files, so there is nothing to pull')
        try:
            folder.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot make {directory}: {error.strerror}") from None
        pulled = _unless_in_conflict(lambda: folder.pull(force=force), as_json)
    _report(folder, pulled, as_json, "Pulled from", "The folder has changes that onbar push would save")


def diff(
    directory: DirArgument,
    flow: FolderFlowOption = None,
    exit_code: Annotated[bool, typer.Option("--exit-code", help="Exit with 1 if they differ.")] = False,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how a folder differs from a flow's draft."""
    from onbar.core.merge import changed_paths, unified_diff

    with _opened(directory, flow, store, tenant) as folder:
        sides = folder.sides()
    paths = changed_paths(sides.draft, sides.folder)
    text = unified_diff(sides.draft, sides.folder, ("draft", "folder"))
    if as_json:
        print_json(
            {"ok": True, "flow": folder.flow.id, "revision": sides.revision, "paths": paths, "diff": text}
        )
    elif paths:
        print_diff(text)
    else:
        console(stderr=True).print(plain(f"The folder equals revision {sides.revision} of the draft."))
    if paths and exit_code:
        raise typer.Exit(EXIT_INVALID)


@contextmanager
def _opened(directory: str, flow: str | None, store: str | None, tenant: str | None) -> "Iterator[Folder]":
    from onbar.tools.folder import Folder, linked_flow, resolved

    path = resolved(directory)
    with open_existing_store(store, tenant) as opened:
        if flow is None:
            flow = linked_flow(opened, path) or path.name
        yield Folder(opened.flow(flow), path)


def _unless_in_conflict(transfer: "Callable[[], Transfer]", as_json: bool) -> "Transfer":
    from onbar.store import MergeConflictError
    from onbar.tools.folder import UnrelatedFolderError

    try:
        return transfer()
    except UnrelatedFolderError as error:
        message, conflicts = str(error), []
    except MergeConflictError as error:
        message = (
            f"{error}. Make those lines agree, or choose a side: "
            "onbar push --force keeps the folder's files, and onbar pull --force the draft's"
        )
        conflicts = error.merged.conflicts
    for conflict in conflicts:
        out = console(stderr=True)
        out.print(plain(f"{conflict.path}, near line {conflict.line}", "bold"))
        for side, text in (("folder", conflict.ours), ("draft", conflict.theirs)):
            for line in (text or "(deleted)").splitlines():
                out.print(plain(f"  {side:<6} | {line}", keep="\t"))
    print_error(message)
    if as_json:
        found = [
            {"path": each.path, "line": each.line, "folder": each.ours, "draft": each.theirs}
            for each in conflicts
        ]
        print_json({"ok": False, "error": message, "conflicts": found})
    raise typer.Exit(EXIT_INVALID)


def _report(folder: "Folder", transfer: "Transfer", as_json: bool, verb: str, on_kept: str) -> None:
    if as_json:
        print_json({"ok": True, "flow": folder.flow.id, "path": str(folder.path), **asdict(transfer)})
        return
    out, draft = console(), f'the flow "{folder.flow.id}" at revision {transfer.revision}'
    if transfer.paths:
        out.print(plain(f"{verb} {draft}: {', '.join(transfer.paths)}", "green"))
    else:
        out.print(plain(f"Nothing to change, with {draft}."))
    if transfer.kept:
        out.print(plain(f"{on_kept}: {', '.join(transfer.kept)}"))
    if transfer.left_out:
        out.print(plain(f"Kept in the store only: {', '.join(transfer.left_out)}", "dim"))
