"""A flow rebuilds zones or levels that a library indicator computes.

Reading the indicator is shorter, is pinned to a version, and gives the same zones that the trader sees
elsewhere. The rule knows three: `fair-value-gaps` (a low above the high two bars before, or its mirror,
taken as a zone's edges), `swing-points` (pivots drawn as hlines) and `session-range` (a session's high
and low drawn as a range). An opening range, the previous session's levels, zones of a higher timeframe, a
flow that already uses the indicator, and indicators themselves are left alone.

```js
const before = ctx.bar(2);
if (ctx.low > before.high) ctx.outputs.range("gaps", { top: ctx.low, bottom: before.high });
// instead: indicators.use({ indicatorId: "fair-value-gaps", version: 1, alias: "gaps" })
```
"""

import re
from collections.abc import Callable, Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.inputs import inputs
from onbar.checks.analysis.syntax import ORDERING, is_operator
from onbar.checks.finding import Finding
from onbar.linker.estree import Node

_PRICE = re.compile(r"ctx(?:\.bar\(\))?\.(high|low)")
_PIVOT = re.compile(r"ctx\.ta\.pivot(?:High|Low)\(\)\.price")
_WHOLE_SESSION = re.compile(r"ctx(?:\.session(?:\(\)(?:\.(?:isOpen|isLastBar))?)?)?")
_Price = tuple[str, float]
"""High or low, and how many bars ago."""


def check(code: Code) -> Iterator[Finding]:
    if code.kind != "flow":
        return
    for id, (what, output, find) in _INDICATORS.items():
        place = min(find(code), key=code.position, default=None)
        version = code.subject.resolver.latest_version(id) if place and id not in _used(code) else None
        if place and version:
            use = f'indicators.use({{ indicatorId: "{id}", version: {version}, alias: "levels" }})'
            read = f'ctx.deps.levels.lifecycle({{ outputId: "{output}", at: ctx.time }})'
            repair = f"add {use} at the top level, and read {read}"
            yield Finding(place, f'this rebuilds {what}, which the library\'s "{id}" computes', repair)


def _used(code: Code) -> set[str | None]:
    written = {
        code.origins.text(use.fields.value("indicatorId")) for use in code.declarations("indicators.use")
    }
    return written | {use.id for use in (code.manifest.dependencies.values() if code.manifest else ())}


def _prices(code: Code, node: Node) -> set[_Price]:
    """The highs and lows of the run's own bars that this may be."""
    prices = set()
    for known in code.dataflow.known(node):
        found, call = _PRICE.fullmatch(known.path), known.call
        ago = code.origins.number(call.arguments[0]) if found and call and call.arguments else 0.0
        if found and ago is not None:
            prices.add((found[1], ago))
    return prices


def _price(code: Code, node: Node) -> _Price | None:
    return next(iter(_prices(code, node)), None) if len(code.dataflow.known(node)) == 1 else None


def _comparison(code: Code, test: Node, holds: bool) -> tuple[_Price, _Price] | None:
    """The higher price and the lower one. `a - b > x` counts as `a > b`."""
    if not is_operator(test, *ORDERING):
        return None
    left, right = test.left, test.right
    difference = code.origins.only(left)
    if difference and difference.type == "BinaryExpression" and difference.operator == "-":
        left, right = difference.left, difference.right
    first, second = _price(code, left), _price(code, right)
    if first is None or second is None:
        return None
    return (first, second) if test.operator.startswith(">") == holds else (second, first)


def _comparisons(code: Code, node: Node) -> Iterator[dict[Node, tuple[_Price, _Price]]]:
    """For each way to the node, the comparisons of prices that must hold."""
    for chain in code.conditions.call_chains(node):
        facts = code.conditions.facts(chain.guards)
        found = {test: _comparison(code, test, holds) for test, holds in facts if holds is not None}
        yield {test: pair for test, pair in found.items() if pair}


