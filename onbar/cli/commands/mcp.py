"""`onbar mcp`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from onbar.cli.option_groups import with_option_groups
from onbar.cli.terminal import JsonOption
from onbar.cli.toolbox_options import FolderArgument, ToolboxOptions
from onbar.core.errors import UsageError


def register(app: typer.Typer) -> None:
    app.command()(mcp)


@with_option_groups
def mcp(
    options: ToolboxOptions,
    folder: FolderArgument = None,
    text_only: Annotated[
        bool,
        typer.Option(
            "--text-only", help="Send only each result's short text, without the data that programs read."
        ),
    ] = False,
    _: JsonOption = False,
) -> None:
    """Serve the tools to a coding agent over MCP, on standard input and output."""
    if find_spec("mcp") is None:
        raise UsageError('onbar mcp needs the extra "mcp": pip install "onbar[mcp]"')
    if options.data == "-":
        raise UsageError("standard input carries MCP here, so --data needs a file")
    import asyncio

    from onbar.tools.mcp_server import serve_stdio

    with options.open(folder) as box:
        asyncio.run(serve_stdio(box, text_only=text_only))
