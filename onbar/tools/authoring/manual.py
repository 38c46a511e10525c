"""The language reference, which is the text that the typechecker loads."""

from typing import TYPE_CHECKING

from pydantic import Field

from onbar.stdlib.reference import TOPICS, declarations
from onbar.tools.arguments import Arguments
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, done, no_such

if TYPE_CHECKING:
    from onbar.tools.toolbox import Toolbox


class ReadFlowDsl(Arguments):
    topic: str | None = Field(None, description=f"Default: everything. Or one of: {', '.join(TOPICS)}.")


@tool(ReadFlowDsl, read_only=True)
def read_flow_dsl(box: "Toolbox", args: ReadFlowDsl) -> ToolResult:
    """The manual of the definition language: the declarations that the typechecker uses, with their doc
    comments, the limits and a worked example. Read all of it before you write your first patch; the language
    is not one that you know.

    Example: {}
    """
    if args.topic and args.topic not in TOPICS:
        raise Refusal(f"{no_such('topic', args.topic, TOPICS)} Leave it out for everything.")
    text = declarations(args.topic or None, box.runtime.limits)
    return done(
        text,
        revision=box.flow.state().revision,
        topic=args.topic or None,
        topics=list(TOPICS),
    )
