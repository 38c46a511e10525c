"""Prints a unified diff."""

import sys

from onbar.cli.terminal import console, plain
from onbar.core.text import printable

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_diff(text: str) -> None:
    """A pipe gets tabs and line endings as they are, so that `patch` can apply it."""
    if not sys.stdout.isatty():
        sys.stdout.write(printable(text, keep="\t\r\n"))
        return
    for line in text.replace("\r\n", "\n").removesuffix("\n").split("\n"):
        console().print(plain(line, _STYLES.get(line[:1], ""), keep="\t"))
