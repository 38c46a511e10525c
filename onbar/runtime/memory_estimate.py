"""What filled an engine's memory. The engine ends inside the allocation, so the host judges by its rows."""

from collections import Counter
from operator import itemgetter

from onbar.core.manifest import Manifest
from onbar.runtime.replies import Page

# About what the engine takes for an item, and for each byte of a feed.
_ITEM_BYTES = 400
_FEED_FACTOR = 4
_BAR_COLUMNS = 7
OWN_VALUES = (
    "the definition's own values grew: bound the arrays, maps and strings that it keeps in ctx.accum "
    "and in variables"
)


class MemoryEstimate:
    def __init__(self, manifest: Manifest, *, keeps_past_items: bool) -> None:
        self._manifest = manifest
        self._keeps_past_items = keeps_past_items
        self._outputs = list(manifest.outputs)
        self._drawn: Counter[int] = Counter()
        """Bytes, by output number."""
        self._item_bytes: dict[int, int] = {}
        self._fed_items = 0
        self._feed_bytes = 0
        self._bars = 0

    def note_slice(self, bars: int, feed_bytes: int, fed_items: int) -> None:
        self._bars += bars
        self._feed_bytes = feed_bytes
        self._fed_items += fed_items

    def note_page(self, page: Page) -> None:
        """The last item of each output stands for all of them."""
        numbers = list(map(itemgetter(1), page.puts))
        for number, (*_, label, _, _, data) in dict(zip(numbers, page.puts, strict=True)).items():
            self._item_bytes[number] = _ITEM_BYTES + len(label or "") + 2 * len(data or "")
        for number, count in Counter(numbers).items():
            self._drawn[number] += count * self._item_bytes[number]

    def explain(self, limit_bytes: int, others_bytes: int, active: dict[int, int]) -> str:
        """`others_bytes` is what the run's other engines hold, and `active` counts items by output."""
        lookback = self._manifest.lookback_bars
        sizes = {
            f"the run's other engines hold {others_bytes >> 20} MB of it; use fewer dependencies, "
            "or keep less in each definition": others_bytes,
            f"its dependencies sent {self._feed_bytes >> 20} MB of rows for these bars; use fewer, "
            "or ones that emit and draw less": _FEED_FACTOR * self._feed_bytes,
            f"its bars, series and indicators each keep {lookback:,} values; lower lookbackBars in meta": (
                16 * lookback * (_BAR_COLUMNS + len(self._outputs))
            ),
        }
        for number, size in self._item_bytes.items():
            what = f'the {active[number]:,} active items of "{self._outputs[number]}" grew'
            sizes[f"{what}; end them sooner, or keep less in their data"] = active[number] * size
        if self._keeps_past_items:
            # The engine forgets them in halves, so it holds up to two lookbacks.
            share = min(1, 2 * lookback / max(self._bars, 1))
            past = {f'"{self._outputs[number]}"': size for number, size in self._drawn.items()}
            past["its dependencies"] = _ITEM_BYTES * self._fed_items
            message = (
                f"the earlier states of the items of {max(past, key=past.__getitem__)} grew, which are kept "
                f"for {lookback:,} bars since lifecycle may be asked about an earlier bar; "
                "ask it only with at: ctx.time, and hand ctx only to plain functions; or lower "
                "lookbackBars in meta, or redraw less often"
            )
            sizes[message] = int(share * sum(past.values()))
        largest = max(sizes, key=sizes.__getitem__)
        return largest if sizes[largest] > limit_bytes // 3 else OWN_VALUES
