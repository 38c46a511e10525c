"""Decides which column is which."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market.columns import PRICES
from onbar.market.reading.header import DATE
from onbar.market.reading.names import names_a_date, symbol_rank, time_of
from onbar.market.reading.numeric_times import ROUNDED
from onbar.market.reading.options import Options
from onbar.market.reading.price_columns import price_columns
from onbar.market.reading.spellings import read_date, zone_in_name
from onbar.market.reading.stamps import NUMERIC
from onbar.market.reading.stated_columns import Stated, columns_chosen, stated_columns
from onbar.market.reading.table import Column, Table, as_text, differs, is_text, listed, sample

_CLOCK = re.compile(
    r"((1899-12-3[01]|1900-01-01|1970-01-01)[T ])?"
    r"(\d\d?[:.h]\d\d([:.]\d\d([.,:]\d+)?)?|\d\d?(?=\s?[AaPp]\.? ?[Mm]))\s*([-+A-Za-z].*)?"
)
_DOTTED = re.compile(r"\d\d?\.\d\d\.\d\d")
_INDEX_NAME = re.compile(r"|index|level_\d|__index_level_\d__|Unnamed: 0|None")
_BARE_CLOCK = re.compile(r"\d{1,6}|0?[.,]\d+")
_SHORT_CLOCK = re.compile(r"\d{1,6}")
_ZONED = re.compile(r".*:\d\d(\.\d+)? ?(Z|UTC|GMT.*|[-+]\d\d(:?\d\d)?)|\d{9,}(\.\d+)?")
_TIME_OF_DAY = re.compile(r"[T ](?!00:00(:00|$))\d\d?[:.-]?(\d\d|[AP]M)")
_TICKER = re.compile(r"(?!(TRUE|FALSE|NULL|NA|N/A)$)[\^/]?[A-Z][-A-Z\d./=_:!]+")
_DATE_DIGITS = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")
_EIGHT_DIGITS = re.compile(r"\d{8}.*")
_MERIDIEM = re.compile(r"[AaPp]\.?[Mm]\.?")
_ADVICE = "bars need a time and open, high, low and close columns, which --column ROLE=NUMBER can name"


@dataclass(frozen=True)
class Layout:
    time: int
    clock: int | None
    """A separate column for the time of day."""
    prices: list[int]
    symbol: int | None
    family: str = ""
    """What the prices' names have in common, such as "bid"."""
    volume: list[int] | None = None
    """The columns that --column adds up to the volume. Otherwise their values help to choose one later."""

    @property
    def columns(self) -> set[int | None]:
        return {self.time, self.clock, self.symbol, *self.prices}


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
    stated = stated_columns(table, options)
    if table.names is None:
        layout = _by_position(table, stated)
    else:
        family, prices = price_columns(table, table.names, stated, options.symbol, notices)
        taken = [*prices, *stated.get("volume", ()), *stated.get("symbol", ())]
        time, clock = _stated_times(table, stated) or _time_columns(
            table, table.names, taken, stated, options, notices
        )
        symbol = None if "symbol" in stated else _symbol_column(table, table.names, notices)
        layout = Layout(time, clock, prices, symbol, family)
    symbol = next(iter(stated.get("symbol", [layout.symbol])), None)
    return replace(layout, symbol=symbol, volume=stated.get("volume"))


def _symbol_column(table: Table, names: list[str], notices: list[Notice]) -> int | None:
    ranked = sorted(
        (rank, index) for index, name in enumerate(names) if (rank := symbol_rank(name)) is not None
    )
    # "T" is Polygon's ticker, but Binance's closing time.
    columns = [index for _, index in ranked] or [
        index
        for index, name in enumerate(names)
        if (name == "T" or _INDEX_NAME.fullmatch(name)) and _mostly(_TICKER, sample(table.columns[index]))
    ]
    if len(columns) > 1:
        # A ticker and a company's name divide the rows alike, so that choice changes no bar.
        counts = [len(set(sample(table.columns[index]))) for index in columns]
        if rivals := [index for index, count in zip(columns, counts, strict=True) if count > counts[0]]:
            notices.append(columns_chosen(table, "symbol", columns[0], rivals))
    return columns[0] if columns else None


def _stated_times(table: Table, stated: Stated) -> tuple[int, int | None] | None:
    """The time and its clock column, where --column leaves neither to be found."""
    if "time" not in stated:
        return None
    [time] = stated["time"]
    if "date" in stated:
        return stated["date"][0], time
    cells = sample(table.columns[time])
    is_clock = _mostly(_CLOCK, cells) or (_mostly(_SHORT_CLOCK, cells) and _has_other_dates(table, time))
    return None if is_clock else (time, None)


