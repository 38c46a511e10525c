"""The language reference, which is the text that the typechecker loads."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from onbar.tools.arguments import Arguments
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, done, names, no_such

if TYPE_CHECKING:
    from onbar.tools.toolbox import Toolbox


class ReadFlowDsl(Arguments):
    topic: Annotated[str, Field(max_length=64)] | None = None
    """One part, to read it again. Default: everything, with the list of topics."""


@tool(ReadFlowDsl, read_only=True)
def read_flow_dsl(box: "Toolbox", args: ReadFlowDsl) -> ToolResult:
    """The manual of the definition language: the declarations that the typechecker uses, with their doc
    comments, the limits and a worked example. Read all of it before you write your first patch; the language
    is not one that you know.

    Example: {}
    """
    from onbar.stdlib.reference import TOPICS, declarations

    if args.topic and args.topic not in TOPICS:
        raise Refusal(f"{no_such('topic', args.topic, TOPICS)} Leave it out for everything.")
    return done(
        [declarations(args.topic or None), f"Topics: {names(TOPICS)}."],
        revision=box.flow.state().revision,
        topic=args.topic or None,
        topics=list(TOPICS),
    )
