"""Types for the columns of a CSV file whose top rows are clean, so that pyarrow can parse them as it reads.

Each type gives the value that the text would. If any later cell does not fit, the file is read as text.
"""

import re
from collections.abc import Sequence

import pyarrow as pa

from onbar.market.reading.names import price_of, time_of, volume_rank
from onbar.market.reading.numbers import PROVES_A_POINT

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d"
_TIMES = (
    (re.compile(r"[0-9]{9,19}"), pa.int64()),
    (re.compile(_ISO), pa.timestamp("ms")),
    (re.compile(rf"{_ISO}(Z|[-+]\d\d:\d\d)"), pa.timestamp("ms", "UTC")),
)


def clean_types(names: Sequence[str], top: Sequence[Sequence[str]]) -> dict[int, pa.DataType]:
    if not top or any(len(row) != len(names) for row in top):
        return {}
    cells = list(zip(*top, strict=True))
    prices = [index for index, name in enumerate(names) if price_of(name)]
    numbers = prices + [index for index, name in enumerate(names) if volume_rank(name, "", "") is not None]
    plain = all(_NUMBER.fullmatch(cell) for index in numbers for cell in cells[index])
    if not plain or not any(PROVES_A_POINT.fullmatch(cell) for index in prices for cell in cells[index]):
        return {}
    types = dict.fromkeys(numbers, pa.float64())
    # Several time columns stay text, since their spellings help to choose among them.
    if len(times := [index for index, name in enumerate(names) if time_of(name)]) == 1:
        for form, kind in _TIMES:
            if all(map(form.fullmatch, cells[times[0]])):
                types[times[0]] = kind
    return types
