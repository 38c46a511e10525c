"""Decides which column is which."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market.bars import PRICES
from onbar.market.reading.header import DATE
from onbar.market.reading.names import SIDES, names_a_date, price_of, symbol_rank, time_of
from onbar.market.reading.numeric_times import ROUNDED
from onbar.market.reading.options import Options
from onbar.market.reading.spellings import read_date, zone_in_name
from onbar.market.reading.stamps import NUMERIC
from onbar.market.reading.table import Column, Table, as_text, choose, is_text, listed, sample

_CLOCK = re.compile(
    r"((1899-12-3[01]|1900-01-01|1970-01-01)[T ])?"
    r"(\d\d?[:.h]\d\d([:.]\d\d([.,:]\d+)?)?|\d\d?(?=\s?[AaPp]\.? ?[Mm]))\s*([-+A-Za-z].*)?"
)
_DOTTED = re.compile(r"\d\d?\.\d\d\.\d\d")
_INDEX_NAME = re.compile(r"|index|level_\d|__index_level_\d__|Unnamed: 0|None")
_BARE_CLOCK = re.compile(r"\d{1,6}|0?[.,]\d+")
_ZONED = re.compile(r".*:\d\d(\.\d+)? ?(Z|UTC|GMT.*|[-+]\d\d(:?\d\d)?)|\d{9,}(\.\d+)?")
_TIME_OF_DAY = re.compile(r"[T ](?!00:00(:00|$))\d\d?[:.-]?(\d\d|[AP]M)")
_TICKER = re.compile(r"(?!(TRUE|FALSE|NULL|NA|N/A)$)[\^/]?[A-Z][-A-Z\d./=_:!]+")
_DATE_DIGITS = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")
_EIGHT_DIGITS = re.compile(r"\d{8}.*")
_MERIDIEM = re.compile(r"[AaPp]\.?[Mm]\.?")
_ADVICE = "bars need a time and open, high, low and close columns"


@dataclass(frozen=True)
class Layout:
    time: int
    clock: int | None
    """A separate column for the time of day."""
    prices: list[int]
    symbol: int | None
    family: str = ""
    """What the prices' names have in common, such as "bid"."""


def with_meridiem_joined(table: Table) -> Table:
    """Where "AM" and "PM" have a column of their own, moves them into the times before it."""
    for index in range(1, len(table.columns)):
        if is_text(table.columns[index]) and _mostly(_MERIDIEM, sample(table.columns[index], 9)):
            texts = map(as_text, table.columns[index - 1 : index + 1])
            joined = pc.binary_join_element_wise(*(text.cast(pa.string()) for text in texts), " ")
            if any(":" in cell for cell in sample(joined)):
                columns = [*table.columns[: index - 1], joined, *table.columns[index + 1 :]]
                names = table.names and [*table.names[:index], *table.names[index + 1 :]]
                return replace(table, names=names, columns=columns)
    return table


def find_layout(table: Table, options: Options, notices: list[Notice]) -> Layout:
    if table.names is None:
        return _by_position(table)
    family, prices = _price_columns(table.names, options.symbol, notices)
    time, clock = _time_columns(table, table.names, prices, options)
    symbols = [
        (rank, index) for index, name in enumerate(table.names) if (rank := symbol_rank(name)) is not None
    ]
    # "T" is Polygon's ticker, but Binance's closing time.
    symbols = symbols or [
        (0, index)
        for index, name in enumerate(table.names)
        if (name == "T" or _INDEX_NAME.fullmatch(name)) and _mostly(_TICKER, sample(table.columns[index]))
    ]
    return Layout(time, clock, prices, min(symbols)[1] if symbols else None, family)


