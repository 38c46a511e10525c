"""Declares events and outputs, and writes the calls that emit and draw."""

from fuzz.definitions.expressions import FIELDS, finite, number, price
from fuzz.definitions.scope import Package, Scope
from fuzz.definitions.statements import braces, observe

_COLORS = ('"#ff0000"', '"#8000ff00"', '"rgba(0, 0, 255, 0.5)"', "null")
_LISTS = ("carried", "created", "ended", "active")


def _key(scope: Scope) -> str:
    ctx = scope.ctx
    return scope.package.pick(('"a"', '"b"', f"`k${{{ctx}.barIndex >> 3}}`", f'"k" + ({ctx}.barIndex % 5)'))


def _label(scope: Scope) -> str:
    return "label: " + scope.package.pick(('"L"', '"↑ 🚀"', f"`n${{{scope.ctx}.barIndex % 3}}`"))


def _color(scope: Scope) -> str:
    package, index = scope.package, f"{scope.ctx}.barIndex"
    in_turn = f"[{', '.join(_COLORS)}][{index} % 4]"
    return package.pick((package.pick(_COLORS), in_turn, f'"#" + (100000 + {index})'))


def _call(scope: Scope, method: str, id: str, entries: list[str]) -> str:
    """The same call, with its options written in place, held in a variable, or spread."""
    options = scope.package.literal(*entries)
    options = scope.package.pick((options, options, options, f"{{ ...{options} }}", f"[{options}][0]"))
    return f'{scope.ctx}.{method}("{id}", {options})'


def declare_event(package: Package) -> None:
    id = package.name("e")
    is_once, has_price = package.chance(0.5), package.chance(0.5)
    fields = ['key: { type: "string", description: "K" }'] * is_once
    fields += ['at: { type: "number", description: "P" }'] * has_price
    entries = [f'id: "{id}"', *package.some('intent: "long"'), *['oncePer: { keys: ["key"] }'] * is_once]
    entries += [f"payload: {package.literal(*fields)}"] * bool(fields)
    package.top.append(f"events.declare({package.literal(*entries)});")
    package.event_ids.append(id)

    def emit(scope: Scope) -> str:
        values = [f"key: {_key(scope)}"] * is_once + [f"at: {finite(scope)}"] * has_price
        options = package.some(
            f"price: {finite(scope)}", 'subtitle: "S"', f"start: {scope.ctx}.time", share=0.2
        )
        options += [f"payload: {package.literal(*values)}"] * bool(values)
        call = _call(scope, "emit", id, [_label(scope), *options])
        return observe(scope, call) if package.chance(0.3) else f"{call};"

    package.effects += [emit, emit]


def declare_series(package: Package) -> None:
    id, kind = package.name("s"), package.pick(("line", "histogram"))
    package.top.append(f'outputs.declare({{ id: "{id}", kind: "{kind}" }});')
    package.line_ids.append(id)
    package.effects.append(lambda s: f'{s.ctx}.outputs.{kind}("{id}", finite({number(s)}));')
    package.effects.append(
        lambda s: f'{s.ctx}.outputs.{kind}("{id}", finite({number(s)}), {{ color: {_color(s)} }});'
    )


def declare_colors(package: Package) -> None:
    id, kind = package.name("c"), package.pick(("fill", "background", "barColor"))
    entries = [f'id: "{id}"', f'kind: "{kind}"', *package.some('color: "#123456"')]
    if kind == "fill":
        entries.append(f'between: ["{id}_a", "{id}_b"]')
        style = package.pick(("solid", "dashed", "dotted", "step", "points"))
        package.top += [
            f'outputs.declare({{ id: "{id}_{edge}", kind: "line", width: 3, style: "{style}" }});'
            for edge in "ab"
        ]
    package.top.append(f"outputs.declare({package.literal(*entries)});")
    package.effects.append(lambda s: f'{s.ctx}.outputs.{kind}("{id}", {_color(s)});')


def declare_candle(package: Package) -> None:
    id = package.name("k")
    package.top.append(f'outputs.declare({{ id: "{id}", kind: "candle" }});')

    def draw(scope: Scope) -> str:
        prices = [f"{name}: {price(scope)}" for name in ("open", "high", "low", "close")]
        return _call(scope, "outputs.candle", id, prices + package.some(f"color: {_color(scope)}")) + ";"

    package.effects.append(draw)


def declare_table(package: Package) -> None:
    id = package.name("t")
    package.top.append(f'outputs.declare({{ id: "{id}", kind: "table", position: "bottomLeft" }});')

    def draw(scope: Scope) -> str:
        rows = f'["↑ 🚀", {finite(scope)}]', f"[{{ text: {_key(scope)}, color: {_color(scope)} }}, null]"
        return f'{scope.ctx}.outputs.table("{id}", [{", ".join(package.some(*rows, share=0.7))}]);'

    package.effects.append(draw)