def _gaps(code: Code) -> Iterator[Node]:
    """Tests of a low against a high two bars away, under which an object takes both as its edges."""
    dataflow = code.dataflow
    for zone in dataflow.nodes("ObjectExpression") if dataflow.calls("ctx.bar") else ():
        values = [entry.value for entry in zone.properties if entry.type == "Property"]
        edges = {price for value in values for price in _prices(code, value)}
        lows = sorted(edge for edge in edges if edge[0] == "low")
        gaps = [(low, ("high", low[1] + step)) for low in lows for step in (2, -2)]
        for gap in (gap for gap in gaps if gap[1] in edges):
            yield from _tests_of_gap(code, zone, gap)


def _tests_of_gap(code: Code, zone: Node, gap: tuple[_Price, _Price]) -> Iterator[Node]:
    call_chains = code.conditions.call_chains(zone)
    for chain, certain in zip(call_chains, _comparisons(code, zone), strict=True):
        if (gap[1], gap[0]) in certain.values():
            continue
        parts = inputs(code.dataflow, [guard.test for guard in chain.guards])
        for test in (part for part in parts if is_operator(part, *ORDERING)):
            if set(gap) <= {price for part in inputs(code.dataflow, [test]) for price in _prices(code, part)}:
                yield test


def _swings(code: Code) -> Iterator[Node]:
    for call in code.dataflow.calls("ctx.outputs.hline"):
        prices = (options.value("price") for options in code.origins.objects(call.argument(1)))
        for price in filter(None, prices):
            if _is_plain_pivot(code, price) or _is_above_neighbours(code, price, call.node):
                yield call.node


def _is_plain_pivot(code: Code, price: Node) -> bool:
    """The swing-points indicator has one strength for both sides, and reads only highs and lows."""
    for known in code.dataflow.known(price):
        if _PIVOT.fullmatch(known.path) and known.call and len(known.call.arguments) == 2:
            left, right = known.call.arguments
            is_same = code.excerpt(left) == code.excerpt(right)
            if is_same or code.origins.number(left) == (code.origins.number(right) or -1):
                return True
    return False


def _is_above_neighbours(code: Code, price: Node, drawing: Node) -> bool:
    centre = _price(code, price)
    if centre is None:
        return False
    field, ago = centre
    pairs = [(centre, (field, ago + step)) for step in (-1, 1)]
    wanted = {pair if field == "high" else (pair[1], pair[0]) for pair in pairs}
    return any(wanted <= set(found.values()) for found in _comparisons(code, drawing))


def _session_ranges(code: Code) -> Iterator[Node]:
    dataflow = code.dataflow
    for call in dataflow.calls("ctx.outputs.range"):
        for options in code.origins.objects(call.argument(1)):
            top, bottom = options.value("top"), options.value("bottom")
            if not (
                top
                and bottom
                and _is_session_edge(code, top, "high")
                and _is_session_edge(code, bottom, "low")
            ):
                continue
            for chain in code.conditions.call_chains(call.node):
                parts = inputs(dataflow, [guard.test for guard in chain.guards])
                paths = (path for part in parts for path in dataflow.paths(part) if path.startswith("ctx"))
                if all(_WHOLE_SESSION.fullmatch(path) or path.startswith("ctx.params") for path in paths):
                    yield call.node


def _is_session_edge(code: Code, node: Node, field: str) -> bool:
    """The session-range indicator takes only `open`, `close` and `tz`."""
    known = code.dataflow.known(node)
    if len(known) != 1 or known[0].path != f"ctx.session().{field}" or not code.origins.only(node):
        return False
    given = known[0].call.arguments[:1] if known[0].call else []
    return any(
        options.names == frozenset(("period", "open", "close", "tz"))
        and code.origins.text(options.value("period")) == "day"
        for argument in given
        for options in code.origins.objects(argument)
    )


_INDICATORS: dict[str, tuple[str, str, Callable[[Code], Iterator[Node]]]] = {
    "fair-value-gaps": ("fair value gaps", "bullish", _gaps),
    "swing-points": ("swing levels", "highs", _swings),
    "session-range": ("a session's range", "range", _session_ranges),
}
