"""Turns text in any usual encoding into UTF-8."""

import codecs
import re

from onbar.core.errors import DataError
from onbar.market.reading.names import price_of

# UTF-32 first, since its mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = ("cp1252", "cp1251", "cp1250", "gb18030", "cp932")
_CONTROL_CODE = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1e]")
_SAMPLE = 8192


def as_utf8(data: bytes) -> bytes:
    if wide := _wide_encoding(data):
        try:
            data = data.decode(wide).encode()
        except UnicodeDecodeError:
            raise DataError(
                f"the file is truncated or binary: it starts as {wide.upper()} text only"
            ) from None
    while data.startswith(codecs.BOM_UTF8):
        data = data[len(codecs.BOM_UTF8) :]
    # DOS programs end a file with Ctrl-Z.
    data = data.removesuffix(b"\x1a")
    if b"\x00" in data or _CONTROL_CODE.search(data, 0, _SAMPLE):
        raise DataError("the file is binary or damaged: it is not CSV, TSV, JSON, Parquet, xlsx, gzip or zip")
    if not data.isascii():
        try:
            data.decode()
        except UnicodeDecodeError:
            page = max(_CODE_PAGES, key=lambda page: _known_words(data[:_SAMPLE].decode(page, "replace")))
            return data.decode(page, "replace").encode()
    return data


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows in the zero half of each ASCII character.
    sample = data[:_SAMPLE]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) * 0.4 and min(even, odd) < len(sample) * 0.02:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _known_words(text: str) -> int:
    """Digits are the same in every code page, so the right one is that which makes sense of the header."""
    return sum(price_of(cell) is not None for cell in re.split(r"[,;\t|\r\n]", text))
