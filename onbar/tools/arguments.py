"""From what a model sent to a checked argument object, or to a refusal that says what to send."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from onbar.core.colors import COLOR_FORMS, COLOR_PATTERN
from onbar.tools.results import Refusal, clip, listing, no_such
from onbar.tools.schema import Schema

_Model = TypeVar("_Model", bound=BaseModel)
_FAULTS_LISTED = 8
# Neither UTF-8 nor a database can hold these.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Arguments(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    def given(self, *leave_out: str) -> dict[str, Any]:
        """What the caller named, in camelCase."""
        return self.model_dump(by_alias=True, exclude_unset=True, exclude=set(leave_out))


def read_arguments(model: type[_Model], schema: Schema, sent: object) -> _Model:
    try:
        text = json.dumps(_decode({} if sent in (None, "") else sent, schema, ""), allow_nan=False)
    except Refusal:
        raise
    except (TypeError, ValueError, RecursionError) as error:
        raise Refusal(f"The arguments are not plain JSON: {clip(str(error))}.") from None
    try:
        return model.model_validate_json(text, strict=True)
    except ValidationError as error:
        raise Refusal(explain(error)) from None


def explain(error: ValidationError) -> str:
    return "\n".join(listing(error.errors(include_url=False), _fault, _FAULTS_LISTED))


def _decode(value: object, schema: Schema, place: str) -> object:
    """Undoes what providers do to JSON: text for a list or object, 3.0 for 3, null for what is left out."""
    kind = schema.get("type")
    if isinstance(value, str) and kind in ("object", "array"):
        try:
            value = json.loads(value)
        except ValueError as error:
            raise Refusal(
                f"{place or 'The arguments'} must be a JSON {kind}, and this text is not JSON: {error}."
            ) from None
    if isinstance(value, str) and (found := _UNSTORABLE.search(value)):
        raise Refusal(
            f"{place or 'The text'} holds {found[0]!a}, which cannot be saved; spell it as an escape."
        )
    if isinstance(value, float) and kind == "integer" and value.is_integer():
        return int(value)
    if isinstance(value, list | tuple):
        return [_decode(item, schema.get("items", {}), f"{place}[{at}]") for at, item in enumerate(value)]
    if isinstance(value, Mapping):
        return _decode_members(value, schema, place)
    return value


def _decode_members(members: Mapping[Any, object], schema: Schema, place: str) -> dict[Any, object]:
    prefix = f"{place}." if place else ""
    known = schema.get("properties")
    if known is None:
        return {key: _decode(value, {}, f"{prefix}{clip(str(key))}") for key, value in members.items()}
    for key in members:
        if key not in known:
            raise Refusal(
                f"Unknown argument{f' in {place}' if place else ''}. {no_such('argument', str(key), known)}"
            )
    return {
        key: _decode(value, known[key], prefix + key)
        for key, value in members.items()
        if value is not None or key in schema.get("required", ())
    }


def _fault(fault: Mapping[str, Any]) -> str:
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"])[1:]
    if fault["type"] == "missing":
        return f"{place} is required."
    if fault["type"] == "value_error":
        return f"{f'{place}: ' if place else ''}{fault['msg'].removeprefix('Value error, ')}."
    is_color = fault.get("ctx", {}).get("pattern") == COLOR_PATTERN
    wanted = f"A color must be {COLOR_FORMS}" if is_color else fault["msg"]
    sent = clip(json.dumps(fault["input"], ensure_ascii=False, default=str), 80)
    return f"{clip(place) or 'The arguments'}: {wanted}; got {sent}."
