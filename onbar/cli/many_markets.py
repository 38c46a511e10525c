"""What the commands that run on several markets share."""

import glob
import os
from typing import Annotated

import typer

from onbar.cli.terminal import EXIT_FAILED, EXIT_INVALID, EXIT_USAGE

_EXIT_CODES = {"invalid": EXIT_INVALID, "error": EXIT_USAGE, "failed": EXIT_FAILED}


def _option(name: str, metavar: str, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=help, show_default=False, rich_help_panel="Market data")


FilesOption = Annotated[
    list[str] | None, _option("--data", "FILE", "May be repeated, or a pattern such as 'bars/*.csv'.")
]
PresetsOption = Annotated[
    list[str] | None, _option("--market", "PRESET", "A synthetic market. Repeat it for more.")
]


def expanded(pattern: str) -> list[str]:
    """One that matches nothing here stays as it is: a cluster's workers may have the file."""
    return [pattern] if os.path.lexists(pattern) else sorted(glob.glob(pattern)) or [pattern]  # noqa: PTH207


def exit_unless_ok(statuses: set[str]) -> None:
    if statuses - {"ok"}:
        raise typer.Exit(_EXIT_CODES[min(statuses)] if len(statuses) == 1 else EXIT_FAILED)
