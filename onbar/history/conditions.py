"""Reads conditions on a payload, such as "rsi>50", by the types that the events declare."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError
from onbar.core.manifest import EventDeclaration, ParamValue, PayloadField
from onbar.runtime.window import epoch_ms
from onbar.store.event_reader import Condition

Where = str | Iterable[str] | Mapping[str, ParamValue | None] | None
_CONDITION = re.compile(r"\s*(?:payload\.)?(\w+)\s*(<=|>=|!=|==|=|<|>)\s*(.*?)\s*", re.DOTALL)
_FORMS = {
    "number": "a number",
    "integer": "a number",
    "boolean": "true or false",
    "string": "text",
    "time": "epoch milliseconds or an ISO time",
}


def read_conditions(where: Where, declarations: list[EventDeclaration]) -> list[Condition]:
    """A mapping asks for equal values, as they stand. Text is read by the field's type."""
    if isinstance(where, Mapping):
        return [_equal(name, value, _fields(name, declarations)) for name, value in where.items()]
    return [_parse(text, declarations) for text in ([where] if isinstance(where, str) else where or [])]


def _parse(text: str, declarations: list[EventDeclaration]) -> Condition:
    found = _CONDITION.fullmatch(text) if isinstance(text, str) else None
    if not found:
        raise UsageError(
            f"{text!r:.100} is not a condition; write a payload field, one of = != < <= > >=, and a value, "
            'as in "rsi>50"'
        )
    name, comparison, spelled = found[1], found[2].replace("==", "="), found[3]
    fields = _fields(name, declarations)
    if spelled == "null" and comparison in ("=", "!="):
        return Condition(name, comparison, [None])
    values = []
    for type in dict.fromkeys(field.type for field in fields):
        with suppress(ValueError):
            values.append(_read(spelled, type))
    if not values:
        raise _wrong_type(name, spelled, fields)
    return Condition(name, comparison, values)


def _read(text: str, type: str) -> ParamValue:
    if type == "string":
        is_quoted = len(text) >= 2 and text[0] == text[-1] and text[0] in "'\""
        return text[1:-1] if is_quoted else text
    if type == "boolean":
        return bool(["false", "true"].index(text.lower()))
    if type == "time" and not re.fullmatch(r"-?[0-9]+", text):
        return epoch_ms(text)
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _equal(name: str, value: Any, fields: list[PayloadField]) -> Condition:
    types = {field.type for field in fields}
    if hasattr(value, "item"):
        value = value.item()  # A numpy scalar, as taken from a frame.
    if isinstance(value, bool):
        fits = "boolean" in types
    elif isinstance(value, int | float):
        fits = bool(types & {"number", "integer", "time"}) and abs(value) <= 1.7e308
    else:
        fits = value is None or (isinstance(value, str) and "string" in types)
    if fits:
        return Condition(name, "=", [value])
    if "time" in types:
        with suppress(ValueError):
            return Condition(name, "=", [epoch_ms(value)])
    raise _wrong_type(name, value, fields)


def _fields(name: str, declarations: list[EventDeclaration]) -> list[PayloadField]:
    fields = [event.payload[name] for event in declarations if name in event.payload]
    if not fields:
        known = sorted({field for event in declarations for field in event.payload})
        repair = did_you_mean(str(name), known) or f"they have {', '.join(known) or 'none'}"
        raise UsageError(f'these events have no payload field "{name}"; {repair}')
    return fields


def _wrong_type(name: str, value: object, fields: list[PayloadField]) -> UsageError:
    forms = " or ".join(dict.fromkeys(_FORMS[field.type] for field in fields))
    return UsageError(f'the payload field "{name}" compares with {forms}, not {value!r:.100}')
