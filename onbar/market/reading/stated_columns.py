"""The columns that the user named with --column, and the warning that asks for that option."""

from collections.abc import Sequence

from onbar.core.diagnostics import Notice, did_you_mean
from onbar.core.errors import DataError
from onbar.market.reading.options import Options
from onbar.market.reading.table import Table, listed, matching, quoted

Stated = dict[str, list[int]]
"""Each role's columns. A sum has several, and "none" has none."""


def stated_columns(table: Table, options: Options) -> Stated:
    stated = {role: _columns(table, role, name) for role, name in options.column_names.items()}
    if len(stated.get("time", ())) == 2 and "date" not in stated:
        stated["date"] = [stated["time"].pop(0)]
    for role, columns in stated.items():
        if len(columns) > 1 and role != "volume":
            raise DataError(f"--column {role} takes one column; only volume=A+B and time=DATE+CLOCK add up")
    return stated


def columns_chosen(table: Table, role: str, chosen: int, others: Sequence[int]) -> Notice:
    """The warning that `others` could have filled the role as well."""
    rest = " or ".join(_described(table, column) for column in others[:5])
    return Notice(
        "columns_chosen",
        f"several columns could be the {role}: {_described(table, chosen)} was read, not {rest}; "
        f"settle it with {option_for(table, role, chosen)} or {option_for(table, role, others[0])}",
    )


def option_for(table: Table, role: str, column: int) -> str:
    """The option that names this column, in a form that is safe to paste into a shell."""
    name = _unique_name(table, column)
    if name is None or len(name) > 40 or not all(each.isalnum() or each in " _./()<>-" for each in name):
        return f"--column {role}={column + 1}"
    return f"--column {role}={name}" if name.replace("_", "").isalnum() else f'--column "{role}={name}"'


def _unique_name(table: Table, column: int) -> str | None:
    name = table.names[column] if table.names else ""
    return name if name and table.names and table.names.count(name) == 1 else None


def _described(table: Table, column: int) -> str:
    repeated = table.names and table.names[column] and _unique_name(table, column) is None
    return f"{table.name(column)} (column {column + 1})" if repeated else table.name(column)


def _columns(table: Table, role: str, text: str) -> list[int]:
    if text not in (table.names or ()):
        if text.lower() == "none" and role in ("volume", "symbol"):
            return []
        if "+" in text:
            return [_column(table, role, part.strip()) for part in text.split("+")]
    return [_column(table, role, text)]


def _column(table: Table, role: str, name: str) -> int:
    names, width = table.names or [], len(table.columns)
    same = matching(names, name) if name else []
    found = [index for index, each in enumerate(names) if each in same and each]
    if len(found) == 1:
        return found[0]
    if found:
        places = " and ".join(str(index + 1) for index in found[:12])
        raise DataError(
            f"--column {role}: columns {places} are each called {quoted(name)}; "
            f"give its number, as in --column {role}={found[0] + 1}"
        )
    if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= width:
        return int(name) - 1
    if not names:
        raise DataError(f"--column {role}: it has no header, so give a column's number, from 1 to {width}")
    repair = did_you_mean(name, names[:5000]) or f"give one of those, or its number from 1 to {width}"
    raise DataError(f"--column {role}: {quoted(name)} is not among its columns: {listed(names)}; {repair}")
