"""The values that a host gives in place of the defaults. The engine judges them by their declarations."""

import math
from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np

from onbar.core.errors import UsageError
from onbar.runtime.window import epoch_ms

Params = Mapping[str, Any]
_MOST_CHARS = 100_000


class ParamText(str):
    """A value as typed on a command line, which is read by its param's declared type."""

    __slots__ = ()


def encode_overrides(params: Params | None) -> list[dict[str, Any]]:
    if params is None:
        return []
    if not isinstance(params, Mapping):
        raise UsageError(f"params must map ids to values, and is {type(params).__name__}")
    return [
        {"id": str(id)[:200], "value": _plain(id, value), "isText": isinstance(value, ParamText)}
        for id, value in params.items()
    ]


def _plain(id: object, given: object) -> object:
    if isinstance(given, np.datetime64):
        given = given.astype("datetime64[ms]")
    value = given.item() if isinstance(given, np.generic) else given
    if isinstance(value, date):
        return int(epoch_ms(value))
    if isinstance(value, str):
        return value[:_MOST_CHARS]
    if (isinstance(value, int) and abs(value) < 1e308) or (isinstance(value, float) and math.isfinite(value)):
        return value
    shown = repr(value) if value is None or isinstance(value, float) else type(value).__name__
    raise UsageError(
        f'the param "{str(id)[:80]}" must be a finite number, a string or a boolean, not {shown}'
    )
