"""Runs a published flow on bars as they close, and keeps both so that a restart goes on."""

import hashlib
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy import Connection

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError, OnbarError, UsageError
from onbar.core.manifest import ParamValue
from onbar.history.webhook import Delivery, Webhook
from onbar.market import Bars, Timeframe
from onbar.market.timeframe import format_time
from onbar.runtime import Result, Runtime, default_runtime
from onbar.store import Store
from onbar.store.alerts import add_alerts, first_start
from onbar.store.collections import EVENT_FIELDS, Collection, CollectionKey, load_collection
from onbar.store.columns import now_ms
from onbar.store.staging import OvertakenError, Staging

_BARS_AT_ONCE = 5000
_VALUES = ("open", "high", "low", "close", "volume")


class WatchFailedError(OnbarError):
    """The definition failed on a bar. The bars that came with that one are not stored."""


def watch(
    store: Store,
    id: str,
    feed: Iterable[Bars],
    params: Mapping[str, ParamValue] | None = None,
    *,
    symbol: str,
    timeframe: str,
    version: int | None = None,
    webhooks: Iterable[Webhook] = (),
    runtime: Runtime | None = None,
    warn: Callable[[Notice], object] = lambda notice: warnings.warn(notice.message, stacklevel=2),
    now: int | None = None,
) -> Generator[dict[str, Any], None, None]:
    """Yields each alert once it is stored. `now` is the time of this start, by default the clock's."""
    now = now_ms() if now is None else now
    published = store.version(id, version)
    definition = store.resolve(id, published.version)
    assert definition is not None
    runtime = runtime or default_runtime()
    derived = runtime.derive(definition, params, resolver=store)
    if derived.manifest is None or derived.manifest.kind != "flow":
        raise UsageError(f'"{id}" is not a valid flow at these params, so it has no events to watch')
    if derived.symbols or derived.columns:
        raise UsageError(f'"{id}" uses other symbols or extra columns, which a watch cannot be given')
    key = CollectionKey(id, published.version, dict(derived.params), symbol, str(Timeframe.parse(timeframe)))
    base, stored, _ = load_collection(store, key) or (None, None, None)
    if base and base.start > base.first_bar_time:
        raise UsageError(
            "this collection was made with --from; collect it again with --replace and without it"
        )
    since = first_start(store, key.digest, now)
    deliveries = [
        Delivery(store, each, key.digest, warn) for each in {w.digest: w for w in webhooks}.values()
    ]

    def enqueue(alerts: list[dict[str, Any]], connection: Connection) -> None:
        for delivery in deliveries:
            add_alerts(connection, store.tenant, delivery.queue, alerts)

    with ExitStack() as stack:
        for delivery in deliveries:
            delivery.start()
            stack.callback(delivery.finish)
        tick = base.tick_size if base else None
        live = stack.enter_context(
            runtime.stream(definition, timeframe, key.params, symbol=symbol, resolver=store, tick_size=tick)
        )
        if base and stored is not None:
            replayed = sum(len(_checked(live.push(part)).events) for part in _parts(stored))
            if replayed != base.events:
                raise DataError("the stored bars give other events than are stored; collect with --replace")
        for bars in (part for given in feed for part in _parts(_unseen(given, stored))):
            result = _checked(live.push(bars))
            for notice in result.warnings:
                warn(notice)
            first, last, end = int(bars.time[0]), int(bars.time[-1]), int(bars.close_time[-1])
            planned = base or Collection(
                **vars(key),
                start=first,
                end=end,
                first_bar_time=first,
                last_bar_time=last,
                bars=0,
                events=0,
                manifest=derived.manifest,
                tick_size=bars.tick_size,
            )
            planned = replace(planned, end=end, last_bar_time=last, bars=planned.bars + len(bars))
            about = {"flow": id, "version": key.version, "symbol": symbol, "timeframe": key.timeframe}
            alerts = [
                {"id": _id(store, key, event.bar_time, n), "late": event.known_at <= now, **about}
                | event.to_dict()
                for n, event in enumerate(result.events, planned.events)
                if event.known_at > since
            ]
            try:
                with Staging(store, planned, base, extends=base is not None) as staging:
                    staging.add_events([tuple(getattr(e, f) for f in EVENT_FIELDS) for e in result.events])
                    base = staging.append(bars, partial(enqueue, alerts))
            except OvertakenError:
                raise UsageError("another watch or collect changed this collection; start again") from None
            yield from alerts


def _id(store: Store, key: CollectionKey, bar_time: int, position: int) -> str:
    return (
        "evt_"
        + hashlib.sha256(f"{store.tenant}:{key.digest}:{bar_time}:{position}".encode()).hexdigest()[:32]
    )


def _parts(bars: Bars) -> list[Bars]:
    return [bars[first : first + _BARS_AT_ONCE] for first in range(0, len(bars), _BARS_AT_ONCE)]


def _checked(result: Result) -> Result:
    if result.status != "ok" or result.failures:
        problems: list[Any] = [*result.failures, *result.issues]
        raise WatchFailedError("\n".join(f"{each.path}:{each.line}: {each.message}" for each in problems))
    return result


def _unseen(bars: Bars, stored: Bars | None) -> Bars:
    """Those after the stored ones. A revised bar is refused, since the stored events rest on the old one."""
    if stored is None:
        return bars
    first = int(np.searchsorted(bars.time, stored.time[0]))
    stop = int(np.searchsorted(bars.time, stored.time[-1], side="right"))
    at = np.searchsorted(stored.time, bars.time[first:stop])
    for name in ("time", *_VALUES):
        old, new = getattr(stored, name)[at], getattr(bars, name)[first:stop]
        if (changed := np.flatnonzero(~np.isclose(old, new, rtol=0, atol=0, equal_nan=True))).size:
            when = format_time(int(bars.time[first + changed[0]]))
            raise DataError(f"the bar of {when} differs from the stored bars; collect them with --replace")
    return bars[stop:]
