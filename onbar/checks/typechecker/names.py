"""What the typechecker tells an editor: the names that fit at a cursor, or the one under it."""

from typing import Literal

from pydantic import BaseModel, Field, TypeAdapter

from onbar.checks.typechecker.libraries import doc_comments
from onbar.core.text import printable

Question = Literal["complete", "hover"]


class DeclaredName(BaseModel):
    name: str = Field(max_length=200)
    kind: Literal["function", "property", "variable", "constant"]
    signature: str = Field(max_length=1000)
    doc: str = ""
    is_built_in: bool = Field(alias="isBuiltIn")
    """It is JavaScript's own, neither the language's nor the author's."""
    line: int | None = Field(None, exclude=True)
    """Of its declaration, in onbar.d.ts without the comments."""


_NAMES = TypeAdapter(list[DeclaredName])


def read_names(reply: str) -> list[DeclaredName]:
    """Raises ValueError for a reply of another shape."""
    names = _NAMES.validate_json(reply)
    for each in names:
        each.signature = printable(each.signature)
        each.doc = "" if each.line is None else doc_comments().get(each.line, "")
    return names
