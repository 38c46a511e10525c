"""Numbers as people write them: 1,234.5 and 1.234,5, $12, 29.2K. Each becomes the nearest float."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from onbar.core.diagnostics import Notice
from onbar.market.columns import Values
from onbar.market.reading.table import Column, Mask, Table, as_text, in_one_piece, is_text, matches, sample

_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USDT?|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY|HKD|kr\.?|zł|Rs\.?)"
_TIDYING = (
    ("[−–]", "-"),
    (r"^\((.*)\)$", r"-\1"),
    (rf"^([-+]?){_CURRENCY} *", r"\1"),
    (rf" *{_CURRENCY}$", ""),
    (r"^([\d.,]+)-$", r"-\1"),
    (r"^\+", ""),
    (r"[ '’](\d\d\d)", r"_\1"),
    (r"(\d) ?[kK]$", r"\1e3"),
    (r"(\d) ?[mM]$", r"\1e6"),
    (r"(\d) ?[bB]n?$", r"\1e9"),
)
_PLAIN = r"^-?[\d.,]*$"
PROVES_A_POINT = re.compile(r"-?(\d*\.(\d{1,2}|\d{4,})|(0|\d{4,})\.\d+)")
_MISSING = r"(?i)^(|null|none|nil|nan|nat|n/?a|n\.a\.|<na>|#n/a|#nv|\\n|\.|[-–—]+)$"
_TOP_ROWS = 2000
_JUMP = 50
_MARK_NAMES = {".": "point", ",": "comma"}


def _written_with(mark: str) -> str:
    decimal, group = re.escape(mark), "[_,]" if mark == "." else "[_.]"
    # Indian numbers group digits in twos: 12,34,567.
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d\d\d)+|[1-9]\d?(?:{group}\d\d)+{group}\d\d\d"
    return rf"^-?(?:(?:{whole})(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][-+]?\d+)?$"


def is_missing(column: Column) -> Mask:
    return matches(as_text(column), _MISSING)


class NumberReader:
    """Reads a table's numbers, with NaN for a cell that holds none.

    "1,234" alone can be read two ways, so the columns that are read together share a decimal mark, and
    those that do not show theirs borrow it from the table's other columns.
    """

    def __init__(self, table: Table, stated: str | None, mark: str | None = None) -> None:
        self._table = table
        self._stated = stated
        self.mark = mark
        """The decimal mark that earlier columns turned out to have."""
        self.notices: list[Notice] = []

    def read(self, indexes: Sequence[int]) -> list[Values]:
        columns = [self._table.columns[index] for index in indexes]
        # With --column, one column may fill several roles.
        distinct = dict(zip(indexes, columns, strict=True))
        if (quick := self._read_plain(distinct)) is not None:
            return [quick[list(distinct).index(index)] for index in indexes]
        texts = {index: _tidied(self._table.columns[index]) for index in indexes if not self._is_typed(index)}
        mark = self._stated or self._mark_of(texts)
        return [
            _parse(texts[index], mark) if index in texts else _floats(column)
            for index, column in zip(indexes, columns, strict=True)
        ]

    def _is_typed(self, index: int) -> bool:
        kind = self._table.columns[index].type
        return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind))

    def _read_plain(self, columns: dict[int, Column]) -> list[Values] | None:
        """The usual case, at full speed: whole numbers, or points that are plainly decimal."""
        if self._stated == "," or not all(map(is_text, columns.values())):
            return None
        cells = [cell for column in columns.values() for cell in sample(column)]
        if all(map(str.isdigit, cells)):
            # Epochs and volumes parse faster as integers, which have no decimal mark to decide.
            with suppress(pa.ArrowInvalid):
                return [_floats(column.cast(pa.int64())) for column in columns.values()]
        try:
            # A failing cast still goes through every cell, so a sample is tried first.
            _floats(pa.array(cells, pa.string()))
            values = [_floats(column) for column in columns.values()]
        except pa.ArrowInvalid:
            return None
        if self._stated or self.mark == "." or any(map(PROVES_A_POINT.fullmatch, cells)):
            self.mark = "."
            return values
        if not any(pc.any(pc.match_substring(column, ".")).as_py() for column in columns.values()):
            return values
        # With no jump in size, as from 998 to 1.001, the top rows decide as all of them would.
        if all(0 < column.max() < _JUMP * column.min() for column in values):
            top = {index: _tidied(column[:_TOP_ROWS]) for index, column in columns.items()}
            return values if self._mark_of(top) == "." else None
        return None

    def _mark_of(self, texts: dict[int, Column]) -> str:
        shown = _marks_shown(texts)
        if len(shown) == 2:
            rarer, usual = sorted(shown, key=lambda mark: sum(mask.sum() for mask in shown[mark].values()))
            index, faulty = next(iter(shown[rarer].items()))
            problem = f"has a decimal {_MARK_NAMES[rarer]}, where other rows have a {_MARK_NAMES[usual]}"
            raise self._table.fault(index, faulty, f"{problem}; make them alike")
        if shown:
            self.mark = next(iter(shown))
            return self.mark
        for index, text in texts.items():
            if (marked := matches(text, r"^-?\d+[.,]\d\d\d(e\d)?$")).any():
                self.mark = self.mark or self._mark_from_elsewhere(index, text, marked)
                return self.mark
        return "."

    def _mark_from_elsewhere(self, index: int, text: Column, marked: Mask) -> str:
        table = self._table
        seen = "," if "," in table.cell(index, int(marked.argmax())) else "."
        other = "." if seen == "," else ","
        top = {at: _tidied(column[:_TOP_ROWS]) for at, column in enumerate(table.columns) if is_text(column)}
        shown = _marks_shown(top)
        if len(shown) == 1:
            return next(iter(shown))
        # Beside 998 and 999, 1.001 is a thousand and one. Beside 149 and 151, 150,125 is not.
        values = np.abs(_parse(text, seen))
        whole = values[~marked & (values > 0)]
        if len(whole):
            return other if whole.max() > _JUMP * values[marked].min() else seen
        if seen == "." and table.separator != ";":
            return "."
        if table.separator != ";":
            problem = (
                "has a comma that may mark decimals or thousands; say --decimal comma or --decimal point"
            )
            raise table.fault(index, marked, problem)
        message = (
            f"the {_MARK_NAMES[seen]} in {table.cell(index, int(marked.argmax()))} (row "
            f"{table.rows[marked.argmax()]}) was read as a decimal mark; if it marks thousands, "
            f"pass --decimal {_MARK_NAMES[other]}"
        )
        self.notices.append(Notice("decimal_assumed", message))
        return seen


def _marks_shown(texts: dict[int, Column]) -> dict[str, dict[int, Mask]]:
    """For each decimal mark, the cells that can be read with that one only."""
    shown: dict[str, dict[int, Mask]] = {}
    for index, text in texts.items():
        point, comma = matches(text, _written_with(".")), matches(text, _written_with(","))
        for mark, only in ((".", point & ~comma), (",", comma & ~point)):
            if only.any():
                shown.setdefault(mark, {})[index] = only
    return shown


def _tidied(column: Column) -> Column:
    text = as_text(column)
    decorated = ~matches(text, _PLAIN)
    if not decorated.any():
        return text
    mask = pa.array(decorated)
    # NFKC turns full-width digits into plain ones, and every kind of space into " ". It would make 2 of ².
    cells = pc.utf8_normalize(pc.replace_substring_regex(text.filter(mask), r"\p{No}", "?"), "NFKC")
    for pattern, replacement in _TIDYING:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return pc.replace_with_mask(in_one_piece(text), mask, in_one_piece(cells))


def _parse(text: Column, mark: str) -> Values:
    digits = pc.if_else(pc.match_substring_regex(text, _written_with(mark)), text, None)
    for group in ("_", "," if mark == "." else "."):
        digits = pc.replace_substring(digits, group, "")
    return _floats(pc.replace_substring(digits, ",", ".") if mark == "," else digits)


def _floats(column: Column) -> Values:
    # pyarrow's cast from decimal is not always the nearest float; its cast from text is.
    exact = column.cast(pa.string()) if pa.types.is_decimal(column.type) else column
    floats = exact.cast(pa.float64(), safe=False)
    chunks = floats.chunks if isinstance(floats, pa.ChunkedArray) else [floats]
    return np.concatenate([np.empty(0), *(chunk.to_numpy(zero_copy_only=False) for chunk in chunks)])
