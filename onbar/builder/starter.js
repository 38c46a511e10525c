meta({ kind: "flow", name: "Breakout" });
params.declare({ id: "length", type: "integer", default: 40, min: 2, description: "Bars in the range" });
outputs.declare({ id: "ceiling", kind: "line", label: "Range high" });
events.declare({
  id: "breakout",
  intent: "long",
  payload: { level: { type: "number", description: "The high that the close passed" } },
});

export function onBar(ctx) {
  const level = ctx.ta.highest(ctx.params.length, { ago: 1 });
  ctx.outputs.line("ceiling", level);
  const above = ctx.close > level;
  if (above && !ctx.accum.above) ctx.emit("breakout", { label: "Breakout", payload: { level } });
  ctx.accum.above = above;
}
