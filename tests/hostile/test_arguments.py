"""Generated arguments for everything that a definition can call. Each is accepted or refused in words."""

import json
import re

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.hostile.support import flow, rising

DECLARATIONS = """
events.declare({ id: "e", payload: { n: { type: "number", description: "n" } }, oncePer: { keys: ["n"] } });
for (const kind of ["line", "histogram", "marker", "segment"]) outputs.declare({ id: kind, kind });
for (const kind of ["hline", "range"]) outputs.declare({ id: kind, kind, mode: "invalidateOnTouch" });
for (const kind of ["candle", "background", "table"]) outputs.declare({ id: kind, kind });
outputs.declare({ id: "layer", kind: "layer", layout() {}, paint() {} });
const slow = timeframes.use({ tf: "2m" });
"""
# Each `<...>` is a good value, which an odd one may replace.
HOURS = '<{ period: <"day">, open: <"00:00">, close: <"00:02">, tz: <"UTC">, days: <[<1>, 2]> }>'
ITEM = 'key: <"k">, label: <"l">, color: <"#112233">, start: <ctx.time>, data: <{ a: <1> }>'
CALLS = [
    "ctx.bar(<1>)",
    "ctx.log(<1>, <2>)",
    'ctx.localTime(<"UTC">, <ctx.time>)',
    f"ctx.session({HOURS})",
    f"ctx.ta.vwap({HOURS})",
    'ctx.emit(<"e">, <{ label: <"l">, subtitle: <[<1>, 2]>, payload: <{ n: <1> }>, price: <1>, '
    "start: <ctx.time> }>)",
    *(
        f'ctx.ta.{name}(<2>, <{{ source: <"low">, ago: <1> }}>)'
        for name in ("sma", "rsi", "highest", "stdev")
    ),
    "ctx.ta.macd(<1>, <2>, <2>)",
    "ctx.ta.bollinger(<2>, <2>)",
    "ctx.ta.ichimoku(<1>, <1>, <2>, <1>)",
    "ctx.ta.pivotLow(<1>, <1>)",
    "streams.wma(<2>).update(<1>)",
    "slow.bar(<0>)",
    "slow.ta.atr(<1>)",
    'ctx.outputs.line(<"line">, <1>, <{ color: <"#112233"> }>)',
    'ctx.outputs.candle(<"candle">, <{ open: <1>, high: 2, low: 1, close: <2>, color: <"#112233"> }>)',
    'ctx.outputs.background(<"background">, <"#112233">)',
    'ctx.outputs.table(<"table">, <[<[<"a">, <{ text: <1>, color: <"#112233">, background: <null> }>]>]>)',
    'ctx.outputs.marker("marker", { price: 1, key: <"k"> })',
    'ctx.outputs.remove(<"marker">, <"k">)',
    'ctx.outputs.remove("hline", <"k">)',
    'ctx.outputs.marker(<"marker">, <{ price: <1>, label: <"l">, color: <"#112233">, '
    'shape: <"circle">, time: <ctx.time> }>)',
    'ctx.outputs.segment(<"segment">, <{ from: <{ time: <ctx.time>, price: <1> }>, '
    "to: { time: <ctx.time>, price: <2> } }>)",
    f'ctx.outputs.hline(<"hline">, <{{ price: <1>, {ITEM} }}>)',
    f'ctx.outputs.range(<"range">, <{{ top: <2>, bottom: <1>, {ITEM} }}>)',
    'ctx.outputs.layer(<"layer">, <[<1>]>, <{ key: <"k">, start: <ctx.time> }>)',
    'ctx.outputs.end(<"hline">, <"k">)',
    'ctx.outputs.lifecycle(<{ outputId: <"hline">, at: <ctx.time> }>)',
    "ctx.accum.kept = <1>",
    "return <{ line: <1> }>",
]
DECLARING = [
    'params.declare(<{ id: <"p">, type: <"number">, default: <1>, min: <0>, max: <2>, description: <"d"> }>)',
    'params.declare({ id: "q", type: "enum", default: <"a">, options: <[<"a">, <"b">]> })',
    'events.declare(<{ id: <"f">, intent: <"long">, color: <"#112233">, paint: <"none">, description: <"d">, '
    'payload: <{ n: <{ type: <"time">, description: <"d">, nullable: <true> }> }>, '
    'oncePer: <{ keys: <[<"n">]> }> }>)',
    'outputs.declare(<{ id: <"o">, kind: <"hline">, mode: <"fixed">, bars: <1>, pane: <"p">, '
    'label: <"l"> }>)',
    'outputs.declare({ id: "w", kind: "line", width: <2>, style: <"step"> })',
    'outputs.declare({ id: "f", kind: "fill", between: <[<"w">, <"v">]>, pane: <"price"> }); '
    'outputs.declare({ id: "v", kind: "line" })',
    'outputs.declare({ id: "t", kind: "table", position: <"topLeft"> })',
    'outputs.declare({ id: "r", kind: "range", mode: "invalidateOnEvent", eventIds: <[<"e">]> })',
    'timeframes.use(<{ tf: <"4m">, onBar: <function () {}>, session: <{ open: <"00:00">, '
    'close: "01:00", tz: <"UTC"> }> }>)',
    'indicators.use(<{ indicatorId: <"sma">, version: <1>, alias: <"a">, params: <{ period: <2> }> }>)',
]
ODD = [
    "undefined", "null", "true", "0", "-0", "-1", "0.5", "NaN", "Infinity", "1e308", "-1e308", "2 ** 31",
    "2 ** 53", "1e18", "1n", '""', '" "', '"1"', '"__proto__"', '"constructor"', r'"\ud800"', r'"\0"',
    '"x".repeat(5000)', '"😀".repeat(100)', "Symbol()", "[]", "[[]]", "[null]", "new Array(3)", "({})",
    "Object.create(null)", "({ toJSON() {} })", "({ valueOf: () => 1 })", "new Number(1)", "new Date(0)",
    "new Map()", "(() => 1)", "new Float64Array(1)", "globalThis", "((a) => (a.a = a))({})",
]  # fmt: skip
# What the engine says when the runtime's own code trips over a value that it should have checked.
ENGINE_WORDS = re.compile(r"^(Type|Range|Reference|Syntax|URI|Internal)Error")


