"""Column types that hold any Python text on both databases.

PostgreSQL refuses NUL, and neither database takes a lone surrogate. Each is stored as U+FDD0 (a
noncharacter) and four hex digits, as is U+FDD0 itself. All other text is stored as it stands, and JSON
stays valid for both databases' JSON functions.
"""

import json
import re
import time
from typing import Any

from sqlalchemy import Dialect, Text, TypeDecorator

from onbar.core.errors import UsageError

LARGEST_INTEGER = 2**31 - 1
_NAME_CHARS = 128
_UNSTORABLE = re.compile("[\x00\ud800-\udfff\ufdd0]")
_ESCAPED = re.compile("\ufdd0([0-9a-f]{4})")
# A doubled backslash is matched too, so that the letters after it are not taken for an escape.
_JSON_NUL = re.compile(r"\\\\|\\u0000")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
_DECODER = json.JSONDecoder(strict=False)


def escape(text: str) -> str:
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub(_spell, text)


def _spell(found: re.Match[str]) -> str:
    return f"\ufdd0{ord(found[0]):04x}"


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if "\ufdd0" in text else text


def encode_json(value: object) -> str:
    try:
        text = _ENCODER.encode(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"only JSON can be stored: {error}") from None
    if "\\u0000" in text:
        text = _JSON_NUL.sub(lambda found: found[0] if found[0] == "\\\\" else "\0", text)
    return escape(text)


class AnyText(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else escape(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else unescape(value)


class AnyJson(TypeDecorator[Any]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else encode_json(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else _DECODER.decode(unescape(value))


def checked_name(what: str, name: object) -> str:
    """Names are indexed, and PostgreSQL bounds the size of an index entry."""
    if not isinstance(name, str) or not name.strip() or len(name) > _NAME_CHARS:
        raise UsageError(f"{what} must be text of 1 to {_NAME_CHARS} characters, not {name!r:.200}")
    return name


def is_serial(number: object) -> bool:
    """Whether a version or a saved revision could have this number."""
    return isinstance(number, int) and not isinstance(number, bool) and 1 <= number <= LARGEST_INTEGER


def now_ms() -> int:
    return time.time_ns() // 1_000_000
