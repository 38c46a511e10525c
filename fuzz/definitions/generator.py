"""Makes a definition and its bars from a seed."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

import onbar
from fuzz.definitions.declarations import DECLARATIONS, PUBLISHED_FLOW, SUPPORT_IMPORT
from fuzz.definitions.expressions import number
from fuzz.definitions.hostile import hostile_statement
from fuzz.definitions.outputs import declare_event
from fuzz.definitions.scope import Package, Scope
from fuzz.definitions.statements import block
from onbar.market.presets import random_bars
from onbar.market.timeframe import Timeframe

_SUPPORT = (Path(__file__).parent / "support.js").read_text(encoding="utf-8")
# These lead into both of New York's clock changes, a holiday with a half day, and a year's end.
_FIRST_DAYS = ("2024-03-07", "2024-10-31", "2024-11-27", "2024-12-30")
# The engine's columns first slide after this many bars.
_LONG_RUN = 2200


class _Published:
    def resolve(self, id: str, version: int) -> onbar.Definition | None:
        return onbar.Definition({"main.js": PUBLISHED_FLOW}) if (id, version) == ("rises", 1) else None

    def latest_version(self, id: str) -> int | None:
        return 1 if id == "rises" else None


@dataclass(frozen=True)
class Case:
    seed: int
    files: dict[str, str]
    bars: onbar.Bars
    is_hostile: bool
    resolver: onbar.Resolver
    """Every run of the case needs it, since the definition may import a flow."""
    others: dict[str, onbar.Bars]

    def __str__(self) -> str:
        files = (f"// {path}\n{text}" for path, text in self.files.items() if path != "support.js")
        return "\n".join([f"// seed {self.seed}, on {self.bars!r}", *files])


def generate(seed: int, *, hostile_share: float = 0.12) -> Case:
    random = Random(seed)
    bars = _bars(random)
    package = Package(random, is_intraday=bars.timeframe != "1d")
    declare_event(package)
    weights, declarations = zip(*DECLARATIONS, strict=True)
    for declare in random.choices(declarations, weights, k=random.randint(1, 4)):
        declare(package)
    scope = Scope(package)
    body = block(scope, random.randint(2, 4))
    if is_hostile := package.chance(hostile_share):
        body.insert(random.randint(0, len(body)), hostile_statement(scope))
    if package.line_ids and package.chance(0.4):
        body.append(f"return {{ {package.line_ids[0]}: finite({number(scope)}) }};")
    meta = ['kind: "flow"', *package.some("warmupBars: 6", "warmupDays: 1", "lookbackBars: 20", share=0.2)]
    lines = [SUPPORT_IMPORT, f"meta({package.literal(*meta)});", *package.top]
    entry = "\n".join([*lines, "export function onBar(ctx) {", *body, "}", ""])
    return Case(
        seed,
        {"main.js": entry, "support.js": _SUPPORT, **package.files},
        bars,
        is_hostile,
        _Published(),
        {"OTHER": _other(random, bars)},
    )


def _bars(random: Random) -> onbar.Bars:
    """Random prices, with gaps in time."""
    timeframe = random.choice(("30m", "1h", "1h", "1d"))
    count = _LONG_RUN if random.random() < 0.005 else random.randint(20, 70)
    prices = random_bars(count, timeframe, random.randrange(1000))
    steps = random.choices((1, 2, 9), (85, 10, 5), k=count)
    first = np.datetime64(random.choice(_FIRST_DAYS), "ms").astype(np.int64)
    time = first + Timeframe.parse(timeframe).ms * np.cumsum(steps)
    columns = prices.open, prices.high, prices.low, prices.close, prices.volume
    extra = {"Open Interest": np.where(prices.volume % 5, prices.volume / 3, np.nan)}
    return onbar.Bars(time, *columns, timeframe=timeframe, symbol="FUZZ", extra=extra, tick_size=0.01)


def _other(random: Random, bars: onbar.Bars) -> onbar.Bars:
    """Sparser or denser, on other hours and with gaps. It may begin after the bars, or end before them."""
    length = Timeframe.parse(random.choice(("20m", "1h", "5h", "1d", "1w")))
    span = int(bars.time[-1] - bars.time[0])
    prices = random_bars(min(span // length.ms + 3, 3000), str(length), random.randrange(1000))
    first = bars.time[0] + random.randint(-span // 4, span // 8) // 900_000 * 900_000
    time = first + length.ms * np.cumsum(random.choices((1, 3), (9, 1), k=len(prices)))
    return onbar.Bars(
        time, prices.open, prices.high, prices.low, prices.close, prices.volume, timeframe=length
    )
