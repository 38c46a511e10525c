"""`onbar builder`."""

import re
import shlex
import sys
from contextlib import suppress
from typing import Annotated

import typer

from onbar.cli.data_options import parse_reading_flags
from onbar.cli.option_groups import with_option_groups
from onbar.cli.terminal import JsonOption, console, plain, print_json
from onbar.cli.toolbox_options import FolderArgument, ToolboxOptions

# A store's URL may hold one, and the page shows the command.
_PASSWORD = re.compile(r"(://[^:/]*:).*@")
ModelOption = Annotated[
    str | None,
    typer.Option(
        envvar="ONBAR_MODEL", metavar="PROVIDER:NAME", help="For the chat. All else works without one."
    ),
]
PortOption = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="PORT", help="By default 8787, if it is free. 0 is any free one."),
]


def register(app: typer.Typer) -> None:
    app.command()(builder)


@with_option_groups
def builder(
    options: ToolboxOptions,
    folder: FolderArgument = None,
    model: ModelOption = None,
    port: PortOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the builder page on this machine: a chat and an editor beside the chart."""
    from onbar.builder.local_app import create_local_app
    from onbar.builder.serve import LoopbackServer

    with options.open(folder) as box:
        flow = box.flow.id
        box.preview.show()
        command = shlex.join(["onbar", *(_PASSWORD.sub(r"\1***@", word) for word in sys.argv[1:])])
        app = create_local_app(box, parse_reading_flags, model=model, tz=options.tz, command=command)
        server = LoopbackServer(app, port)
        if as_json:
            print_json({"url": server.url, "port": server.port, "token": app.state.token, "flow": flow})
        else:
            console().print(
                plain(f'The builder for the flow "{flow}" is at\n', keep="\n") + plain(server.url, "bold")
            )
            console().print(
                "Keep that address to yourself: it holds the token. Ctrl+C stops the server.", style="dim"
            )
        sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            server.run_until_stopped()
