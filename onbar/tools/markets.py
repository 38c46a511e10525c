"""The markets that a toolbox can chart and dry-run on."""

from collections.abc import Callable, Mapping
from functools import partial

from onbar.core.errors import DataError, UsageError
from onbar.market import DEFAULT_PRESET, PRESETS, Bars, preset
from onbar.market.presets import preset_symbols
from onbar.tools.results import no_such

MarketSource = Bars | Callable[[], Bars]


def preset_markets() -> dict[str, MarketSource]:
    """The default one first."""
    return {name: partial(preset, name) for name in (DEFAULT_PRESET, *PRESETS)}


class Markets:
    """Bars by name. A function is called when its bars are first needed, and they are kept."""

    def __init__(self, sources: Mapping[str, MarketSource] | None = None) -> None:
        self._sources = preset_markets() if sources is None else dict(sources)
        if not self._sources:
            raise UsageError("a toolbox needs at least one market")
        self._ready = [source for source in self._sources.values() if isinstance(source, Bars)]
        self.descriptions = {name: _describe(name, source) for name, source in self._sources.items()}

    def add(self, name: str, source: MarketSource) -> None:
        """Offers one more, under a name that is not taken."""
        if name in self._sources:
            raise UsageError(f'there is already a market "{name}"')
        self._sources[name] = source
        self._ready += [source] if isinstance(source, Bars) else []
        # Another thread may be reading the descriptions, so they are replaced, not changed.
        self.descriptions = {**self.descriptions, name: _describe(name, source)}

    def check(self, name: str) -> str:
        if name not in self._sources:
            raise UsageError(no_such("market", str(name), self._sources))
        return name

    def bars(self, name: str) -> Bars:
        source = self._sources[self.check(name)]
        bars = source() if callable(source) else source
        if not isinstance(bars, Bars):
            raise UsageError(f'the market "{name}" must be Bars, not {type(bars).__name__}')
        if not len(bars):
            raise DataError(f'the market "{name}" has no bars')
        self._sources[name] = bars
        return bars

    def others(self, own: Bars) -> dict[str, MarketSource]:
        """The other symbols for a run on `own`: each market by its name, and else by its bars' symbol.

        A function's symbol is not known without calling it, so only its name counts.
        """
        named = [bars for bars in self._ready if bars.symbol]
        return {
            **{bars.symbol: bars for bars in named},
            **preset_symbols(own),
            **{bars.symbol: bars for bars in named if bars.timeframe == own.timeframe},
            **{name: partial(self.bars, name) for name in self.descriptions},
        }


def _describe(name: str, source: MarketSource) -> str:
    if isinstance(source, Bars):
        return " ".join(filter(None, [str(len(source)), source.symbol, source.timeframe, "bars"]))
    return PRESETS[name] if isinstance(source, partial) and source.func is preset and name in PRESETS else ""
