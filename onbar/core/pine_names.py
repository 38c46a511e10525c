"""What to write in place of Pine Script's names. Lint, the typechecker and a run all give these repairs."""

import re

_SERIES = "series.declare({ id, compute: (ctx) => … })"
_PRICE = "open|high|low|close|volume|time"
_SOURCE = "hl2|hlc3|ohlc4|hlcc4"


def _draw(kind: str, arguments: str, more: str = "") -> str:
    declaration = f'outputs.declare({{ id, kind: "{kind}"{more} }})'
    return f"add {declaration} at the top level, and call ctx.outputs.{kind}(id, {arguments})"


_OF_SOURCE = "sma ema wma rma vwma hma rsi cci cmo mfi roc change stdev variance dev median highest lowest"
_SAME_NAME = {
    **{name: f"write ctx.ta.{name}(n, {{ source }})" for name in f"{_OF_SOURCE} rising falling".split()},
    **{
        name: f'write ctx.ta.{name}(a, b), where each is a series or a name such as "close"'
        for name in ("crossover", "crossunder", "cross")
    },
    **{name: f"write ctx.ta.{name}()" for name in ("tr", "obv", "accdist")},
    **{name: f"write ctx.ta.{name}({{ source }})" for name in ("cum", "swma")},
    **{name: f"write ctx.ta.{name}(n)" for name in ("atr", "wpr")},
    "alma": "write ctx.ta.alma(n, offset, sigma, { source })",
    "correlation": "write ctx.ta.correlation(other, n, { source })",
    "dmi": "write const { plus, minus, adx } = ctx.ta.dmi(n, smoothing)",
    "linreg": "write ctx.ta.linreg(n, offset, { source })",
    "macd": "write const { macd, signal, histogram } = ctx.ta.macd(fast, slow, signalLength, { source })",
    "sar": "write ctx.ta.sar(start, step, most)",
    "supertrend": "write const { value, isUp } = ctx.ta.supertrend(factor, n)",
    "tsi": "write ctx.ta.tsi(short, long, { source })",
    "vwap": 'write ctx.ta.vwap({ period: "day", open, close, tz })',
}
RENAMED_TA = {
    "barssince": "write ctx.ta.barsSince(condition), where the condition is a series",
    "valuewhen": "write ctx.ta.valueWhen(condition, source, occurrence), where the condition is a series",
    "pivothigh": "write ctx.ta.pivotHigh(left, right), which gives { price, time } or null",
    "pivotlow": "write ctx.ta.pivotLow(left, right), which gives { price, time } or null",
    "highestbars": "write ctx.ta.highestBars(n), which is 0 or more",
    "lowestbars": "write ctx.ta.lowestBars(n), which is 0 or more",
    "percentrank": "write ctx.ta.percentRank(n, { source })",
    "percentile_linear_interpolation": "write ctx.ta.percentile(n, percent, { source })",
    "bb": "write const { upper, middle, lower } = ctx.ta.bollinger(n, k, { source })",
    "kc": "write const { upper, middle, lower } = ctx.ta.keltner(n, k, { source })",
    "stoch": "write ctx.ta.stochastic(n, 1, 1).k",
    "mom": "write ctx.ta.change(n, { source })",
    "pivot_point_levels": 'use the library\'s "floor-pivots" with indicators.use',
}
_TA = _SAME_NAME | RENAMED_TA

