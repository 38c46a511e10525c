"""Chooses the open, high, low and close among a table's named columns."""

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market.columns import PRICES
from onbar.market.reading.names import SIDES, price_of
from onbar.market.reading.stated_columns import Stated, columns_chosen, option_for
from onbar.market.reading.table import Table, choose, differs, listed

_Candidates = dict[str, list[tuple[int, int]]]
"""For each price, the rank of each name that could be it, and that name's column."""


def price_columns(
    table: Table, names: list[str], stated: Stated, symbol: str | None, notices: list[Notice]
) -> tuple[str, list[int]]:
    """What the prices' names have in common, such as "bid", and the four columns."""
    wanted = [price for price in PRICES if price not in stated]
    families: dict[str, _Candidates] = {}
    taken = {column for columns in stated.values() for column in columns}
    for index, name in enumerate(names):
        if (found := price_of(name)) and index not in taken:
            families.setdefault(found.family, {}).setdefault(found.price, []).append((found.rank, index))
    whole = [family for family, prices in families.items() if set(wanted) <= set(prices)]
    # With close=AskClose, the other prices are the ask's too.
    hints = [
        found.family for price in PRICES if price in stated and (found := price_of(names[stated[price][0]]))
    ]
    family = next((family for family in (*hints, "", *SIDES) if family in whole or not wanted), None)
    if family is None and whole:
        unadjusted = [family for family in whole if "adj" not in family] or whole
        upper = [name.upper() for name in unadjusted]
        family = (upper[0] if len(upper) == 1 else choose(upper, symbol)).lower()
        whole = [other for other in whole if other == family or other not in unadjusted]
    candidates = _unrelated(families, names, wanted) if family is None else families.get(family, {})
    studies = _start_of_studies(names)
    chosen = {price: stated[price][0] for price in PRICES if price in stated}
    for price in wanted:
        chosen[price] = min(candidates[price], key=lambda each: (each[1] >= studies, each))[1]
    rivals = {}
    for price in wanted:
        others = candidates[price] + [
            each
            for other in whole
            if other != family and family not in hints
            for each in families[other][price]
        ]
        if found_rivals := [index for _, index in others if differs(table, index, chosen[price])]:
            rivals[price] = found_rivals
    if rivals:
        notices.append(_warning(table, chosen, rivals))
    return family or "", [chosen[price] for price in PRICES]


def _start_of_studies(names: list[str]) -> int:
    """A chart's export lists the bars first and then its studies, which may have an open of their own."""
    opens = [
        index
        for index, name in enumerate(names)
        # pandas renames a second "Open" to "Open.1".
        if (found := price_of(name)) and found.price == "open" and found.family in ("", "1")
    ]
    return opens[1] if len(opens) > 1 else len(names)


def _unrelated(families: dict[str, _Candidates], names: list[str], wanted: list[str]) -> _Candidates:
    """Such as "Open", "Day High", "Day Low", "Close (USD)". An adjusted close does not go with raw prices."""
    candidates: _Candidates = {}
    for family, prices in families.items():
        if "adj" not in family and family not in SIDES:
            for price, columns in prices.items():
                candidates.setdefault(price, []).extend((bool(family), index) for _, index in columns)
    if missing := [price for price in wanted if price not in candidates]:
        raise DataError(
            f"found no {' or '.join(missing)} column among {listed(names)}; bars need a time and open, "
            f"high, low and close columns, which you can name as in --column {missing[0]}=NAME"
        )
    return candidates


def _warning(table: Table, chosen: dict[str, int], rivals: dict[str, list[int]]) -> Notice:
    if len(rivals) == 1:
        [(price, others)] = rivals.items()
        return columns_chosen(table, price, chosen[price], others)
    used = ", ".join(f"{table.name(chosen[price])} (column {chosen[price] + 1})" for price in PRICES)
    options = " ".join(option_for(table, price, others[0]) for price, others in rivals.items())
    return Notice(
        "columns_chosen",
        f"several columns could be the prices; these were read: {used}; settle it with --column, "
        f"such as {options}",
    )
