"""Turns text in any usual encoding into UTF-8."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager

from onbar.core.errors import DataError

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_CODE_PAGES = ["cp1252", "cp1251", "cp1250", "gb18030", "cp932"]
# The second byte of a Chinese or Japanese character is "@" or above.
# The lookahead leaves out a word that the sample cuts short, and the currency in "GB£5".
_WORD = re.compile(rb"[A-Za-z\x81-\x9f\xa1-\xff][@-\xff]++(?=\D)")
_CONTROL_CODE = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1e]")
_SAMPLE = 8192


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text, and the name of its encoding if that had to be detected."""
    detected = ""
    if encoding is not None:
        try:
            data = data.decode(encoding).encode()
        except UnicodeError as error:
            raise DataError(f"it is not {encoding} text ({error}); is --encoding right?") from None
    elif not _is_utf8(data):
        from charset_normalizer import from_bytes

        data = data.removeprefix(codecs.BOM_UTF8)
        sample, encodings = (data, _WIDE) if b"\x00" in data else (_words(data), _CODE_PAGES)
        # At the default threshold, a table full of currency signs is rejected as noise.
        match = from_bytes(sample, cp_isolation=encodings, threshold=10).best()
        if match is None:
            raise _not_text()
        data, detected = data.decode(match.encoding, "replace").encode(), match.encoding
    while data.startswith(codecs.BOM_UTF8):
        data = data[len(codecs.BOM_UTF8) :]
    # DOS programs end a file with Ctrl-Z.
    data = data.removesuffix(b"\x1a")
    if b"\x00" in data or _CONTROL_CODE.search(data, 0, _SAMPLE):
        raise _not_text()
    return data, detected


@contextmanager
def encoding_doubted(detected: str) -> Iterator[None]:
    """Adds the repair to an error that quotes characters which a wrong encoding may have garbled."""
    try:
        yield
    except DataError as error:
        if not detected or str(error).replace("…", "").isascii():
            raise
        raise DataError(
            f"{error}. The file was decoded as {detected}; if its text looks garbled, it is binary or "
            "needs --encoding, such as --encoding cp1252"
        ) from None


def _words(data: bytes) -> bytes:
    """A sample for charset-normalizer, which judges prose, and is misled by rows of numbers and signs.

    It tries a declared encoding first, and passes over a short text, so the words are repeated.
    """
    words = dict.fromkeys(_WORD.findall(data[:_SAMPLE]))
    return b"charset=cp1252 " + b" ".join([*words] * 4)


def _is_utf8(data: bytes) -> bool:
    """UTF-8 needs no conversion. UTF-16 can pass for it, but for its zero bytes."""
    try:
        return b"\x00" not in data and (data.isascii() or bool(data.decode()))
    except UnicodeDecodeError:
        return False


def _not_text() -> DataError:
    return DataError(
        "the file is binary, truncated or damaged: it is not CSV, TSV, JSON, Parquet, Feather, xlsx or an "
        "archive of one; if it is text, pass --encoding"
    )
