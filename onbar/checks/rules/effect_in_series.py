"""A series' `compute` emits or draws.

`compute` runs before the bar's `onBar`, and may only return a value. Emit in `onBar` from the series'
`.value`. To draw a series, declare it with `plot: {}`.

```js
const rsi = series.declare({
  id: "rsi",
  compute(ctx) {
    ctx.outputs.line("rsi", ctx.ta.rsi(14)); // return the value, and add plot: {}
  },
});
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.finding import Finding


def check(code: Code) -> Iterator[Finding]:
    for call in code.effects:
        if call.node in code.in_computes:
            is_emit = call.path.endswith("emit")
            message = f"a series' compute may not {'emit' if is_emit else 'draw'}"
            if call.node.function not in code.dataflow.graph.callbacks["compute"]:
                message += ", and one calls this code"
            repair = "return the value, and do this in onBar(ctx) from the series' .value"
            yield Finding(call.node, message, repair + "; plot: {} draws a series as a line" * (not is_emit))
