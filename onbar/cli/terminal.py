"""What every command shares for output. A definition's text reaches the terminal only through `plain`."""

import json
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from onbar.core.text import printable

EXIT_INVALID = 1
EXIT_USAGE = 2
EXIT_FAILED = 3

JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def plain(text: str, style: str = "", keep: str = "") -> Text:
    return Text(printable(text, keep), style=style)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


def print_error(message: str) -> None:
    console(stderr=True).print(Text("error: ", style="bold red") + plain(message, keep="\n"))


def print_warning(code: str, message: str) -> None:
    console(stderr=True).print(Text(f"warning[{code}]: ", style="yellow") + plain(message))
