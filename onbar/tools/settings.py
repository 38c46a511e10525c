"""The market and the params that the user chose. They are kept with the flow, for every process to see."""

from collections.abc import Callable, Mapping
from typing import Any

from onbar.chart.describe import describe_time
from onbar.core.manifest import Manifest, ParamValue
from onbar.market import Bars
from onbar.store import Flow
from onbar.tools.markets import Markets
from onbar.tools.results import clip

# Each revision that is searched for a removed param has to be loaded.
_MOST_REVISIONS_SEARCHED = 20


class Settings:
    def __init__(self, flow: Flow, markets: Markets, market: str | None) -> None:
        """`market` is this process's, whatever is stored, until one is chosen here."""
        self._flow = flow
        self._markets = markets
        self._own_market = None if market is None else markets.check(market)

    @property
    def market(self) -> str:
        names = self._markets.descriptions
        shown = self._flow.settings().get("market", {}).get("name")
        return self._own_market or (shown if shown in names else next(iter(names)))

    @property
    def market_notice(self) -> str | None:
        """Says so if the user's chart shows other bars than `market` stands for in this process."""
        shown, name = self._flow.settings().get("market"), self.market
        if shown is None or (shown["name"] == name and shown["start"] == _start(self._markets.bars(name))):
            return None
        if shown["name"] == name:
            used = "other bars of the same name"
        elif shown["name"] in self._markets.descriptions:
            used = f"{clip(name)}, as it was started with that"
        else:
            used = f"{clip(name)}, as it lacks that market"
        return (
            f"The user's chart shows {clip(shown['name'])} ({clip(shown['summary'])}), but this process uses "
            f"{used}. Its prices, times and events are not the ones on show. "
            "To see those, start it with the same data as the builder."
        )

    @property
    def params(self) -> dict[str, ParamValue]:
        return dict(self._flow.settings().get("params", {}))

    def choose(self, market: str | None, params: Mapping[str, ParamValue] | None, revision: int) -> None:
        """`params` must suit that revision."""
        chosen: dict[str, Any] = {}
        if market is not None:
            bars, shown = self._markets.bars(market), self._flow.settings().get("market")
            chosen["market"] = {"name": market, "start": _start(bars), "summary": _summary(bars)}
            if (shown["name"] if shown else self.market) != market or (
                shown and shown["start"] != _start(bars)
            ):
                # The viewport was a place on the previous market.
                self._flow.set_viewport(None)
        if params is not None:
            chosen |= {"params": dict(params), "revision": revision}
        if not chosen.items() <= self._flow.settings().items():
            self._flow.update_settings(lambda stored: stored | chosen)
        if market is not None:
            self._own_market = None

    def forget_removed_params(self, manifest_of: Callable[[int], Manifest | None]) -> None:
        """Drops the value of a param that any revision since has left out, so that it cannot return.

        `manifest_of` gives None for a revision that does not load, which says nothing of its params.
        """
        stored = self._flow.settings()
        if not stored.get("params"):
            return
        kept, current = stored["params"], self._flow.state().revision
        unchecked = range(stored.get("revision", 0) + 1, current + 1)[-_MOST_REVISIONS_SEARCHED:]
        for manifest in filter(None, map(manifest_of, unchecked)):
            kept = {id: value for id, value in kept.items() if id in manifest.params}
        if unchecked:
            checked = {"params": kept, "revision": current}
            self._flow.update_settings(lambda now: now | checked if now == stored else now)


def _start(bars: Bars) -> str:
    """Tells two markets of one name apart, and stays the same as one grows."""
    return ascii([bars.symbol, bars.timeframe, int(bars.time[0]), float(bars.close[0])])


def _summary(bars: Bars) -> str:
    first, last = (describe_time(int(bars.time[index]), bars) for index in (0, -1))
    return " ".join(filter(None, [bars.symbol, bars.timeframe, f"bars from {first} to {last}"]))
