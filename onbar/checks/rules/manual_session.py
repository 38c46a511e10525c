"""A session is worked out from bar counts, UTC hours or a fixed offset.

New York opens at 14:30 UTC in winter and at 13:30 in summer, and a holiday, an early close or one missing
bar shifts every count after it. `ctx.session({ period, open, close, tz })` knows the clock changes and the
exchange's calendar, and `ctx.localTime(tz)` gives the wall clock. A UTC hour that only goes into a label
or a payload is left alone, and so is "every n bars" where n is not a usual length of a trading day.

```js
const hour = new Date(ctx.time).getUTCHours();
if (hour >= 14 && hour < 21) trade(ctx); // use ctx.session(…).isOpen
if (ctx.barIndex % 78 === 0) reset(ctx); // use ctx.session(…).isFirstBar
```
"""

import re
from collections.abc import Iterator
from functools import cached_property

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.inputs import inputs
from onbar.checks.analysis.syntax import EQUALITY, ORDERING, is_operator, method_name
from onbar.checks.finding import Finding
from onbar.linker.estree import Node

_HOUR, _DAY = 3_600_000, 86_400_000
# Bars in a 6.5-hour or a 24-hour day, at the usual timeframes.
_BARS_IN_SESSION = (390, 195, 130, 78, 39, 26, 1440, 1380, 288, 276, 96, 48, 24)
_BARS_IN_SESSION_ONLY = (390, 78, 288, 1440)
_SESSION_LENGTH = re.compile(r"(?:per|in|a)_?(?:day|session)|(?:day|session)_?(?:bars|len)", re.IGNORECASE)
_FIXED_ZONE = re.compile(r"Etc/GMT[+-][1-9]\d?|EST|MST")
_TIME = re.compile(r"(?:ctx|htf|(?:timeframes|symbols)\.use\(\))(?:\.bar\(\)|\.prior)?\.(?:time|closeTime)")
_HOURS = ("new Date().getUTCHours", "new Date().getHours")
_DAYS = tuple(
    f"new Date().{name}" for name in ("getUTCDate", "getDate", "getUTCDay", "getDay", "toDateString")
)
_ISO = "new Date().toISOString"
_ROUNDING = ("Math.floor()", "Math.trunc()")
_CAUSES = {
    "hours": "a session is worked out from UTC hours, which move when the clocks change",
    "days": "a session is worked out from the UTC date, which is not the exchange's trading date",
    "offset": "local time is worked out from a fixed offset, which is wrong for part of the year",
    "bars": "a session is worked out by counting bars, which goes wrong at any gap, holiday or early close",
}
_REPAIR = (
    'use ctx.session({ period: "day", open: "09:30", close: "16:00", tz: "America/New_York" }) '
    "and its isOpen, isFirstBar and key, or ctx.localTime(tz)"
)


def check(code: Code) -> Iterator[Finding]:
    clues, lines = _Clues(code), set()
    for node, cause in (*clues.from_dates(), *clues.from_arithmetic(), *clues.from_counts()):
        place = code.position(node)
        if (place.path, place.line) not in lines:
            lines.add((place.path, place.line))
            yield Finding(node, _CAUSES[cause], _REPAIR)


