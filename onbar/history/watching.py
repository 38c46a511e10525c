"""Runs a flow on bars as they close, and keeps both so that a restart goes on."""

import os
import re
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, TypedDict, Unpack

from onbar.core.definition import Definition
from onbar.core.diagnostics import Notice
from onbar.core.errors import OnbarError, UsageError
from onbar.core.manifest import PUBLISHED_ID_PATTERN, ParamValue
from onbar.history.alerts import Alert
from onbar.history.delivery import Delivery, Destination
from onbar.history.follower import Follower
from onbar.history.live_collection import Setup, WatchFailedError
from onbar.history.polling import Market
from onbar.history.silence import SilenceMonitor
from onbar.linker import load
from onbar.market import Bars, Timeframe
from onbar.market.columns import checked_tick_size
from onbar.market.fetching.fetch import default_span
from onbar.market.timeframe import DAY
from onbar.runtime import Runtime, default_runtime
from onbar.runtime.others import find_symbol
from onbar.store import Draft, Store, StoreError
from onbar.store.collections import UNPUBLISHED
from onbar.store.columns import now_ms

Watched = str | os.PathLike[str] | Definition | Draft
"""A published id, a folder or an entry file, or a draft. A text that could be an id is one."""


class WatchOptions(TypedDict, total=False):
    version: int | None
    others: Mapping[str, Market | Bars | Callable[[], Bars]] | None
    """The other symbols that the flow uses. A Market is polled."""
    destinations: Iterable[Destination]
    last: timedelta | None
    """How much history a first start fetches."""
    tick_size: float | None
    runtime: Runtime | None
    warn: Callable[[Notice], object]
    """It may be called from another thread."""
    clock: Callable[[], int]
    """The time in epoch milliseconds."""


def watch(
    store: Store,
    flow: Watched,
    markets: Iterable[Market],
    params: Mapping[str, ParamValue] | None = None,
    *,
    timeframe: str,
    stop: threading.Event | None = None,
    **options: Unpack[WatchOptions],
) -> Generator[Alert, None, None]:
    """Polls the markets, and yields each alert once it is stored, until `stop` is set.

    A market that cannot go on is dropped with the warning `watch_stopped`. The last one raises its error.
    """
    stop, clock = stop or threading.Event(), options.get("clock", now_ms)
    markets = list(markets) if isinstance(markets, Iterable) else []
    if not markets or not all(isinstance(market, Market) for market in markets):
        raise UsageError("watch takes a list of at least one Market; for your own Bars, use watch_bars")
    symbols: dict[str, str] = {}
    for market in markets:
        if (name := market.name or market.symbol) in symbols:
            raise UsageError(f'"{name}" is watched twice')
        symbols[name] = market.symbol
    with _following(store, flow, symbols, params, timeframe, options) as followers:
        running = dict(zip(followers, markets, strict=True))
        while not stop.is_set():
            follower = min(running, key=lambda each: each.due)
            if (wait := follower.due - clock()) > 0:
                stop.wait(wait / 1000)
                continue
            try:
                yield from follower.poll(running[follower], clock())
            except OnbarError as error:
                del running[follower]
                if not running or follower.live.bars is None or isinstance(error, StoreError):
                    raise
                follower.live.close()
                follower.live.warn("watch_stopped", f"it is not watched any more: {error}")


def watch_bars(
    store: Store,
    flow: Watched,
    feed: Iterable[Bars],
    params: Mapping[str, ParamValue] | None = None,
    *,
    symbol: str,
    timeframe: str,
    **options: Unpack[WatchOptions],
) -> Generator[Alert, None, None]:
    """As `watch`, on one market whose closed bars the caller gives, until they end."""
    clock = options.get("clock", now_ms)
    with (
        _following(store, flow, {symbol: symbol}, params, timeframe, options) as (follower,),
        SilenceMonitor(follower.live, clock) as monitor,
    ):
        for bars in monitor.follow([feed] if isinstance(feed, Bars) else feed):
            yield from follower.take(bars, clock())


