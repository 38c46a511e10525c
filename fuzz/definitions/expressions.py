"""Numbers and conditions."""

from collections.abc import Sequence

from fuzz.definitions.scope import Package, Rule, Scope

FIELDS = ("open", "high", "low", "close")
SOURCES = (*FIELDS, "volume", "hl2", "hlc3", "ohlc4", "hlcc4")
AVERAGES = (
    "sma",
    "ema",
    "rma",
    "wma",
    "stdev",
    "rsi",
    "highest",
    "lowest",
    "hma",
    "dema",
    "tema",
    "sum",
    "change",
    "roc",
    "variance",
    "dev",
    "median",
    "percentRank",
    "cci",
    "cmo",
)
# Each row has a function, its arguments with {n} for a period and {x} for a source, what to read, and
# whether it takes the option `source`.
TA_CALLS = (
    *((name, "{n}", ("",), True) for name in AVERAGES),
    ("atr", "{n}", ("",), False),
    ("adx", "{n}", ("",), False),
    ("macd", "2, {n}, 3", (".macd", ".signal", ".histogram"), True),
    ("bollinger", "{n}, 1.5", (".upper", ".middle", ".lower"), True),
    ("stochastic", "{n}, 2, 2", (".k", ".d"), False),
    ("ichimoku", "2, {n}, 6, 3", (".tenkan", ".kijun", ".spanA", ".spanB"), False),
    ("pivotHigh", "{n}, 1", ("?.price",), False),
    ("pivotLow", "1, {n}", ("?.price", "?.time"), True),
    *((name, "{n}", ("",), True) for name in ("vwma", "mfi", "wpr", "highestBars", "lowestBars")),
    *((name, "{n}", (" * 1",), True) for name in ("rising", "falling")),
    *((name, "", ("",), True) for name in ("cum", "swma", "obv")),
    *((name, "", ("",), False) for name in ("tr", "accdist")),
    *((name, "{x}, {x}", (" * 1",), False) for name in ("crossover", "crossunder", "cross")),
    ("cross", "{x}, 1000", (" * 1",), False),
    ("barsSince", "{x}", ("",), False),
    ("valueWhen", "{x}, {x}, 1", ("",), False),
    ("correlation", "{x}, {n}", ("",), True),
    ("alma", "{n}, 0.85, 6", ("",), True),
    ("linreg", "{n}, 1", ("",), True),
    ("percentile", "{n}, 30", ("",), True),
    ("tsi", "2, {n}", ("",), True),
    ("stochRsi", "3, {n}, 2, 2", (".k", ".d"), True),
    ("dmi", "{n}, 2", (".plus", ".minus", ".adx"), False),
    ("sar", "0.02, 0.02, 0.2", ("",), False),
    ("supertrend", "1, {n}", (".value", ".isUp * 1"), False),
    ("keltner", "{n}, 2", (".upper", ".lower"), True),
    ("donchian", "{n}", (".upper", ".middle"), False),
    ("heikinAshi", "", (".open", ".high"), False),
    ("vwapBands", "{x}, 2", (".upper", ".middle"), True),
    *((name, "{changing}", ("",), True) for name in ("sma", "highest", "median", "stdev", "lowestBars")),
)
_HOURS = (
    'open: "09:30", close: "16:00", tz: "America/New_York"',
    'open: "09:30", close: "16:00", tz: "America/New_York", calendar: "XNYS"',
    'open: "17:00", close: "17:00", tz: "America/New_York", days: [1, 2, 3, 4, 5]',
    'open: "00:00", close: "24:00", tz: "UTC"',
    'open: "10:00", close: "16:00", tz: "Australia/Sydney", days: [1, 2, 3, 4, 5]',
    'open: "09:30", close: "16:00", tz: "America/New_York", breaks: [{ from: "12:00", to: "13:00" }]',
    'open: "21:00", close: "15:00", tz: "Asia/Shanghai", days: [1, 2, 3, 4, 5], '
    'opensOn: "previousTradingDay", breaks: [{ from: "02:00", to: "09:00" }, { from: "11:30", to: "13:30" }]',
)
_SESSION_NUMBERS = (*FIELDS, "barCount", "minutesSinceOpen", "previous?.high", "previous?.close")
_SESSION_FLAGS = ("isOpen", "isFirstBar", "isLastBar", "isEarlyClose", "startedLate")


def number(scope: Scope) -> str:
    """It may be NaN or infinite."""
    return scope.write(_SIMPLE_NUMBERS if scope.depth <= 0 else _SIMPLE_NUMBERS + _NESTED_NUMBERS)


def finite(scope: Scope) -> str:
    """A number that a drawing or a payload accepts."""
    roll = scope.package.random.random()
    if roll < 0.25:
        # The same value on every bar is what a cache of calls would get wrong.
        return scope.package.pick(("1000", "1001.5", "0", "-0"))
    return price(scope) if roll < 0.7 else f"finite({number(scope.inner())})"