# Each pattern matches from the start of a name. A word that anyone might use must be followed as in Pine.
_REPAIRS = {
    rf"({_PRICE})\s*\[([^\[\]\n]{{1,40}})\]": r"write ctx.bar(\2).\1",
    rf"({_PRICE})\b(?!\s*\()": r"write ctx.\1",
    rf"({_SOURCE})\b": r'pass { source: "\1" } to a ctx.ta function, or compute it from the prices of ctx',
    r"ta\b": "write ctx.ta, and compute a function that it lacks with " + _SERIES,
    r"na\s*\(": "write Number.isNaN(x)",
    r"na\b": "write NaN for a number, or null for a color",
    r"nz\b": "write Number.isNaN(x) ? 0 : x",
    r"fixnan\b": "keep the last value that was not NaN in a top-level variable",
    r"iff\s*\(": "write condition ? a : b",
    r"bar_index\b": "write ctx.barIndex",
    r"time_close\b": "write ctx.closeTime",
    r"time\s*\(": 'write ctx.session({ period: "day", open, close, tz }).isOpen',
    r"timestamp\s*\(": 'write Date.UTC(…), or declare a param of the type "time"',
    r"dayofweek\b": "write ctx.localTime(tz).weekday, where 1 is Monday",
    r"dayofmonth\b": "write ctx.localTime(tz).day",
    r"(hour|minute|month|year)\b": r"write ctx.localTime(tz).\1",
    r"barstate\.isfirst\b": "write ctx.barIndex === 0",
    r"barstate\.isconfirmed\b": "leave it out: every bar has closed",
    r"barstate\b|last_bar_index\b|timenow\b": (
        "a definition cannot tell which bar is the last: draw on every bar, with one key"
    ),
    r"syminfo\.mintick\b": "write ctx.tickSize",
    r"syminfo\.ticker(?:id)?\b": "write ctx.symbol",
    r"timeframe\.period\b": "write ctx.timeframe",
    r"timeframe\.change\b": "read closedThisBar of timeframes.use({ tf }), or isFirstBar of ctx.session(…)",
    r"session\.is(?:market|firstbar|lastbar)\b": "read isOpen, isFirstBar or isLastBar of ctx.session(…)",
    r"request\.security\b|security\s*\(": (
        "keep the handle of timeframes.use({ tf }) or symbols.use({ alias, symbol }) at the top level, "
        "and read its prices or its ta"
    ),
    r"(?:indicator|study)\s*\(": 'write meta({ kind: "indicator", name }), or kind: "flow" to emit events',
    r"strategy\b": 'there are no orders: write meta({ kind: "flow" }), declare events, and call ctx.emit',
    r"alert(?:condition)?\s*\(": (
        "add events.declare({ id }) at the top level, and call ctx.emit(id, { label })"
    ),
    r"input\.int\b": 'write params.declare({ id, type: "integer", default }) at the top level',
    r"input\.(?:float|price)\b": 'write params.declare({ id, type: "number", default }) at the top level',
    r"input\.bool\b": 'write params.declare({ id, type: "boolean", default }) at the top level',
    r"input\.(string|source|color|time|enum)\b": (
        r'write params.declare({ id, type: "\1", default }) at the top level'
    ),
    r"input\s*\(|input\.(?:symbol|timeframe|session)\b": (
        "write params.declare({ id, type, default }) at the top level"
    ),
    r"plot\s*\(": _draw("line", "value") + ", or give a series the option plot",
    r"plot(?:shape|char|arrow)\b|label\.new\b": _draw("marker", "{ price, label }"),
    r"plot(?:candle|bar)\b": _draw("candle", "{ open, high, low, close }"),
    r"hline\s*\(": _draw("hline", "{ key, price }", ', mode: "extend"'),
    r"fill\s*\(": 'add outputs.declare({ id, kind: "fill", between: [lineId, lineId] }) at the top level',
    r"bgcolor\s*\(": _draw("background", "color"),
    r"barcolor\s*\(": _draw("barColor", "color"),
    r"line\.new\b": _draw("segment", "{ from, to }"),
    r"box\.new\b": _draw("range", "{ top, bottom }", ", mode"),
    r"table\.(?:new|cell)\b": _draw("table", "rows"),
    r"(?:line|label|box)\.delete\b": "draw it with a key, and call ctx.outputs.remove(id, key)",
    r"(?:line|label|box)\.set_\w{1,30}": "draw it again with the same key",
    r"color\.(?:new|rgb|green|red|blue|orange|yellow|purple|gray|white|black|lime|teal|aqua|maroon)\b": (
        'write a color as "#rrggbb", or "#aarrggbb" with the opacity first'
    ),
    r"math\.sum\b": "write ctx.ta.sum(n, { source })",
    r"math\.avg\b": "write (a + b) / 2",
    r"math\.pi\b": "write Math.PI",
    r"math\.(abs|max|min|round|floor|ceil|sqrt|pow|exp|log|log10|sign|sin|cos|tan|atan)\b": r"write Math.\1",
    r"str\.(?:tostring|format)\b": "write x.toFixed(2), or a template string",
    r"array\.(?:new\w{0,10}|from|push|get|set|size|shift|unshift|pop)\b": "use a JavaScript array",
}
_PATTERNS = [(re.compile(pattern), repair) for pattern, repair in _REPAIRS.items()]
# Pine had no `ta.` before its version 5.
_TA_CALL = re.compile(r"ta\.(\w{1,40})|(\w{1,40})(?=\s*\()")
_UNDEFINED = re.compile(r"ReferenceError: (\w+) is not defined")
_NO_FUNCTION = re.compile(r"TypeError: (?:\w+\.)*?(ta|ctx)\.(\w+) is not a function")
_LOOKED_AT_CHARS = 100
_STATEMENT_CHARS = 1000


def pine_repair(text: str, offset: int) -> str | None:
    """The repair for the undeclared name at this offset, if it is one of Pine's."""
    use = text[offset : offset + _LOOKED_AT_CHARS]
    if (call := _TA_CALL.match(use)) and (repair := _TA.get(call[1] or call[2])):
        return repair
    matches = ((pattern.match(use), repair) for pattern, repair in _PATTERNS)
    return next((found.expand(repair) for found, repair in matches if found), None)


def thrown_repair(message: str, text: str, offset: int) -> str | None:
    """The same for an engine's error, which was thrown at this offset."""
    if undefined := _UNDEFINED.fullmatch(message):
        # V8 may place the error earlier in its statement.
        use = re.compile(rf"(?<![\w$.]){undefined[1]}\b").search(text, offset, offset + _STATEMENT_CHARS)
        return pine_repair(text, use.start()) if use else pine_repair(undefined[1], 0)
    if call := _NO_FUNCTION.match(message):
        return RENAMED_TA.get(call[2]) if call[1] == "ta" else pine_repair(f"{call[2]}(", 0)
    return None
