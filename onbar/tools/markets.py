"""The markets that a toolbox can chart and dry-run on."""

import logging
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from onbar.core.errors import DataError, OnbarError, UsageError
from onbar.market import DEFAULT_PRESET, PRESETS, Bars, preset
from onbar.market.columns import concatenated
from onbar.market.presets import preset_symbols
from onbar.tools.results import no_such

MarketSource = Bars | Callable[[], Bars]
_log = logging.getLogger(__name__)


def preset_markets() -> dict[str, MarketSource]:
    """The default one first."""
    return {name: partial(preset, name) for name in (DEFAULT_PRESET, *PRESETS)}


class Markets:
    """Bars by name, which toolboxes may share. A function is called when its bars are first needed.

    It is safe from threads. After a change, each open preview that reads the market runs again.
    """

    def __init__(self, sources: Mapping[str, MarketSource] | None = None) -> None:
        self._sources = preset_markets() if sources is None else dict(sources)
        if not self._sources:
            raise UsageError("a toolbox needs at least one market")
        self.descriptions = {name: _describe(name, source) for name, source in self._sources.items()}
        self.serial = 0
        """Grows with every change."""
        self._changed_at: dict[str, int] = {}
        self._added_at = 0
        self._loaded: dict[str, Bars] = {}
        self._lock = threading.Lock()
        self._turns = {name: threading.RLock() for name in self._sources}
        self._listeners: dict[object, Callable[[], object]] = {}

    def add(self, name: str, source: MarketSource) -> None:
        """Offers one more, under a name that is not taken."""
        if name in self._sources:
            raise UsageError(f'there is already a market "{name}"')
        self.set(name, source)

    def set(self, name: str, source: MarketSource) -> None:
        """Adds a market, or replaces its bars."""
        if not callable(source):
            _checked(name, source)
        with self._turns.setdefault(name, threading.RLock()):
            self._replace(name, source, None)
        self._announce()

    def append(self, name: str, bars: Bars) -> None:
        """Adds closed bars after the market's last."""
        with self._turns[self.check(name)]:
            longer, source = _appended(name, self.bars(name), _checked(name, bars)), self._sources[name]
            self._replace(name, source if callable(source) else longer, longer)
        self._announce()

    def refresh(self, name: str) -> None:
        """Calls the market's function again. If that raises, the bars stay as they were."""
        with self._turns[self.check(name)]:
            source = self._sources[name]
            if not callable(source):
                raise UsageError(f'the market "{name}" has no function to call; give its new bars to set()')
            self._replace(name, source, _checked(name, source()))
        self._announce()

    def watch(self, listener: Callable[[], object]) -> Callable[[], object]:
        """`listener` is called after each change, on its thread. Returns the function that ends it."""
        token = object()
        self._listeners[token] = listener
        return lambda: self._listeners.pop(token, None)

    def changed_since(self, serial: int, names: Iterable[str]) -> bool:
        """Whether a run that read these names or symbols at that `serial` could now read other bars."""
        return self._added_at > serial or any(self._changed_at.get(name, 0) > serial for name in names)

    def check(self, name: str) -> str:
        if name not in self._sources:
            raise UsageError(no_such("market", str(name), self._sources))
        return name

    def bars(self, name: str) -> Bars:
        if (bars := self._loaded.get(self.check(name))) is not None:
            return bars
        with self._turns[name]:
            if name not in self._loaded:
                source = self._sources[name]
                self._loaded[name] = _checked(name, source() if callable(source) else source)
            return self._loaded[name]

    def _replace(self, name: str, source: MarketSource, loaded: Bars | None) -> None:
        with self._lock:
            before, serial = self._sources.get(name), self.serial + 1
            # Another thread may be reading these two, so they are replaced, not changed.
            self._sources = {**self._sources, name: source}
            self.descriptions = {**self.descriptions, name: _describe(name, source)}
            if loaded is None:
                self._loaded.pop(name, None)
            else:
                self._loaded[name] = loaded
            symbols = [each.symbol for each in (before, source) if isinstance(each, Bars) and each.symbol]
            self._changed_at |= dict.fromkeys([name, *symbols], serial)
            self._added_at = serial if before is None else self._added_at
            self.serial = serial

    def _announce(self) -> None:
        for listener in self._listeners.copy().values():
            try:
                listener()
            except OnbarError as error:
                _log.warning("a preview could not follow its market: %s", error)

    def others(self, own: Bars) -> dict[str, MarketSource]:
        """The other symbols for a run on `own`: each market by its name, and else by its bars' symbol.

        A function's symbol is not known without calling it, so only its name counts.
        """
        named = [bars for bars in self._sources.values() if isinstance(bars, Bars) and bars.symbol]
        return {
            **{bars.symbol: bars for bars in named},
            **preset_symbols(own),
            **{bars.symbol: bars for bars in named if bars.timeframe == own.timeframe},
            **{name: partial(self.bars, name) for name in self.descriptions},
        }


def _checked(name: str, bars: object) -> Bars:
    if not isinstance(bars, Bars):
        raise UsageError(f'the market "{name}" must be Bars, not {type(bars).__name__}')
    if not len(bars):
        raise DataError(f'the market "{name}" has no bars')
    return bars


def _appended(name: str, bars: Bars, new: Bars) -> Bars:
    if new.timeframe != bars.timeframe or new.symbol not in ("", bars.symbol):
        raise DataError(f'the market "{name}" is {bars!r}, so it cannot take {new!r}')
    if new.time[0] < bars.close_time[-1]:
        raise DataError(f'{new!r} opens before the last bar of "{name}" closes; to correct bars, use set()')
    if missing := bars.extra.keys() - new.extra.keys():
        raise DataError(f'the new bars of "{name}" lack its column "{min(missing)}"')
    return concatenated([bars, new], bars)


def _describe(name: str, source: MarketSource) -> str:
    if isinstance(source, Bars):
        return " ".join(filter(None, [str(len(source)), source.symbol, source.timeframe, "bars"]))
    return PRESETS[name] if isinstance(source, partial) and source.func is preset and name in PRESETS else ""