def spoil(template, place, odd):
    """The call with one of its good values, counted from the left, replaced."""
    start = [at for at, character in enumerate(template) if character == "<"][place % template.count("<")]
    depth = 0
    for end in range(start, len(template)):
        depth += {"<": 1, ">": -1}.get(template[end], 0)
        if depth == 0:
            break
    before, after = (re.sub("[<>]", "", part) for part in (template[:start], template[end:]))
    return before + odd + after


def spoilt(templates):
    return st.builds(spoil, st.sampled_from(templates), st.integers(0, 40), st.sampled_from(ODD))


def check_calls(runtime, calls):
    """Runs one call on each bar."""
    cases = "\n".join(f"case {index}: {call}; break;" for index, call in enumerate(calls))
    result = runtime.run(flow(f"switch (ctx.barIndex) {{\n{cases}\n}}", DECLARATIONS), rising(len(calls)))
    first_line = DECLARATIONS.count("\n") + 5
    assert result.status != "invalid", result.issues
    for failure in result.failures:
        assert failure.kind in ("script", "limit"), (failure, calls)
        assert not ENGINE_WORDS.search(failure.message), (failure, calls[failure.bar_index])
        assert failure.line == first_line + failure.bar_index or calls[failure.bar_index].startswith("return")
    json.dumps(result.to_dict(), allow_nan=False)
    result.events_frame()
    return result


def check_declaration(runtime, call):
    result = runtime.run(flow("", f"{call};{DECLARATIONS}"), rising(2))
    assert all(failure.kind != "crash" for failure in result.failures), (result.failures, call)
    for issue in result.issues:
        assert issue.line == 2 and not ENGINE_WORDS.search(issue.message), (issue, call)
    json.dumps(result.to_dict(), allow_nan=False)
    return result


def test_the_calls_are_good_until_spoilt(runtime):
    assert check_calls(runtime, [re.sub("[<>]", "", call) for call in CALLS]).status == "ok"
    assert check_declaration(runtime, re.sub("[<>]", "", ";".join(DECLARING))).status == "ok"


# Shrinking would link a thousand definitions, and a failure names its one call anyway.
@settings(max_examples=15, phases=[Phase.generate])
@given(st.lists(spoilt(CALLS), min_size=20, max_size=20))
def test_an_odd_argument_fails_only_its_bar_at_its_line(runtime, calls):
    check_calls(runtime, calls)


@settings(max_examples=40)
@given(spoilt(DECLARING))
def test_an_odd_declaration_is_an_issue_at_its_line(runtime, call):
    check_declaration(runtime, call)
