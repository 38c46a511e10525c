"""Plain tables."""

from collections.abc import Sequence

from rich.text import Text

from onbar.cli.terminal import console, plain

_LEAST_LAST_COLUMN = 30


def print_table(head: Sequence[str], rows: Sequence[Sequence[object]], cut_last: bool = False) -> None:
    """Not a Rich table, which would cut digits off on a narrow terminal. Numbers are set to the right."""
    out = console()
    is_number = [any(type(row[column]) in (int, float) for row in rows) for column in range(len(head))]
    lines = [
        [plain(name, "dim") for name in head],
        *([plain(_shown(value)) for value in row] for row in rows),
    ]
    widths = [max(cell.cell_len for cell in column) for column in zip(*lines, strict=True)]
    if cut_last and out.is_terminal:
        widths[-1] = max(_LEAST_LAST_COLUMN, out.width - sum(widths[:-1]) - 2 * len(widths))
    for cells in lines:
        for cell, width, to_right in zip(cells, widths, is_number, strict=True):
            cell.truncate(width, overflow="ellipsis")
            (cell.pad_left if to_right else cell.pad_right)(width - cell.cell_len)
        line = Text("  ").join(cells)
        line.rstrip()
        out.print(line)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
