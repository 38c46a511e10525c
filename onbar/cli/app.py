"""The `onbar` command."""

import importlib
import pkgutil
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from onbar.cli import commands
from onbar.cli.terminal import EXIT_USAGE, print_error, print_json
from onbar.core.errors import OnbarError


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"onbar {version('onbar')}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Run trading definitions, bar by bar, in a sandbox."""


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Always ends by raising SystemExit."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        # A label such as "↑" must not fail on a terminal with a narrow code page.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        build_app()(arguments, prog_name="onbar")
    except SystemExit as stop:
        # The parser has printed its complaint on standard error.
        complaint = getattr(stop.__context__, "format_message", None)
        if complaint and stop.code == EXIT_USAGE and "--json" in arguments:
            print_json({"ok": False, "error": complaint()})
        raise
    except OnbarError as error:
        print_error(str(error))
        if "--json" in arguments:
            print_json({"ok": False, "error": str(error)})
        sys.exit(EXIT_USAGE)
