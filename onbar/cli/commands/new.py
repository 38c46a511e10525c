"""`onbar new`: a starter definition."""

import json
import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from onbar.cli.terminal import JsonOption, console, plain, print_json
from onbar.core.errors import UsageError

_STARTER = Path(__file__).parent.parent / "starter"
_COPIED = ("AGENTS.md", "jsconfig.json", "tests/cross.json")
_MAX_NAME_CHARS = 80


def register(app: typer.Typer) -> None:
    app.command()(new)


def new(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The folder to make. It may exist, if it is empty.")
    ],
    as_json: JsonOption = False,
) -> None:
    """Start a definition that runs, with the declarations that an editor needs."""
    if not name.strip() or "\0" in name:
        raise UsageError(f"{name!r} is not a folder's name; try: onbar new my-setup")
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 (never raises)
    try:
        files = _starter_files(folder.resolve().name)
        _require_unused(folder)
        for file, text in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            with (folder / file).open("x", encoding="utf-8", newline="\n") as out:
                out.write(text)
    except (OSError, RuntimeError) as error:
        raise UsageError(f"cannot make {folder}: {getattr(error, 'strerror', None) or error}") from None
    if as_json:
        print_json({"ok": True, "path": str(folder), "files": list(files)})
        return
    argument = shlex.quote(f"./{folder}" if str(folder).startswith("-") else str(folder))
    console().print(plain(f"Made {folder / 'main.js'}. Edit it, then:", "green"))
    for command in ("builder", "check", "run", "test"):
        console().print(plain(f"  onbar {command} {argument}"))


def _require_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} already exists, and is a file; choose another name")
    # Such as .git, which is no part of a definition.
    if folder.is_dir() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise UsageError(f"{folder} already exists, and is not empty; choose another name")


def _starter_files(title: str) -> dict[str, str]:
    from onbar.stdlib.reference import declarations_file

    entry = (_STARTER / "main.js").read_text(encoding="utf-8")
    name = json.dumps(title[:_MAX_NAME_CHARS], ensure_ascii=not title.isprintable())
    return {
        "main.js": entry.replace('"NAME"', name),
        "onbar.d.ts": declarations_file(),
        **{file: (_STARTER / file).read_text(encoding="utf-8") for file in _COPIED},
    }
