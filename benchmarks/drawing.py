"""What each way of drawing costs on every bar, against a plain histogram, by processor time and memory."""

import time
from functools import partial

import harness

import onbar

TOP = """meta({ kind: "indicator" });
const COLORS = ["#26a69a", "#b2dfdb", "#ef5350", "#ffcdd2"], IDS = ["a", "b", "c", "d"];
const declare = (kind, id = "a") => outputs.declare({ id, kind });
"""
# Each with its declarations and its call. `n` goes from 0 to 3, and changes on every bar.
DRAWINGS = {
    "a histogram": ('declare("histogram");', 'histogram("a", ctx.close)'),
    "in four colors": ('declare("histogram");', 'histogram("a", ctx.close, { color: COLORS[n] })'),
    "as four outputs": ('for (const id of IDS) declare("histogram", id);', "histogram(IDS[n], ctx.close)"),
    "a background": ('declare("background");', 'background("a", COLORS[n])'),
    "a candle": ('declare("candle");', 'candle("a", { open: n, high: 3, low: 0, close: n })'),
    "a marker that moves": ('declare("marker");', 'marker("a", { key: "k", price: ctx.close })'),
    "a table of four cells": ('declare("table");', 'table("a", [["Close", ctx.close], ["N", n]])'),
}


def measure(runtime: onbar.Runtime, name: str, bars: onbar.Bars, sizes: dict[str, float]) -> harness.Timing:
    declarations, call = DRAWINGS[name]
    on_bar = f"export function onBar(ctx) {{ const n = ctx.barIndex & 3; ctx.outputs.{call}; }}"
    clock, cpu = time.perf_counter(), time.process_time()
    result = runtime.run({"main.js": TOP + declarations + on_bar}, bars)
    timing = harness.Timing(
        time.perf_counter() - clock, time.process_time() - cpu, result.usage["cpu_seconds"]
    )
    harness.require_clean(result)
    parts = [getattr(part, "codes", part) for output in result.outputs.values() for part in output.values()]
    sizes[name] = sum(getattr(part, "nbytes", 0) for part in parts) / len(bars)
    return timing


def main() -> None:
    options = harness.size_options(__doc__).parse_args()
    bars, sizes = harness.session_bars(options.bars), dict.fromkeys(DRAWINGS, 0.0)
    with onbar.Runtime() as runtime:
        runners = {name: partial(measure, runtime, name, bars, sizes) for name in DRAWINGS}
        rounds = harness.take_turns(options.repeats, runners)
    seconds = {name: [timing.cpu for timing in timings] for name, timings in rounds.items()}
    rows = [
        [name, f"{harness.median_ratio(seconds[name], seconds['a histogram']):.2f}", f"{sizes[name]:g}"]
        for name in DRAWINGS
    ]
    harness.print_table(["on every bar", "time over a histogram's", "bytes a bar"], rows)


if __name__ == "__main__":
    main()
