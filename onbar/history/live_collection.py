"""One market's collection, kept equal to a run over its bars as those grow."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection

from onbar.core.definition import Definition
from onbar.core.diagnostics import Notice
from onbar.core.errors import OnbarError, UsageError
from onbar.core.manifest import Manifest, ParamValue
from onbar.history.alerts import Alert, alerts_of, capped
from onbar.history.delivery import Destination, queue_of
from onbar.market import Bars
from onbar.runtime import Event, Runtime
from onbar.runtime.stream import Stream
from onbar.store import Store
from onbar.store.alerts import add_alerts, first_start, has_other_source, record_source, record_start
from onbar.store.collections import EVENT_FIELDS, Collection, CollectionKey, events_between, load_collection
from onbar.store.staging import OvertakenError, Staging

_BARS_AT_ONCE = 5000
_row_of = attrgetter(*EVENT_FIELDS)
_EVENT, _BAR_TIME = EVENT_FIELDS.index("event"), EVENT_FIELDS.index("bar_time")


class WatchFailedError(OnbarError):
    """The definition is invalid, or failed on a bar. The bars that came with that one are not stored."""

    is_invalid = False

    @classmethod
    def of(cls, problems: Sequence[Any], *, is_invalid: bool = False) -> "WatchFailedError":
        error = cls("\n".join(f"{p.path}:{p.line}: " * bool(p.path and p.line) + p.message for p in problems))
        error.is_invalid = is_invalid
        return error


@dataclass(frozen=True)
class Setup:
    """What all the markets of a watch share."""

    store: Store
    runtime: Runtime
    definition: Definition
    id: str
    version: int
    source: str | None
    """Where an unpublished flow comes from."""
    params: dict[str, ParamValue]
    manifest: Manifest
    symbols: tuple[str, ...]
    columns: tuple[str, ...]
    timeframe: str
    tick_size: float | None
    destinations: list[Destination]
    warn: Callable[[Notice], object]
    started_at: int


class LiveCollection:
    def __init__(self, setup: Setup, name: str, symbol: str) -> None:
        """The store knows the market by `name`, and the definition by `symbol`."""
        self.key = CollectionKey(setup.id, setup.version, setup.params, name, setup.timeframe)
        self._setup, self._store, self._symbol = setup, setup.store, symbol
        self._base: Collection | None
        self.bars: Bars | None
        self.others: dict[str, Bars]
        self._base, self.bars, self.others = load_collection(setup.store, self.key) or (None, None, {})
        self._stream: Stream | None = None
        self._since, self._tick_size = setup.started_at, setup.tick_size
        self._told: set[Notice] = set()
        if base := self._base:
            if setup.source and has_other_source(setup.store, self.key.digest, setup.source):
                which = ["--version", str(setup.version), "--symbol", name, "--tf", setup.timeframe]
                raise UsageError(
                    f'the stored events of "{setup.id}" on {name} come from another folder, file or draft '
                    "of that name; rename this one, or give it its own --store. To delete those events "
                    f"and start over, run: {shlex.join(['onbar', 'forget', setup.id, *which])}"
                )
            if base.start > base.first_bar_time:
                raise UsageError(
                    f"the collection of {name} was made with --from; "
                    "collect it again with --replace and without it"
                )
            if setup.tick_size not in (None, base.tick_size):
                raise UsageError(
                    f"the collection of {name} has another tick size; "
                    "leave --tick-size out, or start over with onbar forget"
                )
            self._since = first_start(setup.store, self.key.digest, setup.started_at)
            self._tick_size = base.tick_size

    def update(
        self, bars: Bars, others: Mapping[str, Bars], *, is_revised: bool, late_until: int
    ) -> Iterator[Alert]:
        """Takes all the bars so far. Unless `is_revised`, they begin with the stored ones.

        Yields each alert once it is stored. Those known by `late_until` are late.
        """
        if self._base is None:
            self._tick_size = self._tick_size or bars.tick_size
        bars = bars._with(symbol=self._symbol, tick_size=self._tick_size)
        try:
            if self._base and (is_revised or self._missed_others(self._base, others)):
                yield from self._rewrite(bars, others, late_until)
                return
            kept = self._base.bars if self._base else 0
            if self._stream is None and not self._replays_alike(bars[:kept], others):
                self._rewrite(bars[:kept], others, None)
                self.warn(
                    "events_changed", "the stored bars give other events, which replace the stored ones"
                )
            for first in range(kept, len(bars), _BARS_AT_ONCE):
                yield from self._append(bars[: first + _BARS_AT_ONCE], first, others, late_until)
        except OvertakenError:
            raise UsageError(
                f"another watch, collect or forget changed the collection of {self.key.symbol}; start again"
            ) from None

    def warn(self, code: str, message: str) -> None:
        self._setup.warn(Notice(code, f"{self.key.symbol}: {message}"))

    def warn_once(self, notices: Sequence[Notice]) -> None:
        for notice in notices:
            if notice not in self._told:
                self._told.add(notice)
                self.warn(notice.code, notice.message)

    def close(self) -> None:
        if self._stream:
            self._stream.close()
            self._stream = None

    def _missed_others(self, base: Collection, others: Mapping[str, Bars]) -> bool:
        """Whether another symbol has a new bar that a stored bar should have seen."""
        new = [others[symbol][len(old) :] for symbol, old in self.others.items() if symbol in others]
        return any(len(bars) and bars.close_time[0] <= base.end for bars in new)

    def _restart(self, others: Mapping[str, Bars]) -> None:
        self.close()
        setup, key = self._setup, self.key
        self._stream = setup.runtime.stream(
            setup.definition,
            key.timeframe,
            key.params,
            symbol=self._symbol,
            resolver=self._store,
            others=others,
        )

    def _push(self, bars: Bars, others: Mapping[str, Bars]) -> list[Event]:
        assert self._stream is not None
        result = self._stream.push(bars, others)
        if result.status != "ok" or result.failures:
            raise WatchFailedError.of([*result.failures, *result.issues])
        self.warn_once(result.warnings)
        return result.events

    def _stored_rows(self, bars: Bars) -> list[tuple[Any, ...]]:
        assert self._base is not None
        return events_between(self._store, self._base, int(bars.time[0]), int(bars.time[-1]))

    def _replays_alike(self, bars: Bars, others: Mapping[str, Bars]) -> bool:
        """It does not after a folder or a draft was edited, or a time zone's rules were corrected."""
        self._restart(others)
        return all(
            list(map(_row_of, self._push(part, others))) == self._stored_rows(part) for part in _parts(bars)
        )

    def _append(self, bars: Bars, first: int, others: Mapping[str, Bars], late_until: int) -> list[Alert]:
        events = self._push(bars[first:], others)
        alerts = self._alerts(events, late_until)
        with Staging(self._store, self._planned(bars), self._base, extends=self._base is not None) as staging:
            staging.add_events(list(map(_row_of, events)))
            self._commit(staging, bars[first:], others, alerts)
        self.bars = bars
        return alerts

    def _rewrite(self, bars: Bars, others: Mapping[str, Bars], late_until: int | None) -> list[Alert]:
        """Alerts of the events that their bars did not have before, unless `late_until` is None."""
        assert self._base is not None
        self._restart(others)
        alerts: list[Alert] = []
        with Staging(self._store, self._planned(bars), self._base, extends=False) as staging:
            for part in _parts(bars):
                events = self._push(part, others)
                staging.add_events(list(map(_row_of, events)))
                if late_until is not None:
                    known = {(row[_BAR_TIME], row[_EVENT]) for row in self._stored_rows(part)}
                    new = [event for event in events if (event.bar_time, event.event) not in known]
                    alerts += self._alerts(new, max(late_until, self._base.end))
            self._commit(staging, bars, others, alerts)
        self.bars = bars
        return alerts

    def _alerts(self, events: Sequence[Event], late_until: int) -> list[Alert]:
        wanted = [event for event in events if event.known_at > self._since]
        alerts = alerts_of(self._store.tenant, self.key, wanted)
        return [alert | {"late": alert["known_at"] <= late_until} for alert in alerts]

    def _planned(self, bars: Bars) -> Collection:
        return Collection(
            **vars(self.key),
            start=int(bars.time[0]),
            end=int(bars.close_time[-1]),
            first_bar_time=int(bars.time[0]),
            last_bar_time=int(bars.time[-1]),
            bars=len(bars),
            events=0,
            manifest=self._setup.manifest,
            warmup=self._base.warmup if self._base else "all",
            tick_size=self._tick_size,
        )

    def _commit(self, staging: Staging, bars: Bars, others: Mapping[str, Bars], alerts: list[Alert]) -> None:
        tenant, digest, outgoing = self._store.tenant, self.key.digest, capped(alerts)

        def enqueue(connection: Connection) -> None:
            # A start that stores nothing, as with a misspelt symbol, does not count as the first.
            record_start(connection, tenant, digest, self._since)
            if self._setup.source:
                record_source(connection, tenant, digest, self._setup.source, self._since)
            for destination in self._setup.destinations:
                add_alerts(connection, tenant, queue_of(digest, destination), outgoing)

        staging.add_others(others, {symbol: len(each) for symbol, each in self.others.items()})
        self._base = staging.append(bars, enqueue)
        self.others = dict(others)


def _parts(bars: Bars) -> Iterator[Bars]:
    return (bars[first : first + _BARS_AT_ONCE] for first in range(0, len(bars), _BARS_AT_ONCE))
