"""The markets that a toolbox can chart and dry-run on."""

from collections.abc import Callable, Mapping
from functools import partial

from onbar.core.errors import DataError, UsageError
from onbar.market import DEFAULT_PRESET, PRESETS, Bars, preset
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
        self.descriptions = {name: _describe(name, source) for name, source in self._sources.items()}

    def add(self, name: str, source: MarketSource) -> None:
        """Offers one more, under a name that is not taken."""
        if name in self._sources:
            raise UsageError(f'there is already a market "{name}"')
        self._sources[name] = source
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


def _describe(name: str, source: MarketSource) -> str:
    if isinstance(source, Bars):
        return " ".join(filter(None, [str(len(source)), source.symbol, source.timeframe, "bars"]))
    return PRESETS[name] if isinstance(source, partial) and source.func is preset and name in PRESETS else ""