@contextmanager
def _following(
    store: Store,
    flow: Watched,
    symbols: Mapping[str, str],
    params: Mapping[str, ParamValue] | None,
    timeframe: str,
    options: WatchOptions,
) -> Iterator[list[Follower]]:
    for name in options.keys() - WatchOptions.__annotations__.keys():
        raise UsageError(f'there is no option "{name}"; there are {", ".join(WatchOptions.__annotations__)}')
    setup = _setup(store, flow, params, timeframe, options)
    others = {symbol: _other(options.get("others") or {}, symbol) for symbol in setup.symbols}
    history_ms = _history_ms(setup, options.get("last"))
    followers = [Follower(setup, name, symbol, others, history_ms) for name, symbol in symbols.items()]
    with ExitStack() as stack:
        for destination in setup.destinations:
            delivery = Delivery(store, destination, [each.live.key.digest for each in followers], setup.warn)
            delivery.start()
            stack.callback(delivery.finish)
        for follower in followers:
            stack.callback(follower.live.close)
        yield followers


def _setup(
    store: Store,
    flow: Watched,
    params: Mapping[str, ParamValue] | None,
    timeframe: str,
    options: WatchOptions,
) -> Setup:
    started_at = options.get("clock", now_ms)()
    definition, version = _definition(store, flow, options.get("version"))
    runtime = options.get("runtime") or default_runtime()
    derived = runtime.derive(definition, params, resolver=store)
    if not derived.ok or derived.manifest is None:
        raise WatchFailedError.of(
            [issue for issue in derived.issues if issue.severity == "error"], is_invalid=True
        )
    if derived.manifest.kind != "flow":
        raise UsageError(f'"{definition.name}" is an indicator, which has no events to watch')
    return Setup(
        store=store,
        runtime=runtime,
        definition=definition,
        id=definition.name,
        version=version,
        source=_source(flow) if version == UNPUBLISHED else None,
        params=dict(derived.params),
        manifest=derived.manifest,
        symbols=derived.symbols,
        columns=derived.columns,
        timeframe=str(Timeframe.parse(timeframe)),
        tick_size=checked_tick_size(options.get("tick_size")),
        destinations=list({each.digest: each for each in options.get("destinations", ())}.values()),
        warn=options.get("warn", lambda notice: warnings.warn(notice.message, stacklevel=2)),
        started_at=started_at,
    )


def _definition(store: Store, flow: Watched, version: int | None) -> tuple[Definition, int]:
    if isinstance(flow, str) and re.fullmatch(PUBLISHED_ID_PATTERN, flow):
        version = store.version(flow, version).version
        definition = store.resolve(flow, version)
        assert definition is not None
        return definition, version
    if version is not None:
        raise UsageError("only a published flow has versions")
    return flow.definition if isinstance(flow, Draft) else load(flow), UNPUBLISHED


def _source(flow: Watched) -> str:
    """What an edit leaves the same, and two flows of one name do not share."""
    if isinstance(flow, Draft):
        return "draft"
    if not isinstance(flow, str | os.PathLike):
        return "definition"
    path = Path(flow).expanduser().resolve()
    # A folder and its entry file are one flow.
    return (path.parent if path.stem == "main" and path.is_file() else path).as_uri()


def _other(given: Mapping[str, Any], symbol: str) -> Market | Bars:
    source = find_symbol(given, symbol)
    source = source() if callable(source) else source
    if not isinstance(source, Market | Bars):
        raise UsageError(
            f'the flow uses the symbol "{symbol}"; give its bars with --with {symbol}=PROVIDER:SYMBOL, '
            "or in Python as a Market or Bars in others"
        )
    return source


def _history_ms(setup: Setup, last: timedelta | None) -> int:
    if last is not None:
        return last // timedelta(milliseconds=1)
    # A stock trades in a fifth of the week's hours.
    length, manifest = Timeframe.parse(setup.timeframe), setup.manifest
    return max(default_span(length), 6 * manifest.warmup_bars * length.ms, 2 * manifest.warmup_days * DAY)
