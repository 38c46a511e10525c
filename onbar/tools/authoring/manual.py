"""The language reference, which is the text that the typechecker loads."""

import re

from pydantic import Field

from onbar.stdlib.reference import TOPICS, core, declarations
from onbar.tools.arguments import Arguments
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, done, no_such
from onbar.tools.workspace import Workspace


class ReadFlowDsl(Arguments):
    topic: str | None = Field(
        None, description=f"Default: the core, and an index. Or one of: {', '.join(TOPICS)}."
    )


@tool(ReadFlowDsl, read_only=True)
def read_flow_dsl(box: Workspace, args: ReadFlowDsl) -> ToolResult:
    """The manual of the definition language: the declarations that the typechecker uses, with their doc
    comments, the limits and a worked example. Read the core before you write your first patch, and then the
    topics that you need; the language is not one that you know.

    Example: {}
    """
    topic = topic_of(args.topic) if args.topic else None
    text = declarations(topic, box.runtime.limits) if topic else core(box.runtime.limits)
    return done(text, revision=box.flow.state().revision, topic=topic, topics=list(TOPICS))


def topic_of(asked: str) -> str:
    """A model asks by the name that it knows, such as "ctx.session", "emit" or "hline"."""
    word = asked.strip().removeprefix("ctx.").removesuffix("()")
    head = re.escape(word.partition(".")[0].removesuffix("s"))
    for topic in TOPICS:
        if re.fullmatch(f"{head}s?", topic, re.IGNORECASE):
            return topic
    declared = re.compile(rf"^(?:declare \w+ | +(?:readonly )?){head}s?\??[(<:]", re.MULTILINE)
    for topic in TOPICS if head else ():
        if declared.search(declarations(topic)):
            return topic
    raise Refusal(f"{no_such('topic', asked, TOPICS)} Leave it out for the core.")