def _price_columns(names: list[str], symbol: str | None, notices: list[Notice]) -> tuple[str, list[int]]:
    families: dict[str, dict[str, list[tuple[int, int]]]] = {}
    for index, name in enumerate(names):
        if found := price_of(name):
            families.setdefault(found.family, {}).setdefault(found.price, []).append((found.rank, index))
    whole = [family for family, prices in families.items() if len(prices) == 4]
    family = next((family for family in ("", *SIDES) if family in whole), None)
    if family is None and whole:
        unadjusted = [family for family in whole if "adj" not in family] or whole
        family = (
            unadjusted[0] if len(unadjusted) == 1 else choose([name.upper() for name in unadjusted], symbol)
        )
    chosen = _unrelated_prices(families, names) if family is None else families[family.lower()]
    prices = [min(chosen[price])[1] for price in PRICES]
    rivals = [
        price for price in PRICES if [rank for rank, _ in chosen[price]].count(min(chosen[price])[0]) > 1
    ]
    if rivals or (family in SIDES and len(whole) > 1):
        used = ", ".join(f'"{names[index]}" (column {index + 1})' for index in prices)
        notices.append(
            Notice("columns_chosen", f"several columns could be the prices; these were read: {used}")
        )
    return (family or "").lower(), prices


def _unrelated_prices(
    families: dict[str, dict[str, list[tuple[int, int]]]], names: list[str]
) -> dict[str, list[tuple[int, int]]]:
    """Such as "Open", "Day High", "Day Low", "Close (USD)". An adjusted close does not go with raw prices."""
    chosen: dict[str, list[tuple[int, int]]] = {}
    for family, prices in families.items():
        if "adj" not in family and family not in SIDES:
            for price, columns in prices.items():
                chosen.setdefault(price, []).extend((bool(family), index) for _, index in columns)
    if missing := [price for price in PRICES if price not in chosen]:
        raise DataError(f"found no {' or '.join(missing)} column among {listed(names)}; {_ADVICE}")
    return chosen


def _time_columns(
    table: Table, names: list[str], prices: list[int], options: Options
) -> tuple[int, int | None]:
    cells = {index: sample(column) for index, column in enumerate(table.columns) if index not in prices}
    # Beside "t", a capital "T" is the closing time or the ticker.
    named = {
        index: found
        for index in cells
        if cells[index] and (found := time_of(names[index])) and not (names[index] == "T" and "t" in names)
    }
    clocks = [index for index in named if _mostly(_CLOCK, cells[index]) and not names_a_date(names[index])]
    dated = [index for index in named if index not in clocks and _holds_times(table, index, cells[index])]
    if not dated:
        # 01.03.24 could be a clock time, but then there would be a date beside it.
        dated = [index for index in clocks if _mostly(_DOTTED, cells[index])][:1]
        clocks = [index for index in clocks if index not in dated]
    indexes = [index for index in cells if _INDEX_NAME.fullmatch(names[index])]
    dated += [index for index in indexes if _holds_dates(table, index, cells[index])]
    if not dated:
        unnamed = [index for index in cells if index not in named]
        dated = [index for index in unnamed if _holds_dates(table, index, cells[index])]
        dated = dated or [index for index in indexes if _mostly(_EIGHT_DIGITS, cells[index])]
    # A named column that holds no times is still read, for an error that shows a value.
    dated = dated or [index for index in named if index not in clocks]
    if not dated:
        what = "date" if clocks else "date or time"
        raise DataError(f"found no {what} column among {listed(names)}; {_ADVICE}")

    def preference(index: int) -> tuple[bool, ...]:
        rank, closing = named.get(index, (1, False))
        kind = table.columns[index].type
        zoned = (
            getattr(kind, "tz", None)
            or _mostly(_ZONED, cells[index])
            or zone_in_name(names[index]) is not None
        )
        timed = any(_TIME_OF_DAY.search(cell) for cell in cells[index])
        rounded = _mostly(ROUNDED, cells[index])
        return (
            rounded,
            closing > options.stamped_at_close,
            closing < options.stamped_at_close,
            rank > 0,
            rank > 1 and not zoned,
            not zoned,
            not timed,
        )

    time = min(dated, key=preference)
    clocks += [
        index
        for index in named
        if index not in dated and _is_bare_clock(names[index], cells[index], table.columns[time])
    ]
    clock = min(
        clocks,
        key=lambda index: (named[index].closing != options.stamped_at_close, named[index].rank),
        default=None,
    )
    for index in (time, clock):
        if index in named and named[index].closing and not options.stamped_at_close:
            raise DataError(f"its only times, in {table.name(index)}, are closing times; pass --stamp close")
    return time, clock