def condition(scope: Scope) -> str:
    return scope.write(_SIMPLE_CONDITIONS if scope.depth <= 0 else _SIMPLE_CONDITIONS + _NESTED_CONDITIONS)


def price(scope: Scope) -> str:
    return f"{scope.ctx}.{scope.package.pick(FIELDS)}"


def hours(package: Package) -> str:
    return package.pick(_HOURS)


def session_options(package: Package) -> str:
    return f'{{ period: "{package.pick(("day", "day", "week", "month"))}", {hours(package)} }}'


def ta_call(package: Package, owner: str, series: Sequence[str] = ()) -> str:
    """`series` are those on the owner's timeframe."""

    def source() -> str:
        return package.pick(series) if series and package.chance(0.8) else f'"{package.pick(SOURCES)}"'

    name, written, reads, takes_source = package.pick(TA_CALLS)
    options = package.some(f"ago: {package.pick((0, 1, 3))}", share=0.2)
    options += package.some(f"source: {source()}", share=(0.8 if series else 0.3) * takes_source)
    options += package.some('ties: "left"', share=0.5 * name.startswith("pivot"))
    changing = f"1 + ({owner}.close * 100 | 0) % 15"
    arguments = [
        each.format(n=package.pick((3, 5, 9)), x=source(), changing=changing)
        for each in written.split(", ")
        if each
    ]
    arguments += [package.literal(*options)] * bool(options)
    return f"({owner}.ta.{name}({', '.join(arguments)}){package.pick(reads)})"


def session_number(package: Package, call: str) -> str:
    return f"{call}.{package.pick(_SESSION_NUMBERS)}"


def session_flag(package: Package, call: str) -> str:
    return f"{call}.{package.pick(_SESSION_FLAGS)}"


def _session(scope: Scope) -> str:
    return f"{scope.ctx}.session({session_options(scope.package)})"


def _declared(scope: Scope, rules: list[Rule], otherwise: Rule) -> str:
    return (scope.package.pick(rules) if rules and scope.sees_entry else otherwise)(scope)


def _every_few_bars(scope: Scope) -> str:
    return f"{scope.ctx}.barIndex % {scope.package.pick((2, 3, 7))} {scope.package.pick(('===', '!=='))} 1"


def _comparison(scope: Scope) -> str:
    inner = scope.inner()
    return f"{number(inner)} {scope.package.pick(('<', '>', '<=', '>='))} {number(inner)}"


_SIMPLE_NUMBERS: list[tuple[int, Rule]] = [
    (4, price),
    (1, lambda s: s.package.pick(("0", "1", "50", "1000", "NaN"))),
    (3, lambda s: s.package.pick(s.variables) if s.variables else price(s)),
    (
        3,
        lambda s: (
            f"{s.ctx}.bar({s.package.pick((0, 1, 2, f'{s.ctx}.barIndex % 4'))}).{s.package.pick(FIELDS)}"
        ),
    ),
    (4, lambda s: ta_call(s.package, s.ctx, s.package.series.get("", []) * s.sees_entry)),
    (1, lambda s: session_number(s.package, _session(s))),
    (1, lambda s: f"{s.ctx}.{s.package.pick(('random()', 'volume', 'barIndex', 'accum.total'))}"),
    (1, lambda s: f'{s.ctx}.localTime("{s.package.pick(("Asia/Tokyo", "America/New_York"))}").hour'),
    (8, lambda s: _declared(s, s.package.numbers, price)),
]
_NESTED_NUMBERS: list[tuple[int, Rule]] = [
    (4, lambda s: f"({number(s.inner())} {s.package.pick('+-*/')} {number(s.inner())})"),
    (2, lambda s: f"Math.{s.package.pick(('max', 'min'))}({number(s.inner())}, {number(s.inner())})"),
    (2, lambda s: f"({condition(s.inner())} ? {number(s.inner())} : {number(s.inner())})"),
    (1, lambda s: f"({number(s.inner())} ?? {price(s)})"),
    (1, lambda s: f"{s.ctx}.ta.vwap({session_options(s.package)})"),
    (1, lambda s: f"[1, 2].map((n) => {s.ctx}.bar(n)).reduce((sum, bar) => sum + bar.high - bar.low, 0)"),
]
_SIMPLE_CONDITIONS: list[tuple[int, Rule]] = [
    (3, _comparison),
    (3, lambda s: f"{s.ctx}.close {s.package.pick('<>')} {s.ctx}.open"),
    (3, _every_few_bars),
    (1, lambda s: session_flag(s.package, _session(s))),
    (3, lambda s: _declared(s, s.package.conditions, _comparison)),
]
_NESTED_CONDITIONS: list[tuple[int, Rule]] = [
    (4, lambda s: f"({condition(s.inner())} {s.package.pick(('&&', '||'))} {condition(s.inner())})"),
    (1, lambda s: f"!({condition(s.inner())})"),
]
