"""`onbar docs`: the language's manual."""

from typing import Annotated

import typer

from onbar.cli.terminal import JsonOption, print_json


def register(app: typer.Typer) -> None:
    app.command()(docs)


def docs(
    topic: Annotated[
        str | None,
        typer.Argument(metavar="TOPIC", help="Such as ta, sessions or ctx.emit. By default, the core."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print the manual of the definition language, as an agent reads it."""
    from onbar.core.limits import Limits
    from onbar.stdlib.reference import TOPICS, core, declarations
    from onbar.tools.authoring.manual import topic_of

    found = topic_of(topic) if topic else None
    text = declarations(found, Limits()) if found else core()
    if as_json:
        print_json({"ok": True, "topic": found, "topics": list(TOPICS), "text": text})
    else:
        print(text.removesuffix("\n"))
