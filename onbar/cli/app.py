"""The `onbar` command."""

import importlib
import pkgutil
import sys
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from onbar.cli import commands
from onbar.cli.terminal import EXIT_USAGE, print_error, print_json
from onbar.core.errors import OnbarError, UsageError


class _Command(TyperCommand):
    """The parser keeps only the last value of an option, which would silently drop a market."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            name = option.opts[0]
            if name in ("--data", "--market") and not option.multiple and given.count(option) > 1:
                raise UsageError(
                    f"onbar {self.name} takes one {name}, not {given.count(option)}; "
                    "run it once for each, or compare several markets with onbar sweep"
                )
        return super().parse_args(ctx, args)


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
    for command in app.registered_commands:
        command.cls = _Command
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
