"""Tells a file's format from its content, since names lie."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import PurePosixPath

from onbar.core.errors import DataError
from onbar.market.reading import source
from onbar.market.reading.delimited import table_of_text
from onbar.market.reading.encoding import as_utf8, encoding_doubted
from onbar.market.reading.json_tables import table_of_json
from onbar.market.reading.options import Options
from onbar.market.reading.table import Table, choose

_DEEPEST_NESTING = 3
_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*([\[\]{"]|-?[0-9.]+\s*,)|[\[{]\s*$)')
_FENCE = re.compile(rb"```\w*")
_COMMENT_LINES = re.compile(rb"(?:\s*+(?://|#)[^\r\n]*+){1,200}+")
_MARKUP_START = re.compile(rb"\s*<(\?xml|!doctype|html|table|head|body)", re.IGNORECASE)


def read_table(data: bytes, options: Options, max_bytes: int) -> Table:
    limit = source.unpack_limit(len(data), max_bytes)
    member = ""
    for _ in range(_DEEPEST_NESTING + 1):
        if (unpacked := source.decompress(data, limit)) is not None:
            data = unpacked
        elif data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not _is_workbook(archive := _open_zip(data)):
            member, data = _unzip(archive, options.symbol, limit)
        else:
            table = _read_unpacked(data, options, limit)
            return replace(table, symbol=member) if member else table
    raise DataError("it is an archive of archives; unpack it first")


def _read_unpacked(data: bytes, options: Options, limit: int) -> Table:
    symbol = options.symbol
    if data.startswith(b"PK\x03\x04"):
        from onbar.market.reading.workbook import table_of_workbook

        source.check_size(sum(info.file_size for info in _open_zip(data).infolist()), limit)
        return table_of_workbook(data, options)
    if data.startswith(b"PAR1"):
        from onbar.market.reading.frames import table_of_parquet

        return table_of_parquet(data, symbol, limit)
    if data.startswith((b"ARROW1", b"FEA1")):
        from onbar.market.reading.frames import table_of_feather

        return table_of_feather(data, symbol, limit)
    if data.startswith(b"DBN") and data[3:4] < b"\t":
        raise DataError("it is in Databento's binary DBN format; download or convert it as CSV")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise DataError("it is an old .xls workbook, or one with a password; save it as plain .xlsx or CSV")
    text, detected = as_utf8(data, options.encoding)
    with encoding_doubted(detected):
        return replace(_read_text(_without_fence(text), options), detected_encoding=detected)


def _read_text(text: bytes, options: Options) -> Table:
    if not text or text.isspace():
        raise DataError("the file is empty")
    if _MARKUP_START.match(text):
        raise DataError("it is a web page or XML, not a table of bars; download or export it as CSV")
    comments = _COMMENT_LINES.match(text)
    start = comments.end() if comments else 0
    if _JSON_START.match(text, start):
        return table_of_json(b"\n" * text.count(b"\n", 0, start) + text[start:], options)
    return table_of_text(text, options)


def _without_fence(text: bytes) -> bytes:
    """Text copied from a chat or a README. Its lines keep their numbers."""
    fence = _FENCE.match(text)
    return text[fence.end() :].rstrip().removesuffix(b"```") if fence else text


def _open_zip(data: bytes) -> zipfile.ZipFile:
    with source.damage_reported("zip or xlsx file"):
        return zipfile.ZipFile(io.BytesIO(data))


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    names = set(archive.namelist())
    if names & {"content.xml", "xl/workbook.bin", "Index/Document.iwa"}:
        raise DataError("it is a spreadsheet, but not an .xlsx one; save it as .xlsx or CSV")
    return "[Content_Types].xml" in names


def _unzip(archive: zipfile.ZipFile, symbol: str | None, limit: int) -> tuple[str, bytes]:
    """The member's content, and its name if it had to be chosen."""
    members = source.data_members(archive)
    if not members:
        raise DataError("the archive is empty")
    if len(members) == 1:
        return "", source.extract(archive, members[0], limit)
    stems = [PurePosixPath(name).stem for name in members]
    labels = stems if len(set(stems)) == len(stems) else members
    chosen = choose(labels, symbol, "files")
    return chosen, source.extract(archive, members[labels.index(chosen)], limit)
