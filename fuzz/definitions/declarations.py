"""What a definition declares at its top level, apart from events and outputs."""

from collections.abc import Callable

from fuzz.definitions import outputs
from fuzz.definitions.expressions import (
    AVERAGES,
    FIELDS,
    condition,
    finite,
    hours,
    number,
    session_flag,
    session_number,
    session_options,
    ta_call,
)
from fuzz.definitions.scope import Package, Scope
from fuzz.definitions.statements import block, observe

SUPPORT_IMPORT = 'import { finite, lookAlike, note } from "./support.js";'
PUBLISHED_FLOW = """meta({ kind: "flow" });
params.declare({ id: "every", type: "integer", default: 3 });
events.declare({ id: "up", payload: { by: { type: "number", description: "The rise" } } });
export function onBar(ctx) {
  if (ctx.barIndex % ctx.params.every) return;
  ctx.emit("up", { label: "Up", payload: { by: ctx.high - ctx.low } });
}
"""


def _param(package: Package) -> None:
    id = package.name("p")
    package.top.append(f'const {id} = params.declare({{ id: "{id}", type: "integer", default: 4 }});')
    package.numbers += [lambda s: f"{s.ctx}.params.{id}", lambda s: f"{s.ctx}.ta.ema({id})"]


def _variable(package: Package) -> None:
    name = package.name("v")
    package.top.append(f"let {name} = 0;")
    package.numbers += [lambda s: name, lambda s: f"({name}++)"]
    package.effects.append(lambda s: f"{name} {package.pick(('=', '+=', '||=', '&&='))} {finite(s)};")


def _stream(package: Package) -> None:
    name = package.name("stream")
    package.top.append(f"const {name} = streams.{package.pick(AVERAGES)}(4);")
    package.numbers += [lambda s: f"{name}.value", lambda s: f"{name}.update({s.ctx}.close)"]


def _session(package: Package) -> None:
    name, options = package.name("hours"), session_options(package)
    if package.chance(0.3):
        package.files[f"{name}.js"] = f"export const {name} = {options};\n"
        package.top.insert(0, f'import {{ {name} }} from "./{name}.js";')
    else:
        package.top.append(f"{package.pick(('const', 'let'))} {name} = {options};")
    package.numbers += [
        lambda s: session_number(package, f"{s.ctx}.session({name})"),
        lambda s: session_number(package, f'{s.ctx}.session({{ ...{name}, period: "day" }})'),
        lambda s: f"{s.ctx}.ta.vwap({name})",
    ]
    package.conditions.append(lambda s: session_flag(package, f"{s.ctx}.session({name})"))
    if package.chance(0.3):
        package.effects.append(lambda s: f'{name}.period = {s.ctx}.barIndex % 9 < 4 ? "day" : "week";')


def _series(package: Package, timeframe: str = "") -> None:
    name, earlier = package.name("series"), package.series.setdefault(timeframe, [])
    if timeframe:
        value = package.pick((ta_call(package, "c", earlier), "c.close", "c.close > c.open"))
    else:
        # The entry's helpers may emit, so compute is written as if it could not see them.
        scope = Scope(package, "c", sees_entry=False)
        value = package.pick((number(scope), condition(scope), ta_call(package, "c", earlier)))
    result = package.pick(
        (
            f"({value}) ?? null",
            f"c.close > c.open ? null : ({value}) ?? null",
            f"finite({name}.ago(1)) / 2 + finite({value})",
        )
    )
    entries = [f'id: "{name}"', f"compute: (c) => {result}", *package.some("plot: {}")]
    entries += [f"timeframe: {timeframe}"] * bool(timeframe)
    package.top.append(f"const {name} = series.declare({package.literal(*entries)});")
    earlier.append(name)
    package.numbers += [
        lambda s: f"{name}.{package.pick(('value', 'ago(1)', 'ago(3)'))}",
        lambda s: ta_call(package, timeframe or s.ctx, earlier),
    ]


def _timeframe(package: Package) -> None:
    name = package.name("higher")
    tf = package.pick(("2h", "4h", "1d", "1w") if package.is_intraday else ("2d", "1w", "1mo"))
    handler = f"onBar(h) {{ h.accum.{name} = {ta_call(package, 'h')}; }}"
    entries = [f'tf: "{tf}"', *package.some(f"session: {{ {hours(package)} }}", handler, share=0.4)]
    package.top.append(f"const {name} = timeframes.use({package.literal(*entries)});")
    _read_handle(package, name)


