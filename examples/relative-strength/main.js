meta({
  kind: "flow",
  name: "Relative strength",
  description: "The ratio of the close to another symbol's crosses its own average.",
});
const symbol = params.declare({ id: "against", type: "string", default: "SYNTH-PEER", description: "The other symbol" });
params.declare({ id: "length", type: "integer", default: 50, min: 2, description: "Bars in the ratio's average" });
const peer = symbols.use({ alias: "peer", symbol });

const payload = { ratio: { type: "number", description: "The close over the other symbol's" } };
events.declare({ id: "stronger", intent: "long", payload });
events.declare({ id: "weaker", intent: "short", payload });

const ratio = series.declare({
  id: "ratio",
  // Without a new bar of the other symbol, its price is stale, and would pass for strength or weakness.
  compute: (ctx) => (peer.closedThisBar ? ctx.close / peer.close : null),
  plot: { label: "Ratio", color: "#2962ff", pane: "strength" },
});
const usual = series.declare({
  id: "usual",
  compute: (ctx) => ctx.ta.sma(ctx.params.length, { source: ratio }),
  plot: { label: "Average", color: "#ff9800", pane: "strength" },
});

export function onBar(ctx) {
  if (ctx.ta.crossover(ratio, usual)) ctx.emit("stronger", { label: "Stronger", payload: { ratio: ratio.value } });
  if (ctx.ta.crossunder(ratio, usual)) ctx.emit("weaker", { label: "Weaker", payload: { ratio: ratio.value } });
}