class _Clues:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._dataflow = code.dataflow
        self._number = code.origins.number
        self._binaries = code.dataflow.nodes("BinaryExpression")

    def from_dates(self) -> Iterator[tuple[Node, str]]:
        dataflow = self._dataflow
        for call in dataflow.calls(*_HOURS, *_DAYS, _ISO):
            dates = [known.call for known in dataflow.known(call.node.callee) if known.call]
            if any(self._is_shifted(given) for date in dates for given in date.arguments[:1]):
                yield call.node, "offset"
            elif call.path in _HOURS or (call.path == _ISO and self._takes_clock(call.node)):
                if call.node in self._bounded:
                    yield call.node, "hours"
            elif call.node in self._watched:
                yield call.node, "days"
        for call in dataflow.calls("new Date().setUTCHours", "new Date().setHours"):
            if call.arguments and self._number(call.arguments[0]):
                yield call.node, "hours"
        for call in dataflow.calls("Date.UTC"):
            is_any_day = len(call.arguments) > 3 and self._reads_time(call.arguments[2])
            if is_any_day and self._number(call.arguments[3]):
                yield call.node, "hours"
        for call in dataflow.calls("ctx.localTime", "ctx.session", "ctx.ta.vwap"):
            zones = [options.value("tz") for options in self._code.origins.objects(call.argument(0))]
            for zone in filter(None, [call.argument(0), *zones]):
                if _FIXED_ZONE.fullmatch(self._code.origins.text(zone) or ""):
                    yield zone, "offset"

    def from_arithmetic(self) -> Iterator[tuple[Node, str]]:
        for node in self._binaries:
            span = self._span(node) if node.operator in ("%", "/") else None
            if span != _DAY or (node.operator == "/" and not self._is_rounded(node)):
                continue
            moment = self._undivided(node.left)[0]
            if self._is_shifted(moment):
                yield node, "offset"
            elif self._is_time(moment) and (node in self._bounded or node in self._watched):
                yield node, "hours" if node.operator == "%" else "days"

    def from_counts(self) -> Iterator[tuple[Node, str]]:
        for node in self._binaries:
            is_cycle = node.operator == "%" or (node.operator == "/" and self._is_rounded(node))
            if is_cycle and self._is_session_length(node.right, _BARS_IN_SESSION):
                if self._counts_bars(node.left) and not self._is_ring_index(node):
                    yield node, "bars"
            elif node.operator in (">=", ">", "===", "==") and self._is_restarted_count(node):
                yield node, "bars"

    @cached_property
    def _watched(self) -> set[Node]:
        """What goes into a test for a change since an earlier bar."""
        return inputs(self._dataflow, (side for test in self._changes for side in test.children()))

    @cached_property
    def _changes(self) -> set[Node]:
        tests = (node for node in self._binaries if node.operator in EQUALITY)
        return {test for test in tests if self._is_change(test)}

    @cached_property
    def _bounded(self) -> set[Node]:
        """What goes into any other comparison."""
        dataflow = self._dataflow
        tests = [n for n in self._binaries if n.operator in ORDERING | EQUALITY and n not in self._changes]
        sides = [side for test in tests if not self._is_padding(test) for side in test.children()]
        sides += [switch.discriminant for switch in dataflow.nodes("SwitchStatement")]
        lookups = [
            call for call in dataflow.nodes("CallExpression") if method_name(call) in ("includes", "has")
        ]
        # A table of hours bounds a session; a set of keys in ctx.accum does not.
        lookups = [c for c in lookups if not any(p.startswith("ctx.accum") for p in dataflow.paths(c.callee))]
        return inputs(dataflow, sides + [given for call in lookups for given in call.arguments])

    def _is_padding(self, test: Node) -> bool:
        """Whether a test only pads a number, as in `hour < 10 ? "0" + hour : hour`."""
        choice = test.parent
        if choice.type != "ConditionalExpression" or self._number(test.right) != 10:
            return False
        return self._code.excerpt(choice.consequent)[:2] in ('"0', "'0", "`0")

    def _is_change(self, test: Node) -> bool:
        """Whether one side is remembered, or both are worked out in the same way, as for two bars."""
        left, right = map(self._dataflow.paths, test.children())
        if {*left} & {*right} or any(path.startswith("ctx.accum") for path in left + right):
            return True
        variables = (side.binding for side in test.children() if side.binding)
        return any(b.identifier.function is None and self._dataflow.heap.cell(b).changes for b in variables)

    def _takes_clock(self, call: Node) -> bool:
        """Whether the hours are cut from a UTC text, as in `toISOString().slice(11, 16)`."""
        cut = call.parent.parent
        is_cut = method_name(cut) in ("slice", "substring", "substr") and bool(cut.arguments)
        return is_cut and self._number(cut.arguments[0]) == 11

    def _is_rounded(self, node: Node) -> bool:
        parent = node.parent
        return is_operator(parent, "|") or any(path in _ROUNDING for path in self._dataflow.paths(parent))

    def _span(self, node: Node) -> float | None:
        """The milliseconds in one cycle of `x % n`, or in one unit of `x / n`."""
        divisor = self._number(node.right)
        return divisor * self._undivided(node.left)[1] if divisor else None

    def _undivided(self, node: Node) -> tuple[Node, float]:
        """Splits off the divisor: `time` and 60000, for `Math.floor(time / 60000)`."""
        unit = 1.0
        for _ in range(6):
            made = self._code.origins.only(node) or node
            if (
                made.type == "CallExpression"
                and made.arguments
                and {*self._dataflow.paths(made)} & {*_ROUNDING}
            ):
                node = made.arguments[0]
            elif is_operator(made, "/") and (divisor := self._number(made.right)):
                node, unit = made.left, unit * divisor
            else:
                break
        return node, unit

    def _is_time(self, node: Node) -> bool:
        return any(_TIME.fullmatch(path) for path in self._dataflow.paths(node))

    def _reads_time(self, node: Node) -> bool:
        paths = (path for part in inputs(self._dataflow, [node]) for path in self._dataflow.paths(part))
        return any(_TIME.fullmatch(path) or path.startswith("ctx.localTime") for path in paths)

    def _is_shifted(self, node: Node) -> bool:
        """Whether this is the bar's time, moved by what could be a zone's offset."""
        made = self._code.origins.only(node)
        if made is None or made.type != "BinaryExpression" or made.operator not in ("+", "-"):
            return False
        moment, unit = self._undivided(made.left)
        if not self._is_time(moment):
            return False
        shift = self._number(made.right)
        if shift is None:
            return re.search("offset|tz", self._code.excerpt(made.right), re.IGNORECASE) is not None
        return 2 * _HOUR <= abs(shift * unit) <= 14 * _HOUR and shift * unit % (_HOUR / 4) == 0

    def _is_session_length(self, node: Node, lengths: tuple[int, ...]) -> bool:
        is_name = node.type in ("Identifier", "MemberExpression")
        is_named = is_name and _SESSION_LENGTH.search(self._code.excerpt(node)) is not None
        return is_named or self._number(node) in lengths

    def _is_ring_index(self, node: Node) -> bool:
        """Whether it indexes a ring buffer of a usual length, as in `recent[ctx.barIndex % 26]`."""
        if node.operator != "%" or self._is_session_length(node.right, _BARS_IN_SESSION_ONLY):
            return False
        lookups = (member for member in self._dataflow.nodes("MemberExpression") if member.computed)
        return any(self._code.origins.only(member.property) is node for member in lookups)

    def _counts_bars(self, node: Node) -> bool:
        made = self._code.origins.only(node)
        sides = made.children() if made and is_operator(made, "+", "-") else [node]
        return any("ctx.barIndex" in self._dataflow.paths(side) or self._steps(side) for side in sides)

    def _steps(self, node: Node) -> bool:
        """Whether this is a count that goes up by one on every bar."""
        parts = (origin.node for origin in self._code.origins.of(node) if origin.node)
        return any(self._is_step(part) and self._is_on_every_bar(part) for part in parts)

    def _is_step(self, node: Node) -> bool:
        if is_operator(node, "+") and node.parent.type != "AssignmentExpression":
            return False
        is_sum = node.type != "UnaryExpression" and is_operator(node, "+", "+=")
        return is_operator(node, "++") or (is_sum and self._number(node.right) == 1)

    def _is_on_every_bar(self, node: Node) -> bool:
        is_looped = any(parent.type.startswith("For") for parent in node.ancestors())
        self._code.budget.spend(50)
        return not is_looped and any(not chain.guards for chain in self._code.conditions.call_chains(node))

    def _is_restarted_count(self, test: Node) -> bool:
        """Whether a test restarts the count that it reads, as in `if (count >= 78) count = 0`."""
        if test.parent.type != "IfStatement" or not self._is_session_length(
            test.right, _BARS_IN_SESSION_ONLY
        ):
            return False
        if not self._counts_bars(test.left):
            return False
        counter = (
            test.left.right if is_operator(test.left, "-") else getattr(test.left, "argument", test.left)
        )
        for node in test.parent.consequent.walk():
            self._code.budget.spend()
            is_same = is_operator(node, "=") and self._code.excerpt(node.left) == self._code.excerpt(counter)
            if is_same and (
                self._number(node.right) in (0, 1) or "ctx.barIndex" in self._dataflow.paths(node.right)
            ):
                return True
        return False