def _time_columns(
    table: Table, names: list[str], taken: list[int], stated: Stated, options: Options, notices: list[Notice]
) -> tuple[int, int | None]:
    taken = [*taken, *stated.get("time", ()), *stated.get("date", ())]
    cells = {index: sample(column) for index, column in enumerate(table.columns) if index not in taken}
    # Beside "t", a capital "T" is the closing time or the ticker.
    named = {
        index: found
        for index in cells
        if cells[index] and (found := time_of(names[index])) and not (names[index] == "T" and "t" in names)
    }
    clocks = [index for index in named if _mostly(_CLOCK, cells[index]) and not names_a_date(names[index])]
    dated = [index for index in named if index not in clocks and _holds_times(table, index, cells[index])]
    if not dated and "date" not in stated:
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
    if not dated and "date" not in stated:
        if "time" in stated:
            return stated["time"][0], None
        what, role = ("date", "date") if clocks else ("date or time", "time")
        raise DataError(f"found no {what} column among {listed(names)}; name it with --column {role}=NAME")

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

    def rivals(chosen: int, others: list[int]) -> list[int]:
        """Those that are named as plainly and say as much, and yet tell another time."""
        return [
            index
            for index in others
            if preference(index) == preference(chosen)
            and _spelling(cells[index]) == _spelling(cells[chosen])
            and differs(table, index, chosen)
        ]

    time = stated["date"][0] if "date" in stated else min(dated, key=preference)
    if "date" not in stated and (others := rivals(time, dated)):
        notices.append(columns_chosen(table, "time", time, others))
    if "time" in stated:
        return time, stated["time"][0]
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
    if clock is not None and (others := rivals(clock, clocks)):
        notices.append(columns_chosen(table, "time", clock, others))
    for index in (time, clock):
        if index in named and named[index].closing and not options.stamped_at_close:
            raise DataError(f"its only times, in {table.name(index)}, are closing times; pass --stamp close")
    return time, clock


def _spelling(cells: list[str]) -> str:
    """The form of a time. Two columns of one time in two forms, such as an epoch and text, are no rivals."""
    return re.sub(r"\d{1,2}", "0", cells[0]).replace("+", "-") if cells else ""


def _is_bare_clock(name: str, cells: list[str], dates: Column) -> bool:
    """Such as 93000. Beside daily bars, a small number is a weekday or a count, not an hour."""
    if names_a_date(name) or not _mostly(_BARE_CLOCK, cells):
        return False
    return _repeats(dates) or max(map(len, cells)) > 3


def _repeats(dates: Column) -> bool:
    top = sample(dates[:40])
    return len(set(top)) * 3 <= len(top) * 2


def _by_position(table: Table, stated: Stated) -> Layout:
    """With no header: a time, perhaps a clock time, then open, high, low and close."""
    cells = [sample(column) for column in table.columns]
    taken = {column for columns in stated.values() for column in columns}
    free = [index for index in range(len(cells)) if index not in taken]
    time = next((index for index in free if _holds_times(table, index, cells[index])), None)
    given = _stated_times(table, stated)
    time = given[0] if given else stated["date"][0] if "date" in stated else time
    if time is None:
        raise DataError(f"it has no header, and no column of dates or times; {_ADVICE}")
    following = cells[time + 1] if time + 1 < len(cells) else []
    # 093000 is a clock time where the dates repeat or it has a leading zero; otherwise it is a price.
    bare = all(cell.isdigit() for cell in following) and (
        _repeats(table.columns[time]) or any(re.match(r"0\d", cell) for cell in following)
    )
    spelled = _mostly(_CLOCK, following) and any(":" in cell for cell in following)
    clock = time + 1 if following and (spelled or bare) and time + 1 in free else None
    if "time" in stated:
        clock = given[1] if given else stated["time"][0]
    words = [
        index for index, some in enumerate(cells) if some and _mostly(re.compile(r"[\^/]?[A-Za-z].*"), some)
    ]
    rest = [
        index
        for index in free
        if index > (clock or time)
        and cells[index]
        and index not in words
        and not _holds_dates(table, index, cells[index])
    ]
    if len(rest) < sum(price not in stated for price in PRICES):
        raise DataError(
            f"it has no header, and only {len(rest)} columns of numbers after the time; {_ADVICE}"
        )
    prices = [stated[price][0] if price in stated else rest.pop(0) for price in PRICES]
    tickers = [index for index in words if index < min(prices) or _mostly(_TICKER, cells[index])]
    symbol = next((index for index in tickers if index != time), None)
    return Layout(time, clock, prices, symbol)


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