def _symbol(package: Package) -> None:
    name = package.name("other")
    package.top.append(f'const {name} = symbols.use({{ alias: "{name}", symbol: "OTHER" }});')
    _read_handle(package, name)


def _column(package: Package) -> None:
    name, earlier = package.name("column"), package.series.setdefault("", [])
    package.top.append(f'const {name} = columns.use({{ name: "open_interest" }});')
    earlier.append(name)
    package.numbers += [
        lambda s: f"{name}.{package.pick(('value', 'ago(2)'))} * {s.ctx}.tickSize",
        lambda s: ta_call(package, s.ctx, earlier),
    ]


def _read_handle(package: Package, name: str) -> None:
    if package.chance(0.3):
        _indicator(package, name)
    package.numbers += [
        lambda s: f"{name}{package.pick(('', '.prior', '.bar(1)'))}.{package.pick(FIELDS)}",
        lambda s: ta_call(package, name, package.series.get(name, ())),
    ]
    for _ in range(package.pick((0, 0, 1, 2))):
        _series(package, name)
    package.conditions.append(lambda s: f"{name}.{package.pick(('closedThisBar', 'closedLate'))}")


def _indicator(package: Package, timeframe: str = "undefined") -> None:
    alias = package.name("dep")
    id, params, output = package.pick(
        (
            ("ema", "period: 3", "ema"),
            ("macd", "fast: 2, slow: 5, signal: 2", "signal"),
            ("fair-value-gaps", "", "bullish"),
            ("swing-points", "strength: 1", "highs"),
        )
    )
    # A second alias of the same indicator shares its engine.
    for name in (alias, *package.some(f"{alias}b")):
        use = f'{{ indicatorId: "{id}", version: 1, alias: "{name}", params: {{ {params} }}'
        package.top.append(f"const {name} = indicators.use({use}, timeframe: {timeframe} }});")
        _read_indicator(package, name, output)


def _read_indicator(package: Package, alias: str, output: str) -> None:
    def handle(scope: Scope) -> str:
        return package.pick((alias, f"{scope.ctx}.deps.{alias}"))

    if output in ("bullish", "highs"):
        package.effects.append(lambda s: outputs.read_lifecycle(s, handle(s), output))
    else:
        package.numbers.append(lambda s: f'{handle(s)}.value("{output}", {package.pick((0, 2))})')


def _imported_flow(package: Package) -> None:
    name = package.name("flow")
    use = f'{{ flowId: "rises", version: 1, alias: "{name}", params: {{ every: {package.pick((2, 5))} }} }}'
    package.top.append(f"const {name} = imports.use({use});")
    package.numbers.append(lambda s: f'{name}.last("up")?.payload.by')
    package.conditions.append(lambda s: f"{name}.events().length > 0")
    package.effects.append(lambda s: observe(s, f'{name}.events("up")'))


def _helper(package: Package) -> None:
    """It can call only what was declared before it, so helpers never recurse."""
    name, ctx, in_entry = package.name("helper"), package.pick(("ctx", "context")), package.chance(0.6)
    scope = Scope(package, ctx, ("given",), depth=1, sees_entry=in_entry)
    body = "\n".join([*block(scope, 1), f"return {number(scope)};"])
    head = package.pick((f"function {name}({ctx}, given)", f"const {name} = ({ctx}, given) =>"))
    if in_entry:
        package.top.append(f"{head} {{\n{body}\n}};")
    else:
        package.files[f"{name}.js"] = f"{SUPPORT_IMPORT}\nexport {head} {{\n{body}\n}};\n"
        package.top.insert(0, f'import {{ {name} }} from "./{name}.js";')
    package.numbers += [lambda s: f"{name}({s.ctx}, {s.ctx}.low)"] * 2


DECLARATIONS: list[tuple[int, Callable[[Package], None]]] = [
    (4, outputs.declare_event),
    (3, outputs.declare_series),
    (4, outputs.declare_drawing),
    (2, outputs.declare_colors),
    (1, outputs.declare_candle),
    (1, outputs.declare_table),
    (10, outputs.declare_items),
    (2, _param),
    (2, _variable),
    (2, _stream),
    (8, _series),
    (4, _session),
    (4, _timeframe),
    (4, _symbol),
    (2, _column),
    (2, _indicator),
    (1, _imported_flow),
    (5, _helper),
]
