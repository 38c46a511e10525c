"""`--on PROVIDER:SYMBOL` and `--last`: the one place where their values become bars."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from onbar.cli.terminal import console, plain
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.market import Bars
    from onbar.market.fetching.paged import Progress
    from onbar.market.reading.options import Options

Window = tuple[int | None, int | None]
"""The times of --from and --to."""

_ON = "Bars from a provider, such as binance:BTC/USDT or yahoo:SPY."


def _option(name: str, metavar: str, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel="Market data", show_default=False)


OnOption = Annotated[str | None, _option("--on", "PROVIDER:SYMBOL", f"{_ON} Default --tf: 1d.")]
OnOptions = Annotated[list[str] | None, _option("--on", "PROVIDER:SYMBOL", f"{_ON} Repeat it for more.")]
LastOption = Annotated[
    str | None, _option("--last", "SPAN", "How much of a provider's history to take, such as 30d or 2y.")
]


def refuse_unused_last(last: str | None) -> None:
    if last is not None:
        raise UsageError(
            "--last says how much to fetch, so it needs --on PROVIDER:SYMBOL; for a file, use --from"
        )


def fetch_market(market: str, options: "Options", last: str | None, window: Window = (None, None)) -> "Bars":
    """Without --last, the default span ends at --from, so that the window has its warm-up."""
    from onbar.market.fetching.fetch import default_span

    start, end = window
    if last is not None or start is None:
        return fetch_span(market, options, last=last, end=end)
    return fetch_span(market, options, start=start - default_span(options.tf or options.timeframe), end=end)


def fetch_beside(market: str, options: "Options", last: str | None, main: "Bars") -> "Bars":
    """A second symbol, which has the timeframe and the span of the main bars unless it is given its own."""
    from onbar.market import Timeframe
    from onbar.market.fetching.fetch import default_span

    tf = options.tf or options.timeframe or main.timeframe
    options, start, end = replace(options, tf=tf), int(main.time[0]), int(main.close_time[-1])
    if last is not None:
        return fetch_span(market, options, last=last, end=end)
    if Timeframe.parse(tf).ms > Timeframe.parse(main.timeframe).ms:
        # A short span holds too few of the longer bars to warm up on.
        start = min(start, end - default_span(tf))
    return fetch_span(market, options, start=start, end=end)


def fetch_span(
    market: str, options: "Options", *, last: str | None = None, start: int | None = None, end: int | None
) -> "Bars":
    from onbar.market.fetching import fetch_bars

    with _progress(market) as progress:
        bars = fetch_bars(
            market,
            options.tf,
            last=last,
            start=start,
            end=end,
            session=options.session,
            tz=options.tz,
            timeframe=options.timeframe,
            progress=progress,
        )
    return bars._with(symbol=options.symbol or bars.symbol, tick_size=options.tick_size or bars.tick_size)


@contextmanager
def _progress(market: str) -> Iterator["Progress"]:
    """A bar on standard error, where that is a terminal."""
    import rich.progress as widgets

    errors = console(stderr=True)
    title = widgets.RenderableColumn(plain(f"Fetching {market}"))
    columns = title, widgets.BarColumn(), widgets.TaskProgressColumn(), widgets.TimeRemainingColumn()
    with widgets.Progress(
        *columns, console=errors, transient=True, disable=not errors.is_terminal, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
