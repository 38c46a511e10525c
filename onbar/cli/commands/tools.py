"""`onbar tools`, `onbar tool` and `onbar approve`."""

import json
import re
import sys
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import typer

from onbar.cli.option_groups import with_option_groups
from onbar.cli.store_options import StoreOption, TenantOption, open_store
from onbar.cli.terminal import EXIT_INVALID, JsonOption, console, plain, print_json
from onbar.cli.toolbox_options import DEFAULT_FLOW, ToolboxOptions
from onbar.core.errors import UsageError


def register(app: typer.Typer) -> None:
    for command in (tools, tool, approve):
        app.command()(command)


def tools(
    name: Annotated[str | None, typer.Argument(help="Only this tool, in full.", show_default=False)] = None,
    format: Annotated[
        Literal["mcp", "openai", "anthropic"] | None,
        typer.Option(help="Print the schemas in this form. With --json alone, mcp.", show_default=False),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the tools with which a model writes a definition and works on its chart."""
    from onbar.tools.catalog import built_in_tools
    from onbar.tools.markets import Markets
    from onbar.tools.registry import Registry

    registry = Registry(built_in_tools(Markets()))
    if name is not None:
        registry = Registry([registry.find(name)])
    if as_json or format:
        print(json.dumps(registry.schemas(format or "mcp"), indent=None if as_json else 2))
        return
    out = console()
    for each in registry:
        arguments = ", ".join(argument for argument, _ in _arguments(each.schema))
        out.print(plain(each.name, "bold") + plain(f"({arguments})", "dim"))
        if name is None:
            out.print(plain(f"  {re.split(r'[.:](?: |$)', each.description.splitlines()[0])[0]}."))
        else:
            out.print(
                plain("\n".join([each.description, "", *_argument_lines(each.schema)]).strip(), keep="\n")
            )
    if name is None:
        out.print("\n`onbar tools NAME` shows one in full, and `onbar tool NAME [JSON] --flow ID` calls it.")


def _arguments(schema: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """The required ones first; the others end in a question mark."""
    required, known = schema.get("required", ()), schema.get("properties", {})
    optional = [(f"{name}?", part) for name, part in known.items() if name not in required]
    return [*((name, known[name]) for name in required), *optional]


def _argument_lines(schema: dict[str, Any], indent: str = "") -> Iterator[str]:
    for name, part in _arguments(schema):
        forms = part.get("enum", part["type"])
        facts = [forms if isinstance(forms, str) else " | ".join(forms)]
        facts += [
            f"{key} {json.dumps(part[key])}" for key in ("minimum", "maximum", "default") if key in part
        ]
        yield f"{indent}{name} ({', '.join(facts)}) {part.get('description', '')}".rstrip()
        yield from _argument_lines(part.get("items", part), f"{indent}  ")


@with_option_groups
def tool(
    options: ToolboxOptions,
    name: Annotated[str, typer.Argument(help="As `onbar tools` lists it.")],
    arguments: Annotated[
        str | None, typer.Argument(metavar="[JSON]", help="Its arguments; - reads them from standard input.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Call one tool. The draft, approvals and chart last between calls, in the store."""

    if arguments == "-":
        if options.data == "-":
            raise UsageError("standard input can hold the arguments or the data, not both")
        arguments = sys.stdin.buffer.read().decode("utf-8-sig", errors="surrogateescape")
    with options.open(preview_on_edit=False) as box:
        outcome = box.call(name, arguments)
    if as_json:
        print_json(outcome.to_dict())
    else:
        console(stderr=not outcome.ok).print(plain(outcome.result, keep="\n\t"))
    if not outcome.ok:
        raise typer.Exit(EXIT_INVALID)


def approve(
    id: Annotated[str, typer.Argument(help="The indicator that request_add_indicator asked for.")],
    flow: Annotated[
        str, typer.Option("--flow", metavar="ID", help="The definition that asked.")
    ] = DEFAULT_FLOW,
    version: Annotated[
        int | None, typer.Option(help="Which request, if it made several. Default: the latest.")
    ] = None,
    decline: Annotated[bool, typer.Option("--decline", help="Say no, or take back a yes.")] = False,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let a definition use the indicator that its author asked for."""
    with open_store(store, tenant) as opened:
        asker = opened.flow(flow)
        if version is not None and not any(
            (each.id, each.version) == (id, version) for each in asker.approvals()
        ):
            raise UsageError(f'the flow "{flow}" has not asked to use version {version} of "{id}"')
        approval = (asker.decline if decline else asker.approve)(id, version)
    if as_json:
        print_json({"ok": True, "flow": flow, **approval.to_dict()})
    else:
        console().print(
            plain(f'{approval.status.capitalize()} {approval.id} version {approval.version} for "{flow}".')
        )
