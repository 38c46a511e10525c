"""A timeframe handler emits or draws.

A handler runs before the bar's `onBar`, and may only compute. It is an error whichever way `ctx` was
reached. Keep what the handler finds in `htf.accum`, and emit in `onBar` when the handle's `closedThisBar`
is true.

```js
timeframes.use({
  tf: "1h",
  onBar(htf) {
    htf.emit("hour_up", { label: "1h up" }); // move it to the entry's onBar
  },
});
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.finding import Finding

_REPAIR = "keep the result in htf.accum, and do this in onBar(ctx) when the handle's closedThisBar is true"


def check(code: Code) -> Iterator[Finding]:
    for call in code.effects:
        is_only_htf = call.path.startswith("htf") and len(code.dataflow.paths(call.node.callee)) == 1
        is_only_htf = is_only_htf and call.node not in code.in_computes
        if call.node in code.in_handlers or (is_only_htf and not code.conditions.guards(call.node)):
            what = "emit" if call.path.endswith("emit") else "draw"
            is_direct = call.node.function in code.dataflow.graph.callbacks["onBar"]
            message = f"a timeframe handler may not {what}" + ", and one calls this code" * (not is_direct)
            yield Finding(call.node, message, _REPAIR)
