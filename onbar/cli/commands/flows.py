"""`onbar flows`, `revisions` and `restore`: the drafts in the store, their history, and undo."""

from datetime import datetime
from typing import Annotated

import typer

from onbar.cli.diffs import print_diff
from onbar.cli.store_options import StoreOption, TenantOption, open_existing_store
from onbar.cli.tables import print_table
from onbar.cli.terminal import JsonOption, console, plain, print_json
from onbar.cli.toolbox_options import DEFAULT_FLOW

FlowOption = Annotated[str, typer.Option("--flow", metavar="ID", help="The flow, as onbar flows lists it.")]


def register(app: typer.Typer) -> None:
    for command in (flows, revisions, restore):
        app.command()(command)


def flows(
    rename: Annotated[
        tuple[str, str] | None, typer.Option(metavar="ID NEW", help="Give a flow another id first.")
    ] = None,
    delete: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Delete a flow and its history first. What was published stays."),
    ] = None,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the flows in the store."""
    from onbar.store.location import locate

    states = []
    if rename or delete is not None or not locate(store).is_absent_file():
        with open_existing_store(store, tenant) as opened:
            if rename:
                opened.rename_flow(*rename)
            if delete is not None:
                opened.delete_flow(delete)
            states = opened.flows()
    if as_json:
        print_json({"ok": True, "flows": [state.to_dict() for state in states]})
    elif states:
        rows = [[each.id, each.revision, _local(each.updated_at), each.title or ""] for each in states]
        print_table(["flow", "revision", "changed", "title"], rows)
    else:
        console().print(plain("There are no flows yet. onbar push DIR or onbar builder makes one."))


def revisions(
    number: Annotated[
        int | None, typer.Argument(metavar="N", min=1, help="Show what this one changed.", show_default=False)
    ] = None,
    flow: FlowOption = DEFAULT_FLOW,
    limit: Annotated[int | None, typer.Option(min=1, metavar="COUNT", help="Only the latest ones.")] = None,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """List a draft's revisions, newest first, or show one's diff."""
    with open_existing_store(store, tenant) as opened:
        handle = opened.flow(flow)
        diff = None if number is None else handle.diff(number)
        found = (
            handle.revisions(limit=limit) if number is None else handle.revisions(limit=1, before=number + 1)
        )
    if as_json:
        listed = {"ok": True, "flow": flow, "revisions": [each.to_dict() for each in found]}
        print_json(listed if diff is None else {**listed, "diff": diff})
    elif diff is not None:
        print_diff(diff)
    elif found:
        rows = [
            [
                each.revision,
                _local(each.saved_at),
                each.author or "",
                ", ".join(each.paths)
                + ("" if each.restored_from is None else f" (restores {each.restored_from})"),
            ]
            for each in found
        ]
        print_table(["revision", "saved", "by", "files"], rows)
    else:
        console().print(plain(f'Nothing has been saved in the flow "{flow}".'))


def restore(
    number: Annotated[int, typer.Argument(metavar="N", min=0, help="The revision to go back to.")],
    flow: FlowOption = DEFAULT_FLOW,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Save an earlier revision's files as the draft's next revision."""
    with open_existing_store(store, tenant) as opened:
        draft = opened.flow(flow).restore(number, author="user")
    if as_json:
        print_json({"ok": True, "flow": flow, "revision": draft.revision, "restored_from": number})
    else:
        console().print(plain(f"Revision {draft.revision} has the files of revision {number}.", "green"))


def _local(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms / 1000).astimezone():%Y-%m-%d %H:%M:%S %Z}"