def _may_remove(package: Package, id: str, share: float) -> None:
    if package.chance(share):
        package.effects.append(lambda s: f'{s.ctx}.outputs.remove("{id}", {_key(s)});')


def declare_drawing(package: Package) -> None:
    id, kind = package.name("d"), package.pick(("marker", "segment", "layer"))
    painter = ", layout: () => 0, paint() {}" * (kind == "layer")
    package.top.append(f'outputs.declare({{ id: "{id}", kind: "{kind}"{painter} }});')

    def draw(scope: Scope) -> str:
        ctx, point = scope.ctx, f"{{ time: {scope.ctx}.time, price: {finite(scope)} }}"
        if kind == "layer":
            keyed = f", {{ key: {_key(scope)} }}" * package.chance(0.5)
            return f'{ctx}.outputs.layer("{id}", {point}{keyed});'
        needed = [f"price: {finite(scope)}"] if kind == "marker" else [f"from: {point}", f"to: {point}"]
        extra = package.some(_label(scope)) + package.some(f"key: {_key(scope)}", share=0.6)
        return _call(scope, f"outputs.{kind}", id, needed + extra) + ";"

    package.effects += [draw, draw]
    if kind != "layer":
        _may_remove(package, id, 0.8)


def _invalidate_when(package: Package, kind: str) -> str:
    field, edge = package.pick(FIELDS), "price" if kind == "hline" else package.pick(("top", "bottom"))
    sign, name = package.pick(("<", ">", "<=", ">=")), package.name("ends")
    test = package.pick((f"c.{field} {sign} it.{edge}", f"it.{edge} {sign} c.{field}"))
    test += package.pick(("", "", "", " + 1", " && c.barIndex % 2 === 0"))
    if package.chance(0.15):
        package.top.append(f"function {name}(c, it) {{ return {test}; }}")
        return f"invalidateWhen: {name}"
    return package.pick(
        (
            f"invalidateWhen: (c, it) => {test}",
            f"invalidateWhen: (c, it) => {{ return {test}; }}",
            f"invalidateWhen(c, it) {{ return {test}; }}",
            f"invalidateWhen: ({{ {field} }}, {{ {edge} }}) => {field} {sign} {edge}",
        )
    )


def _mode(package: Package, kind: str) -> str:
    modes = ["extend", "fixed", "replace", "invalidateOnTouch", *["invalidateOnCustomFunction"] * 2]
    mode = package.pick(modes + ["invalidateOnEvent"] * bool(package.event_ids))
    if mode == "fixed":
        return f'"{mode}", bars: {package.pick((1, 4))}'
    if mode == "invalidateOnEvent":
        return f'"{mode}", eventIds: ["{package.pick(package.event_ids)}"]'
    return f'"{mode}", {_invalidate_when(package, kind)}' if "Custom" in mode else f'"{mode}"'


def read_lifecycle(scope: Scope, owner: str, id: str) -> str:
    package, ctx = scope.package, scope.ctx
    at = package.pick((f"{ctx}.time", f"{ctx}.time", f"{ctx}.bar(Math.min(2, {ctx}.barIndex)).time"))
    call, name = f'{owner}.lifecycle({{ outputId: "{id}", at: {at} }})', package.pick(_LISTS)
    if scope.depth > 0 and package.chance(0.4):
        # The body may draw, and so lengthen the next list; the count keeps that from doubling on every bar.
        body = braces(scope.inner(), "if (left-- === 0) break;", observe(scope, "item"))
        return f"{{ let left = 2;\nfor (const item of {call}.{name}) {body} }}"
    return package.pick(
        (
            observe(scope, f"{call}.{name}.length"),
            observe(scope, f"{call}.{name}.at(-1)"),
            f"{{ const {{ {name} }} = {call}; {observe(scope, f'{name}.pop()')} }}",
        )
    )


def declare_items(package: Package) -> None:
    id, kind = package.name("z"), package.pick(("hline", "range"))
    package.top.append(f'outputs.declare({{ id: "{id}", kind: "{kind}", mode: {_mode(package, kind)} }});')

    def draw(scope: Scope) -> str:
        ctx = scope.ctx
        top, bottom = package.pick(((f"{ctx}.high", f"{ctx}.low"), ("1002", "998")))
        needed = [f"price: {finite(scope)}"] if kind == "hline" else [f"top: {top}", f"bottom: {bottom}"]
        extra = package.some(f"key: {_key(scope)}", share=0.7)
        extra += package.some(_label(scope), 'color: "#ff0000"', f"data: {{ at: {price(scope)} }}", share=0.2)
        return _call(scope, f"outputs.{kind}", id, needed + extra) + ";"

    package.effects += [draw, draw, draw, lambda s: f'{s.ctx}.outputs.end("{id}", {_key(s)});']
    package.effects.append(lambda s: read_lifecycle(s, f"{s.ctx}.outputs", id))
    _may_remove(package, id, 0.3)