def _is_bare_clock(name: str, cells: list[str], dates: Column) -> bool:
    """Such as 93000. Beside daily bars, a small number is a weekday or a count, not an hour."""
    if names_a_date(name) or not _mostly(_BARE_CLOCK, cells):
        return False
    return _repeats(dates) or max(map(len, cells)) > 3


def _repeats(dates: Column) -> bool:
    top = sample(dates[:40])
    return len(set(top)) * 3 <= len(top) * 2


def _by_position(table: Table) -> Layout:
    """With no header: a time, perhaps a clock time, then open, high, low and close."""
    cells = [sample(column) for column in table.columns]
    time = next((index for index, some in enumerate(cells) if _holds_times(table, index, some)), None)
    if time is None:
        raise DataError(f"it has no header, and no column of dates or times; {_ADVICE}")
    following = cells[time + 1] if time + 1 < len(cells) else []
    # 093000 is a clock time where the dates repeat or it has a leading zero; otherwise it is a price.
    bare = all(cell.isdigit() for cell in following) and (
        _repeats(table.columns[time]) or any(re.match(r"0\d", cell) for cell in following)
    )
    spelled = _mostly(_CLOCK, following) and any(":" in cell for cell in following)
    clock = time + 1 if following and (spelled or bare) else None
    words = [
        index for index, some in enumerate(cells) if some and _mostly(re.compile(r"[\^/]?[A-Za-z].*"), some)
    ]
    rest = [
        index
        for index in range((clock or time) + 1, len(cells))
        if cells[index] and index not in words and not _holds_dates(table, index, cells[index])
    ]
    if len(rest) < 4:
        raise DataError(
            f"it has no header, and only {len(rest)} columns of numbers after the time; {_ADVICE}"
        )
    tickers = [index for index in words if index < rest[0] or _mostly(_TICKER, cells[index])]
    symbol = next((index for index in tickers if index != time), None)
    return Layout(time, clock, rest[:4], symbol)


def _holds_dates(table: Table, index: int, cells: list[str]) -> bool:
    kind = table.columns[index].type
    return bool(pa.types.is_timestamp(kind)) or sum(
        DATE.search(cell) is not None for cell in cells
    ) * 2 > len(cells)


def _holds_times(table: Table, index: int, cells: list[str]) -> bool:
    if _mostly(NUMERIC, cells):
        # Five digits are a spreadsheet's date, unless the table has a better one and these are HMMSS.
        digits = int(np.median([len(re.sub(r"[.,]\d*$|\D", "", cell)) for cell in cells]))
        return digits >= 8 or _mostly(ROUNDED, cells) or (digits == 5 and not _has_other_dates(table, index))
    return _holds_dates(table, index, cells) or (
        bool(cells)
        and (bool(re.match(r"\d{8}[T _-]", cells[len(cells) // 2])) or any(read_date(cells[len(cells) // 2])))
    )


def _has_other_dates(table: Table, index: int) -> bool:
    for other, column in enumerate(table.columns):
        cells = sample(column)
        # An epoch counts only right after it: further on, ten digits may be a volume.
        is_epoch = other == index + 1 and _mostly(_ZONED, cells)
        if other != index and (is_epoch or _holds_dates(table, other, cells) or _mostly(_DATE_DIGITS, cells)):
            return True
    return False


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return sum(pattern.fullmatch(cell) is not None for cell in cells) * 2 > len(cells)
