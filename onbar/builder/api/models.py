"""The parts that several routes' bodies share. Version 1 may gain fields, and never loses one."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictFloat, StrictInt, StrictStr

from onbar.builder.routes import Name
from onbar.store.columns import LARGEST_INTEGER

Count = Annotated[int, Field(ge=0, le=LARGEST_INTEGER)]
Serial = Annotated[int, Field(ge=1, le=LARGEST_INTEGER)]
Params = dict[Name, StrictBool | StrictInt | StrictFloat | StrictStr]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Answer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Error(Answer):
    error: str
    """For the user."""
