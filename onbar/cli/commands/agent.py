"""`onbar agent`."""

import signal
import sys
import threading
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Annotated

import typer

from onbar.cli.option_groups import with_option_groups
from onbar.cli.terminal import EXIT_FAILED, EXIT_INVALID, JsonOption, console, plain, print_json
from onbar.cli.toolbox_options import ToolboxOptions

if TYPE_CHECKING:
    from onbar.store import Approval
    from onbar.tools.agent import Progress, Reply

_STYLES = {"files_updated": "green", "proposal": "cyan", "guard": "yellow", "message": ""}


def register(app: typer.Typer) -> None:
    app.command()(agent)


@with_option_groups
def agent(
    options: ToolboxOptions,
    request: Annotated[str, typer.Argument(help="What the definition should do, or what to change.")],
    model: Annotated[
        str | None,
        typer.Option(envvar="ONBAR_MODEL", metavar="PROVIDER:NAME", help="Any model that pydantic-ai knows."),
    ] = None,
    folder: Annotated[
        str | None, typer.Option("--dir", metavar="DIR", help="A definition's folder, to use as the draft.")
    ] = None,
    new: Annotated[
        bool, typer.Option("--new", help="Forget the conversation first. The draft stays.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Approve every indicator that it asks for.")] = False,
    max_steps: Annotated[int, typer.Option(min=1, help="The most requests to the model.")] = 40,
    as_json: JsonOption = False,
) -> None:
    """Have a model write or change a definition. Another call on the same flow continues the conversation."""
    import asyncio

    from onbar.tools.agent import Agent

    approve = (lambda _: True) if yes else _ask if sys.stdin and sys.stdin.isatty() else None
    steps: list[Progress] = []

    def on_progress(step: "Progress") -> None:
        steps.append(step)
        _print_step(step)

    with options.open(folder, approve=approve) as box:
        author = Agent(box, model, max_steps=max_steps)
        if new and not author.setup_problem():
            author.reset()
        reply = asyncio.run(_interruptibly(author.arun(request, on_progress)))
    if as_json:
        print_json({**reply.to_dict(), "flow": box.flow.id, "progress": [step.to_dict() for step in steps]})
    else:
        console(stderr=not reply.ok).print(plain(reply.text, keep="\n\t"))
    if not reply.ok:
        raise typer.Exit(EXIT_FAILED if reply.status in ("error", "refused") else EXIT_INVALID)


async def _interruptibly(turn: Awaitable["Reply"]) -> "Reply":
    """On Ctrl+C asyncio cancels the turn, but waits for its threads, which may be waiting for the store."""
    from onbar.store import StoreError
    from onbar.store.sqlite import exiting

    cancel = signal.getsignal(signal.SIGINT)
    if not callable(cancel) or threading.current_thread() is not threading.main_thread():
        return await turn

    def interrupt(number: int, _frame: object) -> None:
        exiting.set()
        cancel(number, None)

    signal.signal(signal.SIGINT, interrupt)
    try:
        return await turn
    except StoreError:
        if exiting.is_set():
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, cancel)


def _print_step(step: "Progress") -> None:
    """On standard error, so that standard output holds only the reply."""
    out = console(stderr=True)
    if step.kind == "tool_result" and not step.text.startswith("Files updated"):
        first_line = step.text.partition("\n")[0]
        summary = first_line if len(first_line) <= 100 else f"{first_line[:100]}…"
        out.print(plain(f"  {step.data['name']}: {summary}", "dim" if step.data["passed"] else "red"))
    elif step.kind in _STYLES:
        out.print(plain(step.text, _STYLES[step.kind], keep="\n\t"))


def _ask(approval: "Approval") -> bool | None:
    question = f"Use the indicator {approval.id}, version {approval.version}? {approval.reason} [y/n] "
    while True:
        console(stderr=True).print(plain(question, "cyan"), end="")
        try:
            answer = input().strip().lower()
        except EOFError:
            return None
        if answer in ("y", "yes", "n", "no"):
            return answer.startswith("y")
