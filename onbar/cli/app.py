"""The `onbar` command."""

import atexit
import gc
import importlib
import os
import pkgutil
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand
from typer.models import CommandInfo

from onbar.cli import commands
from onbar.cli.terminal import EXIT_USAGE, print_error, print_json
from onbar.core.errors import OnbarError, UsageError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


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
        from importlib.metadata import version

        print(f"onbar {version('onbar')}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Run trading definitions, bar by bar, in a sandbox."""


def build_app(wanted: str = "") -> typer.Typer:
    """Where `wanted` names a command, the app has only that one, as each takes time to build."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    modules = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for module in sorted(modules, key=lambda name: not name.startswith(wanted)):
        importlib.import_module(f"{commands.__name__}.{module}").register(app)
        if named := [each for each in app.registered_commands if _name_of(each) == wanted]:
            app.registered_commands = named
            break
    for command in app.registered_commands:
        command.cls = _Command
    return app


def _name_of(command: CommandInfo) -> str | None:
    return command.name or getattr(command.callback, "__name__", None)


def _tune_process() -> None:
    """Most of a short command's time goes on imports, whose objects last until the process ends."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # onbar multiplies no matrices, and NumPy's threads for that spin as they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pydantic would read every installed package's metadata to look for them.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")


def main(arguments: list[str] | None = None) -> None:
    """Always ends by raising SystemExit."""
    if arguments is None:
        arguments = sys.argv[1:]
        _tune_process()
    for stream in (sys.stdout, sys.stderr):
        # A label such as "↑" must not fail on a terminal with a narrow code page.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        build_app(arguments[0] if arguments else "")(arguments, prog_name="onbar")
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
