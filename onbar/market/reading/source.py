"""Gets a source's bytes, and unpacks them within a limit."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from onbar.core.errors import DataError, UsageError

Source = str | os.PathLike[str] | IO[bytes] | IO[str]

MAX_BYTES = 2**30
# Market data packs 3 to 30 times. The ratio stops a small bomb long before MAX_BYTES would.
_MAX_RATIO = 200
_ALWAYS_ALLOWED = 64 * 2**20
# A zstd file starts with a frame of data, or with a skippable frame of metadata.
_ZSTD_START = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_DATA_SUFFIXES = {
    ".csv",
    ".tsv",
    ".json",
    ".jsonl",
    ".ndjson",
    ".parquet",
    ".feather",
    ".xlsx",
    ".gz",
    ".zst",
}


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return "standard input" if os.fspath(source) == "-" else os.fspath(source)
    return str(getattr(source, "name", "the data"))


def read_source(source: Source) -> bytes:
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "read"):
            kind = type(source).__name__
            raise UsageError(f"read_bars takes a path or an open file, not {kind}; see also Bars.from_frame")
        content = source.read()
        return content.encode(errors="replace") if isinstance(content, str) else content
    if os.fspath(source) == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError('"-" reads standard input, but nothing is piped in')
        return read_source(getattr(sys.stdin, "buffer", sys.stdin))
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on Excel's "~$name")
    try:
        if path.is_dir() or path.is_char_device():
            raise UsageError(f"{name_of(source)} is not a file; name one file of bars")
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {name_of(source)[:300]}: {error.strerror}") from None


def unpack_limit(packed_size: int, max_bytes: int) -> int:
    return min(max_bytes, max(_ALWAYS_ALLOWED, _MAX_RATIO * packed_size))


def check_size(size: int, limit: int) -> None:
    if size > limit:
        shown = f"{limit / 2**20:,.0f} MB" if limit >= 2**20 else f"{limit:,} bytes"
        raise DataError(
            f"it unpacks to more than {shown}, the limit for an archive of its size; "
            "if you trust it, unpack it or save it as plain CSV first"
        )


def decompress(data: bytes, limit: int) -> bytes | None:
    """None where the data is not gzip, bzip2, xz or zstd."""
    with damage_reported("archive"):
        if data.startswith(b"\x1f\x8b"):
            return _drain(gzip.GzipFile(fileobj=io.BytesIO(data)), limit)
        if data.startswith(b"BZh") and data[4:10] == b"1AY&SY":
            return _drain(bz2.BZ2File(io.BytesIO(data)), limit)
        if data.startswith(b"\xfd7zXZ\x00"):
            return _drain(lzma.LZMAFile(io.BytesIO(data)), limit)
        if _ZSTD_START.match(data):
            import pyarrow as pa

            return _drain(pa.CompressedInputStream(pa.BufferReader(data), "zstd"), limit)
    return None


def data_members(archive: zipfile.ZipFile) -> list[str]:
    """Leaves out what archivers and vendors add: folders, hidden files, a README beside a CSV."""
    names = [
        info.filename
        for info in archive.infolist()
        if not info.is_dir() and not PurePosixPath(info.filename).name.startswith(".")
    ]
    for suffixes in (_DATA_SUFFIXES, {".txt"}):
        if found := [name for name in names if PurePosixPath(name).suffix.lower() in suffixes]:
            return found
    return names


def extract(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    info = archive.getinfo(name)
    if info.flag_bits & 1:
        raise DataError("the archive needs a password; unpack it first")
    check_size(info.file_size, limit)
    with damage_reported("archive"):
        return _drain(archive.open(info), limit)


@contextmanager
def damage_reported(what: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except (EOFError, OSError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise DataError(
            f"the {what} is truncated or damaged ({error}); download or export it again"
        ) from None
    except MemoryError:
        raise DataError(f"the {what} is damaged, or too large for the memory at hand") from None
    except NotImplementedError as error:
        raise DataError(f"the {what} cannot be opened ({error}); unpack it first") from None


def _drain(stream: io.BufferedIOBase | IO[bytes], limit: int) -> bytes:
    unpacked = io.BytesIO()
    with stream:
        while chunk := stream.read(2**22):
            unpacked.write(chunk)
            check_size(unpacked.tell(), limit)
    return unpacked.getvalue()
